// A sweep restarts again and again where a series dies away, and hardly at all where it grows. So
// a series of decaying bursts is swept from its end to its start.
#pragma once

#include "matrix_profile/block.hpp"
#include "matrix_profile/nearest.hpp"
#include "matrix_profile/pairs.hpp"

namespace locum::mp {

/// Does what a `SweepStage` of these would, if that is much quicker backwards. Otherwise it returns
/// false, and has changed nothing. A block without `of_columns` must be a whole rectangle.
bool sweep_backwards(Job& job, const PlainPairs& pairs, std::vector<Block> blocks, Nearest& of_rows,
                     Nearest* of_columns);

}  // namespace locum::mp
