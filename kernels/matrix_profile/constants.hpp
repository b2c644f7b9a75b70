#pragma once

#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {

/// Adds the pairs that have a constant window, which take no part in the sweep. Neighbours within
/// `exclusion` do not count; -1 excludes none.
void settle_constants(const Series& rows, const Series& columns, std::int64_t exclusion,
                      Nearest& nearest);

}  // namespace locum::mp
