#pragma once

#include <complex>

#include "locum/array.hpp"

namespace locum::cblas {

/// With its transpose applied.
struct Matrix {
  const void* data;
  std::int64_t row_step;
  std::int64_t column_step;
  bool conjugate;
};

struct Product {
  const char* routine;
  DType type;
  std::int64_t m, n, k;
  std::complex<double> alpha, beta;
  Matrix a, b, c;
};

/// Computes the product whatever fails, since CBLAS has no way to say that it did not.
void finish(const Product& product) noexcept;

}  // namespace locum::cblas
