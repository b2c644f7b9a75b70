// The detectors. Each gives every window a value, which is higher the odder the window is.
#pragma once

#include "signal.hpp"
#include "work.hpp"

namespace locum::anomaly {

enum class Measure {
  shape,       ///< The z-normalised distance to the nearest window.
  motion,      ///< The raw distance, once the local level is taken away.
  level,       ///< The raw distance.
  rarity,      ///< As `motion`, from most parts of the series, so that a twin hides nothing.
  spike,       ///< How far a sample lies from the median of those around it.
  step,        ///< The difference between the means of its two halves.
  roughness,   ///< The mean size of the second difference.
  smoothness,  ///< Its reciprocal.
  calm,        ///< The reciprocal of the range.
  stuck,       ///< The length of a run of equal samples. It has runs in place of windows.
};

struct Detector {
  Measure measure;
  std::int64_t window;    ///< In rows.
  std::int64_t pool = 1;  ///< Rows that are averaged into one sample.

  /// Whether a window's value comes from other windows, so that what repeats cannot score.
  bool is_self_join() const { return measure <= Measure::level; }
  /// Whether it scores only if the whole window is odd, and not just a part.
  bool needs_whole_window() const { return measure >= Measure::smoothness; }
  /// How much its findings count. It is less for long windows, of which a series holds few.
  double weight(std::int64_t rows) const;
  /// Roughly, in cells of a profile.
  double cost(std::int64_t rows) const;
};

/// Those that suit a series of this length.
std::vector<Detector> detectors_for(std::int64_t rows);

/// Value i is that of the window from row i * pool. It is positive, or a gap.
Values curve_of(const Detector& detector, const Signal& signal, Work& work);

}  // namespace locum::anomaly
