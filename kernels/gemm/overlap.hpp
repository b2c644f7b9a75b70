// Whether batches of matrices share memory.
#pragma once

#include "locum/array.hpp"

namespace locum::matmul {

/// True if they do, and for some odd layouts that only interleave. Two blocks of one matrix are
/// told apart, as LAPACK's callers need.
bool may_overlap(const ArrayView& one, const ArrayView& other);

/// Whether two of the view's elements have one address.
bool overlaps_itself(const ArrayView& view);

}  // namespace locum::matmul
