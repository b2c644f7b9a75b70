// For each window of a series, the distance to its nearest window, and where that is.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/runtime.hpp"

namespace locum {

struct ProfileOptions {
  /// Samples in a window: at least 3, and at most the series' length.
  std::int64_t window = 0;
  /// In a self-join, neighbours with |i - j| <= exclusion do not count. By default window / 4,
  /// rounded up. A join against a second series has none.
  std::optional<std::int64_t> exclusion{};
  Control control{};
};

/// A row for each window. One that holds NaN or infinity has no neighbour, and is nobody's.
struct Profile {
  std::vector<double> distance{};        ///< Z-normalised Euclidean; infinite without a neighbour.
  std::vector<std::int64_t> neighbor{};  ///< -1 without one.
  std::vector<bool> constant{};          ///< Whether all the window's samples are equal.
  std::int64_t window = 0;
  bool self_join = true;
  Report report{};
};

/// The self-join of a series of real numbers. f32 may be searched in f32, all else is in f64, and
/// distances are recomputed in f64. Throws `Error`.
LOCUM_API Profile matrix_profile(Runtime& runtime, const ArrayView& series,
                                 const ProfileOptions& options);

/// For each window of `series`, its nearest window of `against`.
LOCUM_API Profile matrix_profile(Runtime& runtime, const ArrayView& series,
                                 const ArrayView& against, const ProfileOptions& options);

struct Finding {
  std::int64_t index = 0;
  std::int64_t neighbor = 0;
  double distance = 0;
};

/// Up to `count` closest pairs, best first. Constant windows are skipped, and so is a pair within a
/// window's length of an earlier one. In a self-join, `index < neighbor`.
LOCUM_API std::vector<Finding> motifs(const Profile& profile, std::int64_t count);

/// Up to `count` windows farthest from their neighbours, at least a window apart, farthest first.
LOCUM_API std::vector<Finding> discords(const Profile& profile, std::int64_t count);

}  // namespace locum
