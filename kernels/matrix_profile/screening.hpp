// Chooses, part by part, between sweeping a block and screening it.
#pragma once

#include "matrix_profile/block.hpp"
#include "matrix_profile/nearest.hpp"
#include "matrix_profile/pairs.hpp"

namespace locum::mp {

/// Does what a `SweepStage` would, with the screen wherever that is faster or no device can sweep.
/// Returns false, having done nothing, if it is not worth trying.
bool try_screening(Job& job, const PlainPairs& pairs, const std::vector<Block>& blocks,
                   Nearest& of_rows, Nearest* of_columns);

}  // namespace locum::mp
