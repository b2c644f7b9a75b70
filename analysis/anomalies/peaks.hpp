// A detector's highest peaks, and how far each stands above the rest.
#pragma once

#include "detectors.hpp"

namespace locum::anomaly {

struct Peak {
  double height = 0;
  Rows windows{};  ///< All that the windows above half its height cover.
};

struct Peaks {
  Detector detector;
  std::vector<Peak> highest{};  ///< Highest first, and all after the normal beginning.
  double normal_height = 0;     ///< The highest within that beginning, or 0.
};

/// As many as it takes to judge them, and `wanted` more.
Peaks peaks_of(const Detector& detector, const Signal& signal, std::int64_t wanted, Work& work);

/// A peak, on the scale that all detectors share.
struct Clue {
  Detector detector;
  Rows windows;
  double strength;  ///< Negative if the normal beginning has worse.

  /// Where the oddity itself should lie.
  Rows core() const;
  /// Whether the oddity is much longer than the window, so that `core` is its true extent.
  bool resolved() const;
};

/// Peaks that start before `warm_up` do not lessen those after it.
std::vector<Clue> clues_from(const Peaks& peaks, std::int64_t rows, std::int64_t warm_up);

}  // namespace locum::anomaly
