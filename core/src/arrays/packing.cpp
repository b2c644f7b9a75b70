// Closes the gaps in layouts, and copies operands with several threads.
#include "arrays/packing.hpp"

#include <algorithm>
#include <numeric>

namespace locum::detail {

Layout distinct(const Layout& layout) {
  Dims shape = layout.shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (layout.strides()[axis] == 0) shape[axis] = std::min<std::int64_t>(shape[axis], 1);
  }
  return {layout.dtype(), shape, layout.strides()};
}

Layout packed(const Layout& layout) {
  std::array<std::size_t, max_rank> order{};
  const auto axes = std::span(order).first(layout.rank());
  std::iota(axes.rbegin(), axes.rend(), 0);
  std::ranges::stable_sort(axes, {}, [&](auto axis) { return std::abs(layout.strides()[axis]); });
  Dims strides = layout.strides();
  std::int64_t next = 1;
  for (const std::size_t axis : axes) {
    if (strides[axis] == 0 || layout.shape()[axis] <= 1) continue;
    strides[axis] = next;
    next *= layout.shape()[axis];
  }
  return {layout.dtype(), layout.shape(), strides};
}

std::int64_t packed_bytes(const Layout& layout) {
  return distinct(layout).size() * size_of(layout.dtype());
}

bool is_packed(const Layout& layout) { return packed(layout).strides() == layout.strides(); }

bool lies_within(const ArrayView& part, const ArrayView& whole) {
  const auto address = [](const ArrayView& view) {
    return reinterpret_cast<std::uintptr_t>(view.data());
  };
  return part.size() > 0 &&
         address(part) - address(whole) < static_cast<std::uintptr_t>(packed_bytes(whole));
}

void copy_distinct(const ArrayView& from, const MutableView& to, ThreadTeam& team) {
  const ArrayView source(from.data(), distinct(from));
  const MutableView target(to.data(), distinct(to));
  const std::int64_t bytes = packed_bytes(from);
  if (bytes < ThreadTeam::least_bytes) return copy(source, target);
  const auto stride = [&](std::size_t axis) {
    return target.shape()[axis] > 1 ? std::abs(target.strides()[axis]) : 0;
  };
  std::size_t outer = 0;
  for (std::size_t axis = 1; axis < target.rank(); ++axis) {
    if (stride(axis) > stride(outer)) outer = axis;
  }
  const std::int64_t length = target.shape()[outer];
  team.share(length, std::max<std::int64_t>(1, ThreadTeam::least_bytes / (bytes / length)),
             [&](std::int64_t first, std::int64_t count) {
               copy(source.slice(outer, first, count), target.slice(outer, first, count));
             });
}

}  // namespace locum::detail
