// Part of an array, as a text names it: a[1:-1, ::2, None].
#pragma once

#include "elementwise/node.hpp"

namespace locum::ew {

struct Subscript {
  enum class Kind { index, slice, new_axis, ellipsis };

  Kind kind;
  std::optional<std::int64_t> start{};  ///< Or the index.
  std::optional<std::int64_t> stop{};
  std::optional<std::int64_t> step{};
};

/// A view, by NumPy's rules. Throws `Error`.
Expression part_of(const Expression& array, std::span<const Subscript> subscripts);

}  // namespace locum::ew
