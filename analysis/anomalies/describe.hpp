// Says what is odd about some rows, by setting them beside a stretch with like surroundings.
#pragma once

#include "peaks.hpp"
#include "readings.hpp"

namespace locum::anomaly {

/// Narrows `core`, in or near which `clue` has seen something, to the rows that are odd.
Description describe(const Signal& signal, const Clue& clue, const Rows& core);
/// Nothing, unless `rows` are noisier than their look-alike. The noise may reach beyond them.
std::optional<Description> read_noise(const Signal& signal, const Rows& rows);

/// Where the stretch starts whose surroundings are most like those of `rows`, or -1.
std::int64_t look_alike(const Signal& signal, const Rows& rows);

}  // namespace locum::anomaly
