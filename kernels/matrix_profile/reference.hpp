// What the matrix profile means, written to be obviously right. Proofs and spot checks use it.
#pragma once

#include <span>
#include <vector>

#include "locum/array.hpp"

namespace locum::mp::reference {

/// A window less its mean, at unit length. All zeros if it is constant; empty if it is not finite.
using Shape = std::vector<double>;

/// `samples` is dense f32 or f64.
inline double sample(const ArrayView& samples, std::int64_t index) {
  return samples.dtype() == DType::f32 ? samples.data<float>()[index]
                                       : samples.data<double>()[index];
}

std::vector<double> values(const ArrayView& samples);

Shape shape(const ArrayView& samples, std::int64_t first, std::int64_t window);

/// One less the correlation: d^2 / (2 window). Infinite if either window is not finite.
double gap(const Shape& a, const Shape& b);

/// Between two whole windows. Infinite if either is not finite.
double distance(const ArrayView& a, const ArrayView& b, bool raw);

/// The p-th root of the sum of |a - b|^p. Infinite if a sample is not finite.
double minkowski(std::span<const double> a, std::span<const double> b, double p);

bool is_constant(const Shape& shape);

}  // namespace locum::mp::reference
