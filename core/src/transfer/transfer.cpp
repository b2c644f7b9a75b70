// Decides for each operand where the device finds it, and lists the steps that put it there.
#include "transfer/transfer.hpp"

#include <utility>

#include "transfer/buffer.hpp"

namespace locum::detail {
namespace {

// An operand that is written was made from a MutableView.
MutableView writable(const ArrayView& view) { return {const_cast<void*>(view.data()), view}; }

}  // namespace

MutableView Staging::get(std::size_t slot, const Layout& layout) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  Array& memory = slots_[slot];
  if (const std::int64_t bytes = packed_bytes(layout) + GuardBytes::size; memory.size() < bytes) {
    memory = Array();  // Free first.
    memory = Array(DType::u8, {bytes});
  }
  return {memory.view().data(), layout};
}

Transfer::Transfer(const Connection& connection, const Task& task, Staging& staging,
                   const Rules& rules)
    : connection_(connection), task_(task), staging_(staging), rules_(rules) {
  bound_.reserve(task.operands.size());
  for (std::size_t i = 0; i < task.operands.size(); ++i) {
    const Operand& operand = task.operands[i];
    const Place* place = i < rules.places.size() ? &rules.places[i] : nullptr;
    bound_.push_back(place && place->buffer                ? bind_to_resident(i, *place)
                     : connection.session->shares_memory() ? bind_in_host(i)
                     : goes_whole(operand)                 ? bind_to_whole(operand)
                                                           : bind_to_copy(i));
  }
}

Transfer::~Transfer() {
  new_copies_.clear();
  buffers_.clear();
  connection_.session->tidy();
}

BoundOperand Transfer::bind_in_host(std::size_t index) {
  const auto& [view, access, buffer] = task_.operands[index];
  if (access == Access::read || rules_.in_place) return {view, access, 0, 0, writable(view).data()};
  const MutableView staged = staging_.get(index, packed(view));
  if (access == Access::update) staging_.copy(view, staged);
  staged_.emplace_back(index, staged);
  return {staged, access, 0, 0, staged.data()};
}

BoundOperand Transfer::bind_to_resident(std::size_t index, const Place& place) {
  const Operand& operand = task_.operands[index];
  // Such an operand is a whole new array, whose memory came with guard bytes.
  if (rules_.suspect && operand.access != Access::read) {
    auto* guard = static_cast<std::byte*>(staging_.get(index, {DType::u8, {0}}).data());
    guards_.push_back(GuardBytes::expect_at(guard));
    after_.emplace_back(
        step::Read{place.buffer->id(), packed_bytes(operand.view), {guard, GuardBytes::size}});
  }
  return {operand.view, operand.access, place.buffer->id(), place.offset};
}

BoundOperand Transfer::bind_to_copy(std::size_t index) {
  const auto& [view, access, whole] = task_.operands[index];
  sent_part_of_a_buffer_ |= whole != nullptr && view.size() > 0;
  const Layout layout = packed(view);
  const std::int64_t bytes = packed_bytes(layout);
  const std::int64_t marked = access != Access::read && rules_.unchecked ? GuardBytes::size : 0;
  const auto buffer = allocate(bytes + marked);
  if (access != Access::write && is_packed(view)) {
    upload(*buffer, view.data(), bytes);
  } else if (access != Access::write) {
    const MutableView staged = staging_.get(index, layout);
    staging_.copy(view, staged);
    upload(*buffer, staged.data(), bytes);
  }
  if (access != Access::read && bytes > 0) {
    const bool direct = lands_directly(task_.operands[index]);
    const MutableView staged = direct ? writable(view) : place_for_result(index, layout);
    const std::span data(static_cast<std::byte*>(staged.data()),
                         static_cast<std::size_t>(bytes + marked));
    if (marked > 0) {
      before_.emplace_back(GuardBytes::write(buffer->id(), bytes));
      guards_.push_back(GuardBytes::expect_at(data.data() + bytes));
    }
    after_.emplace_back(step::Read{buffer->id(), 0, data});
    if (!direct) staged_.emplace_back(index, staged);
    bytes_moved_ += static_cast<double>(bytes);
  }
  return {layout, access, buffer->id()};
}

// Users' code could still reach the worker's landing memory after the check.
MutableView Transfer::place_for_result(std::size_t index, const Layout& layout) {
  constexpr std::size_t least_bytes = 1 << 18;
  const auto bytes =
      static_cast<std::size_t>(packed_bytes(layout) + GuardBytes::size + 63) / 64 * 64;
  if (bytes < least_bytes || rules_.suspect) return staging_.get(index, layout);
  if (!landing_.lease) landing_ = connection_.session->lease_landing();
  if (bytes > landing_.memory.size()) return staging_.get(index, layout);
  return {std::exchange(landing_.memory, landing_.memory.subspan(bytes)).data(), layout};
}

bool Transfer::lands_directly(const Operand& operand) const {
  if (rules_.fresh == nullptr || rules_.unchecked || operand.access != Access::write) return false;
  // A second try must find whatever else the task takes from that array as it was.
  const auto in_fresh = [&](const Operand& one) { return lies_within(one.view, *rules_.fresh); };
  return in_fresh(operand) && is_packed(operand.view) &&
         std::ranges::count_if(task_.operands, in_fresh) == 1;
}

bool Transfer::goes_whole(const Operand& operand) const {
  if (operand.buffer == nullptr || operand.view.size() == 0) return false;
  const ArrayView& whole = operand.buffer->view();
  if (is_packed(whole) && static_cast<double>(packed_bytes(whole)) <= rules_.whole_bytes) {
    return true;
  }
  BufferState::of(*operand.buffer).clear();  // Memory is short.
  return false;
}

BoundOperand Transfer::bind_to_whole(const Operand& operand) {
  const ArrayView& whole = operand.buffer->view();
  auto copy = BufferState::of(*operand.buffer).find(*connection_.session, connection_.index);
  for (const auto& [buffer, pending] : new_copies_) {
    if (buffer == operand.buffer) copy = pending;
  }
  if (copy) {
    buffers_.push_back(copy);
  } else {
    copy = allocate(packed_bytes(whole));
    upload(*copy, whole.data(), packed_bytes(whole));
    new_copies_.emplace_back(operand.buffer, copy);
  }
  const std::int64_t bytes = static_cast<const std::byte*>(operand.view.data()) -
                             static_cast<const std::byte*>(whole.data());
  return {operand.view, operand.access, copy->id(), bytes / size_of(operand.view.dtype())};
}

std::shared_ptr<DeviceBuffer> Transfer::allocate(std::int64_t bytes) {
  auto buffer = std::make_shared<DeviceBuffer>(connection_.session, connection_.index);
  // Drivers refuse an empty buffer.
  before_.emplace_back(step::Allocate{buffer->id(), std::max<std::int64_t>(bytes, 16)});
  return buffers_.emplace_back(std::move(buffer));
}

void Transfer::upload(const DeviceBuffer& buffer, const void* data, std::int64_t bytes) {
  if (bytes == 0) return;
  const std::span source(static_cast<const std::byte*>(data), static_cast<std::size_t>(bytes));
  before_.emplace_back(step::Write{buffer.id(), 0, source});
  bytes_moved_ += static_cast<double>(bytes);
}

double Transfer::execute(step::Run run, Monitor& monitor) {
  run.operands = bound_;
  const Step only = run;
  std::span<const Step> steps(&only, 1);
  if (!before_.empty() || !after_.empty()) {
    before_.push_back(only);
    before_.insert(before_.end(), after_.begin(), after_.end());
    steps = before_;
  }
  Session& session = *connection_.session;
  if (rules_.may_queue && rules_.unchecked)
    queued_ = session.enqueue(connection_.index, steps, task_.operations, monitor);
  const double seconds = queued_ ? 0
                                 : session.execute(connection_.index, steps, monitor,
                                                   &staging_.team(), rules_.suspect);
  try {
    for (const GuardBytes& guard : guards_) guard.check();
  } catch (const Failure&) {
    if (rules_.suspect) session.discard(monitor);
    throw;
  }
  for (const auto& [buffer, copy] : new_copies_) BufferState::of(*buffer).add(copy);
  return seconds;
}

std::vector<ArrayView> Transfer::results() const {
  std::vector<ArrayView> results;
  results.reserve(task_.operands.size());
  for (const Operand& operand : task_.operands) results.push_back(operand.view);
  for (const auto& [index, staged] : staged_) results[index] = staged;
  return results;
}

void Transfer::commit() const {
  for (const auto& [index, staged] : staged_) {
    staging_.copy(staged, writable(task_.operands[index].view));
  }
}

}  // namespace locum::detail
