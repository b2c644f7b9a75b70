// Moves resident arrays to where a task needs them.
#include "resident/placement.hpp"

#include "arrays/packing.hpp"
#include "resident/job_state.hpp"
#include "resident/resident_state.hpp"

namespace locum::detail {
namespace {

Value& value_of(const Resident& array) { return *ResidentState::of(array).value; }

/// The value's device memory, if the target can use it.
std::shared_ptr<DeviceBuffer> copy_on(const Target& target, const Value& value) {
  auto copy = value.copy();
  const Connection& connection = target.connection;
  return copy && copy->session() == connection.session && copy->device() == connection.index
             ? copy
             : nullptr;
}

bool fits(const Target& target, const Value& value, double whole_bytes) {
  return !target.connection.session->shares_memory() &&
         static_cast<double>(value.bytes() + GuardBytes::size) <= whole_bytes;
}

}  // namespace

ArrayView Placement::add(const Resident& array) {
  Value& value = value_of(array);
  if (&Engine::of(ResidentState::of(array).runtime) != &job_.engine) {
    return array.view(job_.monitor.inner_control());  // Another runtime's devices are out of reach.
  }
  if (value.home() != nullptr || !value.on_host()) inputs_.push_back(array);
  return ResidentState::window_of(array).onto(value);
}

bool Placement::on_device(const Value& output) const {
  return std::ranges::any_of(
      outputs_, [&](const Output& one) { return one.value == &output && one.written; });
}

Device* Placement::home() const {
  const Value* largest = nullptr;
  const auto claim = [](const Value& value) {
    return std::pair(value.copy() != nullptr, value.bytes());
  };
  for (const Resident& array : inputs_) {
    const Value& value = value_of(array);
    if (value.home() != nullptr && (largest == nullptr || claim(value) > claim(*largest)))
      largest = &value;
  }
  return largest == nullptr ? nullptr : largest->home();
}

Value* Placement::input_containing(const ArrayView& view) const {
  for (const Resident& array : inputs_) {
    if (lies_within(view, value_of(array).view())) return &value_of(array);
  }
  return nullptr;
}

Placement::Output* Placement::output_containing(const ArrayView& view) {
  for (Output& output : outputs_) {
    if (output.value != nullptr && lies_within(view, output.value->view())) return &output;
  }
  return nullptr;
}

Transfer::Rules Placement::place(const Target& target, const Task& task, double whole_bytes) {
  Transfer::Rules rules{.whole_bytes = whole_bytes, .fresh = fresh_ ? &*fresh_ : nullptr};
  if (!has_residents()) return rules;
  for (Output& output : outputs_) {
    if (output.updating) throw OutputLost{};
    output.writing = false;
  }
  places_.assign(task.operands.size(), {});
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const ArrayView& view = task.operands[i].view;
    Output* output = output_containing(view);
    Value* value = output != nullptr ? output->value : input_containing(view);
    if (value == nullptr) continue;
    const std::ptrdiff_t bytes = static_cast<const std::byte*>(view.data()) -
                                 static_cast<const std::byte*>(value->view().data());
    places_[i] = {output != nullptr ? place_output(*output, target, whole_bytes)
                                    : place_input(*value, target, whole_bytes),
                  bytes / size_of(view.dtype())};
    if (!places_[i].buffer) continue;
    rules.unchecked |= !value->on_host();
    if (output == nullptr) continue;
    output->writing = true;
    output->updating |= task.operands[i].access == Access::update;
  }
  rules.places = places_;
  return rules;
}

std::shared_ptr<DeviceBuffer> Placement::place_input(Value& input, const Target& target,
                                                     double whole_bytes) {
  if (auto copy = copy_on(target, input)) return copy;
  input.bring_to_host(job_);
  return fits(target, input, whole_bytes)
             ? input.make_copy(target.device, target.connection, job_.monitor)
             : nullptr;
}

std::shared_ptr<DeviceBuffer> Placement::place_output(Output& output, const Target& target,
                                                      double whole_bytes) {
  if (auto copy = copy_on(target, *output.value)) return copy;
  if (!output.written && fits(target, *output.value, whole_bytes)) {
    return output.value->make_copy(target.device, target.connection, job_.monitor);
  }
  output_to_host(output);
  return nullptr;
}

void Placement::output_to_host(Output& output) {
  if (output.updating || (output.written && !output.value->download(job_))) throw OutputLost{};
  output.value->drop_copy();
  output = {};
}

void Placement::committed() {
  for (Output& output : outputs_) {
    output.written |= output.writing;
    output.updating = false;
  }
  places_.clear();
}

void Placement::to_host(const ArrayView& view) {
  if (Output* output = output_containing(view)) output_to_host(*output);
  if (Value* input = input_containing(view)) input->bring_to_host(job_);
}

}  // namespace locum::detail
