// Copies operands into the panels that the micro-kernels read.
#pragma once

#include "gemm/product.hpp"

namespace locum::cpu::matmul {

/// Copies a matrix of `depth` rows into panels of `panel` reals across, each dense and after the
/// last. The final one is padded with zeros. `columns` counts elements, of `parts` reals each.
template <class R>
void pack(const Matrix<const R>& from, Index depth, Index columns, Index parts, Index panel, R* to);

}  // namespace locum::cpu::matmul
