// The check that `extend` makes before it trusts an earlier profile.
#pragma once

#include "locum/matrix_profile.hpp"
#include "matrix_profile/series.hpp"

namespace locum::mp {

/// Rejects a prepared series unless its beginning gives every row of `earlier`: the same gaps, the
/// same constant windows, and the same distance to each neighbour. A profile holds no samples, so a
/// change that alters none of these goes unseen.
void check_beginning(Job& job, const Profile& earlier, const Series& series);

}  // namespace locum::mp
