// Matrix products: alpha op(A) op(B) + beta C.
//
// An operand is a matrix (rows, columns) or a batch of them (batch, rows, columns), and all share
// one of the types f32, f64, c64 and c128. A matrix, or a batch of one, serves a whole batch.
// A or B may be a vector, as with Python's @: the result and C then lack that axis.
// Column-major order, leading dimensions and offsets are a view's strides and pointer.
//
// As in BLAS, C is not read if beta is 0, and A and B are not read if alpha is 0.
#pragma once

#include <complex>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

/// BLAS's N, T and C. For a real type the last two are the same.
enum class Transpose { none, transpose, conjugate_transpose };

struct GemmOptions {
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;
  /// Both are rounded to the operands' type, and must be real if that is.
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  Control control{};
};

/// A new array, alpha op(A) op(B). Beta must be 0. Throws `Error`.
LOCUM_API Resident gemm(Runtime& runtime, const Input& a, const Input& b,
                        const GemmOptions& options = {});

/// A new array, alpha op(A) op(B) + beta C.
LOCUM_API Resident gemm(Runtime& runtime, const Input& a, const Input& b, const Input& c,
                        const GemmOptions& options);

/// C = alpha op(A) op(B) + beta C, in the caller's memory. C may overlap A or B, but not itself.
LOCUM_API Report gemm_into(Runtime& runtime, const Input& a, const Input& b, const MutableView& c,
                           const GemmOptions& options = {});

}  // namespace locum
