// The reductions by their definitions, sharing no code with the library, and arrays to try them on.
#pragma once

#include <complex>
#include <vector>

#include "locum/locum.hpp"

namespace locum::test::oracle {

using Value = std::complex<long double>;
using Values = std::vector<Value>;

/// In C order.
Values values_of(const ArrayView& view);

enum class Filling {
  plain,
  ties,     ///< Few distinct values, both zeros among them.
  gaps,     ///< Some NaN.
  hostile,  ///< NaN, infinities, subnormals and values near overflow.
};

/// A view with random contents, in memory that holds other values between its elements.
struct Strided {
  /// `order` lists the axes from the innermost; `steps` spread, reverse or broadcast each.
  Strided(DType dtype, const Dims& shape, const Dims& order, const Dims& steps, Filling filling,
          std::uint64_t seed);
  Strided(DType dtype, const Dims& shape, Filling filling, std::uint64_t seed);

  Array memory;
  MutableView view;
};

/// Whether some line of `x` holds nothing but NaN.
bool has_empty_line(const ArrayView& x, const ReduceOptions& options);

/// Says how `result` differs from the reduction of `x` and `y`; empty if it does not.
std::string mismatch(Reduction reduction, const ArrayView& x, const ArrayView& y,
                     const ReduceOptions& options, const ArrayView& result);

/// The sum of floating-point numbers in the documented order.
Value tree_sum(const ArrayView& x, bool skip_nan);

}  // namespace locum::test::oracle
