// Where else a pattern occurs. Distances mean what they do in a matrix profile.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "locum/export.hpp"
#include "locum/findings.hpp"

namespace locum {

struct SearchOptions {
  std::int64_t top = 1;  ///< The most matches to find.
  bool raw = false;      ///< Plain Euclidean distance, in place of z-normalised.
  Control control{};
};

struct Match {
  std::int64_t index = 0;
  double distance = 0;
};

struct Search {
  std::vector<double> distance{};  ///< To each window; infinite if that holds NaN or infinity.
  std::vector<Match> matches{};    ///< Best first. By default, none overlap.
  Report report{};
};

/// Compares `query` with every window of `series`, on its 3 or more samples that are not gaps.
/// Distances are in f64, except for f32 data on a device without f64. Throws `Error`.
LOCUM_API Search search(Runtime& runtime, const Input& series, const Input& query,
                        const SearchOptions& options = {});

struct MatchOptions {
  std::optional<std::int64_t> top{};  ///< The most matches to find. Unset, all of them.
  /// The least number of rows between two matches. By default the query's length, so that none
  /// overlap; repeats that lie back to back and vary in length need less.
  std::optional<std::int64_t> spacing{};
  std::optional<double> within{};  ///< The greatest distance of a match.
  bool raw = false;
  Control control{};
};

/// As `search`, with more say in which windows are matches.
LOCUM_API Search best_matches(Runtime& runtime, const Input& series, const Input& query,
                              const MatchOptions& options);

struct OccurrenceOptions {
  std::int64_t top = 10;  ///< The most occurrences to find.
  double radius = 2;      ///< In units of the motif's own distance.
  Control control{};
};

/// Searches `series`, whose profile gave `motif`, for the window `motif.index`. The matches are its
/// other occurrences: within the radius, and at least a window from the pair.
LOCUM_API Search occurrences(Runtime& runtime, const Input& series, const Profile& profile,
                             const Finding& motif, const OccurrenceOptions& options = {});

}  // namespace locum
