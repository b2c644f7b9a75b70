// Rules for layouts that resident arrays and kernels share. It is not installed.
#pragma once

#include <optional>

#include "locum/resident.hpp"

namespace locum::detail {

/// The shape that both broadcast to, if there is one.
inline std::optional<Dims> broadcast(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Dims shape = a;
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    std::int64_t& length = shape[a.size() - b.size() + axis];
    if (length == 1) length = b[axis];
    if (b[axis] != 1 && b[axis] != length) return std::nullopt;
  }
  return shape;
}

/// The same elements, seen with `shape`, to which they must broadcast.
inline Layout broadcast_layout(const Layout& layout, const Dims& shape) {
  if (layout.shape() == shape) return layout;
  const std::size_t missing = shape.size() - layout.rank();
  Dims strides;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool repeats = axis < missing || layout.shape()[axis - missing] == 1;
    strides.push_back(repeats ? 0 : layout.strides()[axis - missing]);
  }
  return {layout.dtype(), shape, strides};
}

inline ArrayView broadcast_to(const ArrayView& view, const Dims& shape) {
  return {view.data(), broadcast_layout(view, shape)};
}

/// The same bytes as elements of another type of their size.
template <class Void>
BasicView<Void> viewed_as(const BasicView<Void>& view, DType dtype) {
  return view.dtype() == dtype
             ? view
             : BasicView<Void>(view.data(), {dtype, view.shape(), view.strides()});
}

/// Some of the array's elements, of which the first is `offset` bytes after its own first.
Input view_into(const Input& array, const Layout& layout, std::int64_t offset);

/// Whether it is dense, and all that its device's buffer holds.
bool is_whole(const Resident& array);

}  // namespace locum::detail
