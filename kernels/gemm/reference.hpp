// What a product means, an element at a time, and how far rounding may take a device from it.
#pragma once

#include "gemm/product.hpp"
#include "locum/kernel.hpp"

namespace locum::matmul {

struct Place {
  std::int64_t matrix;
  std::int64_t row;
  std::int64_t column;
};

struct Expected {
  std::complex<double> value;
  double tolerance;  ///< Infinite if a right answer may have overflowed, or is NaN.
};

/// Reads the old C, so the product must not have been committed.
Expected reference(const Product& product, const Place& place);

std::complex<double> element(const ArrayView& view, const Place& place);

Fault compare(const ArrayView& result, const Place& place, const Expected& expected);

/// Compares as many elements of `result` as the sample's effort allows.
Fault spot_check(const Product& product, const ArrayView& result, const Sample& sample);

}  // namespace locum::matmul
