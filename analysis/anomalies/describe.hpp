// Says what is odd about some rows, by setting them beside a stretch with like surroundings.
#pragma once

#include <string>

#include "locum/anomalies.hpp"
#include "peaks.hpp"

namespace locum::anomaly {

struct Description {
  Rows rows{};
  AnomalyKind kind = AnomalyKind::shape;
  std::string words{};
  double step = 0;  ///< How far the level moves, if it does not come back.
};

/// Narrows `core`, in or near which `clue` has seen something, to the rows that are odd.
Description describe(const Signal& signal, const Clue& clue, const Rows& core);
Description describe_stuck(const Signal& signal, const Rows& run);
/// `by` is in the signal's units.
Description describe_level(const Signal& signal, const Rows& rows, double by);

/// Where the stretch starts whose surroundings are most like those of `rows`, or -1.
std::int64_t look_alike(const Signal& signal, const Rows& rows);

}  // namespace locum::anomaly
