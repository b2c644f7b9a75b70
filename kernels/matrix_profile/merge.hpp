// Combines rows of neighbours.
#pragma once

#include "locum/matrix_profile.hpp"

namespace locum::mp {

/// Rows without a neighbour.
Neighbors no_neighbors(std::int64_t rows);

/// Merges `part` into the rows of `rows` from `at` on. Ties go to the lower neighbour.
void keep_nearer(Neighbors& rows, const Neighbors& part, std::int64_t at = 0);

}  // namespace locum::mp
