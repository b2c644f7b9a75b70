// The reductions of one line, the plain way, with how far from them rounding may lead.
#pragma once

#include "reduce/problem.hpp"

namespace locum::reduction {

using Wide = std::complex<long double>;

struct Line {
  const std::byte* data;
  DType dtype;
  std::int64_t stride;
  std::int64_t length;

  const void* address(std::int64_t i) const { return data + i * stride * size_of(dtype); }
  /// Up to `count` elements from `first` on.
  Line part(std::int64_t first, std::int64_t count) const {
    return {static_cast<const std::byte*>(address(first)), dtype, stride,
            std::min(count, length - first)};
  }
};

/// The element at `address`, exactly.
Wide value_at(const void* address, DType type);

namespace reference {

/// The sum, product or dot product of integers, modulo 2^64.
std::uint64_t wrapped(const Problem& problem, const Line& x, const Line& y);

/// The index of the first least or greatest element; -1 if all are skipped.
std::int64_t extreme(const Problem& problem, const Line& x);

/// The sum or mean, by the tree in locum/tasks/reduce.h, without scaling.
Wide by_tree(const Problem& problem, const Line& x);

struct Estimate {
  Wide value{};
  /// Of each part, from rounding and flushing in the work type. Infinite if nothing can be said.
  long double error = 0;
  bool may_flush = false;  ///< Whether a partial sum could be subnormal.
  /// Whether a device that does not scale could overflow. A part that is not finite is then no
  /// fault, but one that is finite must still be within `error`.
  bool may_overflow = false;
};

/// Any other result, in extended precision.
Estimate estimate(const Problem& problem, const Line& x, const Line& y);

}  // namespace reference
}  // namespace locum::reduction
