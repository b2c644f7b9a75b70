// Makes dense copies of the arrays that need them, and writes them back.
#include "user/arrays.hpp"

#include <memory>

namespace locum::user {

Arrays::Arrays(const Plan& plan, std::span<const ArrayView> inputs,
               std::span<const MutableView> outputs, bool spare_inputs) {
  for (const Plan::Slot& slot : plan.slots) {
    const ArrayView view =
        slot.access == Access::write ? outputs[slot.source] : inputs[slot.source];
    if (!view.contiguous() || (slot.access == Access::update && spare_inputs)) {
      add_new(bytes_in(view), &view);
    } else {
      add({const_cast<void*>(view.data()), Layout(DType::u8, {bytes_in(view)})});
    }
  }
}

void Arrays::add_new(std::int64_t bytes, const ArrayView* from) {
  // So that a kernel that strays a little from its array harms nothing of the host's.
  constexpr std::int64_t margin = 4096;
  constexpr std::size_t alignment = 128;
  Array& memory = owned_.emplace_back(DType::u8, Dims{bytes + 2 * margin});
  void* start = memory.values<std::uint8_t>().data() + margin - alignment;
  std::size_t room = alignment;
  add({std::align(alignment, 0, start, room), Layout(DType::u8, {bytes})});
  if (from != nullptr) copy(*from, {start, Layout(from->dtype(), from->shape())});
}

void Arrays::write_back(const Plan& plan, std::span<const ArrayView> inputs) const {
  for (std::size_t i = 0; i < plan.slots.size(); ++i) {
    if (plan.slots[i].access != Access::update) continue;
    const ArrayView& to = inputs[plan.slots[i].source];
    if (rows_[i].data() == to.data()) continue;
    copy(ArrayView(rows_[i].data(), Layout(to.dtype(), to.shape())),
         {const_cast<void*>(to.data()), to});
  }
}

}  // namespace locum::user
