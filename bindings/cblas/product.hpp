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

/// C's columns are dense, and neither m nor n is 0. If alpha is 0, so is k.
struct Product {
  const char* routine;
  bool from_fortran;
  DType type;
  std::int64_t m, n, k;
  std::complex<double> alpha, beta;
  Matrix a, b, c;
};

}  // namespace locum::cblas
