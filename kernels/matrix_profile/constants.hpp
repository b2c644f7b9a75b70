// Neighbours for and among constant windows, which have no correlation.
#pragma once

#include "matrix_profile/block.hpp"
#include "matrix_profile/nearest.hpp"
#include "matrix_profile/reach.hpp"
#include "matrix_profile/series.hpp"

namespace locum::mp {

/// Adds the pairs that have a constant window, which take no part in a normalised sweep. They are
/// those of the block's rectangle that are within reach, whatever its `min_diagonal` and batch.
void add_constant_pairs(const Series& rows, const Series& columns, const Block& block, Reach reach,
                        Nearest& nearest);

}  // namespace locum::mp
