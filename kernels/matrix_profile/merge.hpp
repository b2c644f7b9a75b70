// Combines rows of neighbours.
#pragma once

#include "locum/matrix_profile.hpp"

namespace locum::mp {

/// Rows without a neighbour.
Neighbors no_neighbors(std::int64_t rows);

struct Neighbor {
  double distance;
  std::int64_t index;
};

inline Neighbor row_of(const Neighbors& rows, std::int64_t row) {
  return {rows.distance[row], rows.neighbor[row]};
}

/// Whether `a` is the better neighbour of window `row`. Distances within `rounding` of each other
/// tie, and the nearer in time then wins.
bool is_preferred(Neighbor a, Neighbor b, std::int64_t row, double rounding);

/// Merges `part` into the rows of `rows` from `at` on. Row 0 of `part` is the window `first`.
void keep_nearer(Neighbors& rows, const Neighbors& part, double rounding, std::int64_t at = 0,
                 std::int64_t first = 0);

}  // namespace locum::mp
