// Matrices with guard zones, and a product computed apart from the library's own reference.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "locum/gemm.hpp"

namespace locum::test {

using Complex = std::complex<double>;

struct Placement {
  bool by_columns = false;
  std::int64_t padding = 0;  ///< Added to the leading dimension, and to the batch's stride.
  std::int64_t offset = 0;
  std::int64_t step = 1;  ///< Along the dense axis. It may be negative.
};

/// A batch of matrices, with NaN before, between and after their elements.
class Matrices {
 public:
  /// Random elements: small whole numbers if `whole`, so that products are exact.
  Matrices(DType type, const Dims& shape, std::uint64_t seed, const Placement& placement = {},
           bool whole = true);

  const MutableView& view() const { return view_; }
  void fill(Complex value);
  bool guards_intact() const;

 private:
  Array memory_;
  MutableView view_;
};

/// The elements, in C order.
std::vector<Complex> values_of(const ArrayView& view);

/// alpha op(A) op(B) + beta C in C order, in long double. All are of rank 3, and C has the result's
/// shape.
std::vector<Complex> product_of(const ArrayView& a, const ArrayView& b, const ArrayView& c,
                                const GemmOptions& options);

/// Describes the first element that is further than `tolerance` from the right one; empty if none.
std::string mismatch(const ArrayView& found, const std::vector<Complex>& right,
                     double tolerance = 0);

}  // namespace locum::test
