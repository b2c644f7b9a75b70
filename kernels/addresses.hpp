// Whether two views may share memory.
#pragma once

#include <cstdint>
#include <utility>

#include "locum/array.hpp"

namespace locum {

/// Whether the ranges from each view's lowest address to its highest have a byte in common.
inline bool address_ranges_meet(const ArrayView& a, const ArrayView& b) {
  const auto range_of = [](const ArrayView& view) {
    const auto data = reinterpret_cast<std::intptr_t>(view.data());
    std::pair<std::int64_t, std::int64_t> range{data, data + size_of(view.dtype())};
    for (std::size_t i = 0; i < view.rank(); ++i) {
      const std::int64_t reach = (view.shape()[i] - 1) * view.strides()[i] * size_of(view.dtype());
      (reach < 0 ? range.first : range.second) += reach;
    }
    return range;
  };
  if (a.size() == 0 || b.size() == 0) return false;
  const auto [a_begin, a_end] = range_of(a);
  const auto [b_begin, b_end] = range_of(b);
  return a_begin < b_end && b_begin < a_end;
}

}  // namespace locum
