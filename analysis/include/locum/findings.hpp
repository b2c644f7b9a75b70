// What a finished matrix profile shows. Finding fewer than asked is no error.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "locum/export.hpp"
#include "locum/matrix_profile.hpp"

namespace locum {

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

struct Discords {
  std::vector<Finding> discords{};
  std::int64_t without_neighbor = 0;  ///< How many windows have none, and so cannot be discords.
  Report report{};
};

/// The discords of a self-join, or of a join against a second series. Where they stand out, only a
/// small part of the profile is computed. `options.left_right` is refused. Throws `Error`.
LOCUM_API Discords find_discords(Runtime& runtime, const Input& series, std::int64_t count,
                                 const ProfileOptions& options);
LOCUM_API Discords find_discords(Runtime& runtime, const Input& series, const Input& against,
                                 std::int64_t count, const ProfileOptions& options);

/// Every run of two or more windows in which each is the right neighbour of the one before, and has
/// that one as its left. Longest first, then earliest. The profile needs `left_right`.
LOCUM_API std::vector<std::vector<std::int64_t>> chains(const Profile& profile);

/// The chain that starts at window `first`, given each window's left and right neighbour. It may
/// be that window alone.
LOCUM_API std::vector<std::int64_t> chain_from(std::span<const std::int64_t> left,
                                               std::span<const std::int64_t> right,
                                               std::int64_t first);

struct Regimes {
  std::vector<std::int64_t> boundaries{};  ///< The clearest first.
  /// For each window, the links between neighbours that pass over it, as a share of those expected
  /// by chance: at most 1, and 1 within five windows' length of either end.
  std::vector<double> arc_curve{};
};

/// Cuts a self-join's series into up to `count` regimes, at the dips of its corrected arc curve.
/// Boundaries are at least five windows' length apart.
LOCUM_API Regimes regimes(const Profile& profile, std::int64_t count);

struct RegimeOptions {
  std::int64_t count = 2;
  /// The rows at each end in which the curve is 1, and the least distance between boundaries.
  std::int64_t margin = 0;
  /// For each row, the links expected to pass over it. If empty, those of random neighbours.
  std::vector<double> expected{};
};

/// The same from each window's neighbour alone.
LOCUM_API Regimes regimes_of(std::span<const std::int64_t> neighbor, const RegimeOptions& options);

}  // namespace locum
