// For each window of a series, the distance to its nearest window, and where that is.
//
// A series holds real numbers. f32 may be searched in f32, all else is in f64, and distances are
// recomputed in f64. Every function throws `Error`. findings.hpp reads the results.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

struct ProfileOptions {
  /// Samples in a window: at least 3, and at most the series' length.
  std::int64_t window = 0;
  /// In a self-join, neighbours with |i - j| <= exclusion do not count. By default window / 4,
  /// rounded up. A join against a second series has none.
  std::optional<std::int64_t> exclusion{};
  bool raw = false;         ///< Plain Euclidean distance, in place of z-normalised.
  bool left_right = false;  ///< Also fill `Profile::left` and `right`. Only for a self-join.
  Control control{};
};

/// A row for each window. One that holds NaN or infinity has no neighbour, and is nobody's.
struct Neighbors {
  std::vector<double> distance{};        ///< Infinite without a neighbour.
  std::vector<std::int64_t> neighbor{};  ///< -1 without one.
};

struct Profile : Neighbors {
  Neighbors left{};              ///< The nearest earlier window. Empty unless asked for.
  Neighbors right{};             ///< The nearest later window. Likewise.
  std::vector<bool> constant{};  ///< Whether all the window's samples are equal.
  std::int64_t first = 0;        ///< The window of row 0. It is 0 except in part of a profile.
  std::int64_t window = 0;
  std::int64_t exclusion = 0;  ///< Of a self-join.
  bool self_join = true;
  bool raw = false;
  Report report{};
};

/// The self-join of a series.
LOCUM_API Profile matrix_profile(Runtime& runtime, const Input& series,
                                 const ProfileOptions& options);

/// For each window of `series`, its nearest window of `against`.
LOCUM_API Profile matrix_profile(Runtime& runtime, const Input& series, const Input& against,
                                 const ProfileOptions& options);

/// The self-join of each row of a two-dimensional array, in one job, whose report each carries.
/// Pad shorter series with NaN.
LOCUM_API std::vector<Profile> matrix_profiles(Runtime& runtime, const Input& series,
                                               const ProfileOptions& options);

/// Every row of `series` against every row of `against`: a against b is number
/// a * (rows of against) + b. An array of one dimension counts as one row.
LOCUM_API std::vector<Profile> matrix_profiles(Runtime& runtime, const Input& series,
                                               const Input& against, const ProfileOptions& options);

/// The self-join of `series`, given that of its beginning, whose options it keeps. Only pairs with
/// a new window are searched. Every row of `earlier` is first measured again, and the call is
/// refused if a corrected sample has changed any.
LOCUM_API Profile extend(Runtime& runtime, const Profile& earlier, const Input& series,
                         const Control& control = {});

// ---- A profile in parts, for more than one machine ---------------------------------------------

/// Where a block's two slices lie. Windows i to j - 1 need samples i to j + window - 2.
struct BlockPlace {
  std::int64_t first_row = 0;     ///< The index of the first sample of `rows` in its series.
  std::int64_t first_column = 0;  ///< Likewise for `columns`.
  bool self_join = true;          ///< Whether both are slices of one series.
};

/// Each window's nearest within the block. Indices count from the start of the whole series.
struct BlockProfile {
  Profile rows{};
  Profile columns{};  ///< Empty unless it is a self-join.
};

/// One block of a profile, from its two slices alone. A self-join takes each pair once, with its
/// earlier window as the row, so blocks below the diagonal are empty and can be left out.
LOCUM_API BlockProfile profile_block(Runtime& runtime, const Input& rows, const Input& columns,
                                     const BlockPlace& place, const ProfileOptions& options);

/// Keeps the nearer neighbour of each row, and grows `profile` to cover the rows of both. Parts may
/// be merged in any order and grouping, starting from `Profile{}`. The first report is kept.
LOCUM_API void merge(Profile& profile, const Profile& part);

}  // namespace locum
