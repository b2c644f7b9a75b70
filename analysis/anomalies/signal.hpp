// One column, made ready for the detectors.
#pragma once

#include <algorithm>

#include "locum/array.hpp"
#include "rolling.hpp"

namespace locum::anomaly {

struct Rows {
  std::int64_t start = 0;
  std::int64_t end = 0;  ///< One past the last.

  std::int64_t length() const { return end - start; }
  std::int64_t middle() const { return start + length() / 2; }
  bool overlaps(const Rows& other) const { return start < other.end && other.start < end; }
  Rows widened(std::int64_t by) const { return {start - by, end + by}; }
  Rows joined(const Rows& other) const {
    return {std::min(start, other.start), std::max(end, other.end)};
  }
  Rows within(const Rows& limits) const {
    return {std::clamp(start, limits.start, limits.end), std::clamp(end, limits.start, limits.end)};
  }
};

inline ValueSpan part_of(const Values& values, const Rows& rows) {
  return ValueSpan(values).subspan(rows.start, rows.length());
}

/// The samples less their median, over their usual distance from it. So neither the units nor an
/// offset matter, and nothing overflows.
struct Signal {
  /// `normal` is how many rows at the start are known to be normal.
  Signal(const ArrayView& series, std::int64_t normal);

  std::int64_t size() const { return std::ssize(values); }
  Rows all() const { return {0, size()}; }
  /// A sample as it was given.
  double original(std::int64_t row) const;

  ArrayView source;
  std::int64_t normal_until;
  Values values;
  Values bridged;      ///< With gaps of one or two samples filled in along a line.
  double scale = 0;    ///< One unit, in the series' own. It is 0 if the series never varies.
  double quantum = 0;  ///< The smallest step between samples, or what rounding could make.
};

}  // namespace locum::anomaly
