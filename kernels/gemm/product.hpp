// A batch of matrix products, as views and factors.
#pragma once

#include <complex>
#include <optional>

#include "dtypes.hpp"
#include "locum/array.hpp"

namespace locum::matmul {

struct Factors {
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  bool conjugate_a = false;
  bool conjugate_b = false;
};

/// c = alpha a b + beta old_c, where each view is a batch of matrices, as in tasks/gemm.h.
struct Product {
  ArrayView a;
  ArrayView b;
  MutableView c;
  std::optional<ArrayView> old_c;  ///< Without it, that is `c`.
  Factors factors;
};

/// Calls `function` with a zero of the type, which is one of GEMM's four.
template <class Function>
decltype(auto) with_floating_type(DType type, const Function& function) {
  if (type == DType::f32) return function(float{});
  if (type == DType::f64) return function(double{});
  if (type == DType::c64) return function(std::complex<float>{});
  return function(std::complex<double>{});
}

/// Each matrix of a batch, transposed.
template <class Void>
BasicView<Void> transposed(const BasicView<Void>& view) {
  const Dims& shape = view.shape();
  const Dims& strides = view.strides();
  return {view.data(), Layout(view.dtype(), {shape[0], shape[2], shape[1]},
                              {strides[0], strides[2], strides[1]})};
}

}  // namespace locum::matmul
