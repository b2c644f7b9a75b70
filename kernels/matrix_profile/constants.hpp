// Neighbours for and among constant windows, which have no correlation.
#pragma once

#include <limits>

#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {

/// Row i and column j may be neighbours if j - i <= `up_to` or j - i >= `from`.
struct Reach {
  static constexpr std::int64_t far = std::numeric_limits<std::int64_t>::max();

  std::int64_t up_to = -far;
  std::int64_t from = far;
};

/// Adds the pairs that have a constant window, which take no part in a normalised sweep. They are
/// those of the block's rectangle that are within reach, whatever its `min_diagonal`.
void add_constant_pairs(const Series& rows, const Series& columns, const Block& block, Reach reach,
                        Nearest& nearest);

}  // namespace locum::mp
