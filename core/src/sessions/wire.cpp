// Writes and reads the values in a frame.
#include "sessions/wire.hpp"

namespace locum::detail::wire {

Failure garbled() { return {Outcome::crashed, "the worker sent a garbled message"}; }

void Writer::put_one(std::string_view text) {
  put(static_cast<std::uint32_t>(text.size()));
  bytes_ += text;
}

std::string_view Reader::take(std::size_t count) {
  if (count > bytes_.size() - position_) throw garbled();
  position_ += count;
  return std::string_view(bytes_).substr(position_ - count, count);
}

void Writer::put_one(const Dims& dims) {
  put(static_cast<std::uint8_t>(dims.size()));
  for (const std::int64_t value : dims) put(value);
}

Dims Reader::dims() {
  Dims dims;
  for (auto count = get<std::uint8_t>(); count > 0; --count) dims.push_back(get<std::int64_t>());
  return dims;
}

void Writer::put_one(const Failure& failure) {
  put(failure.outcome, failure.message, failure.code, failure.this_task_only);
}

void Reader::throw_if_failed() {
  const auto outcome = get<Outcome>();
  if (outcome < Outcome::ok || outcome > Outcome::timed_out) throw garbled();
  if (outcome != Outcome::ok) throw Failure{outcome, text(), get<std::int32_t>(), flag()};
}

void Writer::put_one(const ListedDevice& device) {
  const DeviceInfo& info = device.info;
  put(info.name, info.driver, info.type, info.f64, info.memory_bytes, info.largest_buffer_bytes,
      device.key, device.may_have_watchdog);
}

ListedDevice Reader::device() {
  return {{.name = text(),
           .driver = text(),
           .type = get<DeviceType>(),
           .f64 = flag(),
           .memory_bytes = get<std::int64_t>(),
           .largest_buffer_bytes = get<std::int64_t>()},
          text(),
          flag()};
}

void Writer::put_one(const ListedVariant& variant) {
  put(variant.name, variant.fingerprint, variant.speed, variant.tuning, variant.shapes);
}

ListedVariant Reader::variant() { return {text(), text(), false, get<double>(), text(), text()}; }

void Writer::put_one(const BoundOperand& operand) {
  put(operand.layout.dtype(), operand.layout.shape(), operand.layout.strides(), operand.access,
      operand.buffer, operand.offset);
}

BoundOperand Reader::operand() {
  return {Layout{get<DType>(), dims(), dims()}, get<Access>(), get<BufferId>(),
          get<std::int64_t>()};
}

namespace {

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

void Writer::put_one(const step::Allocate& step) {
  put(StepKind::allocate, step.buffer, step.bytes);
}

void Writer::put_one(const step::Write& step) {
  put(StepKind::write, step.buffer, step.offset, as_text(step.data));
}

void Writer::put_one(const step::Run& step) {
  put(StepKind::run, step.variant, step.kernel, step.program, as_text(step.params), step.unproved,
      step.operands.size());
  for (const BoundOperand& operand : step.operands) put(operand);
}

Step Reader::step(StepMemory& memory, Shared* shared) {
  const auto kind = get<StepKind>();
  if (kind == StepKind::run) {
    const auto& [variant, kernel, program, params] =
        memory.texts = {text(), text(), text(), text()};
    const bool unproved = flag();
    memory.operands.clear();
    for (auto n = get<std::size_t>(); n > 0; --n) memory.operands.push_back(operand());
    return step::Run{variant.c_str(), kernel.c_str(),
                     program.c_str(), std::as_bytes(std::span(params)),
                     memory.operands, unproved};
  }
  const auto buffer = get<BufferId>();
  const auto number = get<std::int64_t>();
  if (kind == StepKind::allocate) return step::Allocate{buffer, number};
  if (shared == nullptr)
    return step::Write{buffer, number, std::as_bytes(std::span(take(get<std::uint32_t>())))};
  std::byte* const place = shared->at(get<std::size_t>());
  const std::span data(place, get<std::size_t>());
  if (kind == StepKind::write) return step::Write{buffer, number, data};
  return step::Read{buffer, number, data};
}

std::optional<Reader> take_frame(std::string& received) {
  constexpr std::uint32_t largest_frame = 64 << 20;
  std::uint32_t length = 0;
  if (received.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received.data(), sizeof length);
  if (length > largest_frame) throw garbled();
  if (received.size() - sizeof length < length) return std::nullopt;
  Reader frame(received.substr(sizeof length, length));
  received.erase(0, sizeof length + length);
  return frame;
}

}  // namespace locum::detail::wire
