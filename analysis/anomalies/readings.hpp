// Oddities that can be read from the rows and their surroundings alone, and their wording.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "locum/anomalies.hpp"
#include "signal.hpp"

namespace locum::anomaly {

constexpr std::int64_t longest_spike = 5;

struct Description {
  Rows rows{};
  AnomalyKind kind = AnomalyKind::shape;
  std::string words{};
  double step = 0;  ///< How far the level moves, if it does not come back.
};

/// The rows just before some others, and those just after.
std::array<Rows, 2> surroundings(const Signal& signal, const Rows& rows);

/// Sizes are in the signal's units. A spike's is the greatest of `heights`.
Description describe_spike(const Signal& signal, const Rows& rows, ValueSpan heights);
/// `row` is the first at the new level.
Description describe_step(const Signal& signal, std::int64_t row, double step);
Description describe_level(const Signal& signal, const Rows& rows, double by);
Description describe_stuck(const Signal& signal, const Rows& run);

// Each of these gives nothing unless the rows hold what it looks for.

/// A few rows that leave the others, and come back.
std::optional<Description> read_spike(const Signal& signal, const Rows& rows);
/// One change that dwarfs those around it, and lasts. A series that wanders has no look-alike to
/// show that against.
std::optional<Description> read_jump(const Signal& signal, const Rows& rows);
/// A step, or a stretch at another level, in a series that is otherwise noise. Only means show it.
std::optional<Description> read_level(const Signal& signal, const Rows& rows);

}  // namespace locum::anomaly
