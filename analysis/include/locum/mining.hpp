// Questions that take many profiles to answer: how alike series are, what they share, and what
// sums one up. Every function throws `Error`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "locum/export.hpp"
#include "locum/neighbors.hpp"
#include "locum/search.hpp"

namespace locum {

// ---- Several series ----------------------------------------------------------------------------

/// Which of the distances from each window of two series to its nearest in the other is their
/// MPdist. If that one is infinite, it is the largest that is not.
struct MpdistRank {
  double share = 0.05;                  ///< Of the samples of both series, from 0 to 1.
  std::optional<std::int64_t> exact{};  ///< In place of `share`. The least distance is 0.
};

struct MpdistOptions {
  std::int64_t window = 0;
  MpdistRank rank{};
  Comparison comparison{};
  Control control{};
};

struct Mpdist {
  double distance = 0;
  Report report{};
};

/// A distance that is small if two series have many windows in common, in whatever order.
LOCUM_API Mpdist mpdist(Runtime& runtime, const Input& first, const Input& second,
                        const MpdistOptions& options);

struct ConsensusOptions {
  std::int64_t window = 0;
  Comparison comparison{};  ///< `constant` has the windows of each series in turn.
  Control control{};
};

struct Consensus {
  std::int64_t series = -1;  ///< -1 if some series has no window without a gap.
  std::int64_t index = -1;
  double radius = 0;  ///< Every series has a window within this distance of it.
  Report report{};
};

/// The window with the least radius (Ostinato). Of several, it is the one whose nearest windows in
/// the other series are nearest on average, and then the first.
LOCUM_API Consensus consensus_motif(Runtime& runtime, std::span<const Input> series,
                                    const ConsensusOptions& options);

// ---- Snippets ----------------------------------------------------------------------------------

struct SnippetOptions {
  std::int64_t length = 0;  ///< Samples in a snippet.
  std::int64_t count = 1;
  /// The window of the MPdist between two stretches: from 2 to `length`, which is the default.
  std::optional<std::int64_t> window{};
  /// Where a snippet may start. By default, at each multiple of `length`.
  std::vector<std::int64_t> candidates{};
  MpdistRank rank{};
  Comparison comparison{};
  Control control{};
};

struct Snippet {
  std::int64_t index = 0;
  std::vector<double> distance{};  ///< Its MPdist to each stretch of its length.
  /// The sum over those stretches of the least distance to this snippet or an earlier one.
  double area = 0;
  double share = 0;  ///< Of the stretches, those to which it is the nearest snippet.
  /// The runs of those: the first, and one past the last.
  std::vector<std::pair<std::int64_t, std::int64_t>> runs{};
};

/// The stretches that best stand for the series. Each in turn is the candidate that leaves the
/// least area. It runs on the host's threads, and keeps every candidate's distances in memory.
LOCUM_API std::vector<Snippet> snippets(Runtime& runtime, const Input& series,
                                        const SnippetOptions& options);

// ---- A range of windows ------------------------------------------------------------------------

struct PanOptions {
  std::int64_t shortest = 3;
  std::int64_t longest = 0;
  std::int64_t step = 1;
  Comparison comparison{};  ///< Without `constant`, which belongs to one window.
  Control control{};
};

/// The self-join for each window from `shortest` to at most `longest`: a pan matrix profile.
LOCUM_API std::vector<Profile> pan_profile(Runtime& runtime, const Input& series,
                                           const PanOptions& options);

struct PanImageOptions {
  bool normalize = true;  ///< Divide by the greatest distance that the window allows.
  bool contrast = true;   ///< Replace each value by a logistic function of its rank among all.
  bool binary = true;     ///< 0 up to the threshold, and 1 above it.
  double threshold = 0.2;
  double range = 1;  ///< To normalise raw profiles: the greatest sample less the least.
  double p = 2;      ///< Likewise, their `Comparison::p`.
};

/// A picture of profiles of one series, in f64: a row for each, and a column for each sample.
/// A missing distance ranks last, and is NaN if there is neither `contrast` nor `binary`.
LOCUM_API Array pan_image(std::span<const Profile> profiles, const PanImageOptions& options = {});

// ---- Which series a multi-dimensional motif lies in
// ----------------------------------------------

/// A pair of times, whose windows in each series are compared as whole numbers of `bits` bits.
struct SubspaceOptions {
  std::int64_t window = 0;
  std::int64_t index = 0;
  std::int64_t neighbor = 0;
  int bits = 8;
  Comparison comparison{};  ///< `constant` has the windows of each series in turn.
  /// Replaces the samples of one time's windows, series after series, by their levels. They are
  /// z-normalised unless raw, and a missing sample is 0. By default levels are equally likely under
  /// a normal law or, if raw, evenly spaced over the range of all the series.
  std::function<void(std::span<double>)> discretize{};
};

/// The rows of a two-dimensional array, from that in which the pair is most alike to that in which
/// it is least. The first r + 1 are the subspace of a motif in layer r of `multi_profile`, and the
/// last r + 1 that of a discord.
LOCUM_API std::vector<std::int64_t> subspace(const Input& series, const SubspaceOptions& options);

/// The bits that store the pair, if in `rows` one window is stored as its difference from the
/// other. The subspace with the fewest is the motif's natural one.
LOCUM_API double description_length(const Input& series, std::span<const std::int64_t> rows,
                                    const SubspaceOptions& options);

// ---- Matches and motifs, with a radius that the distances suggest
// --------------------------------

struct MatchRule {
  std::optional<std::int64_t> most{};  ///< Matches to find.
  std::int64_t exclusion = 0;          ///< Matches are more than this many rows apart.
  std::optional<double> radius{};      ///< The farthest that a match may be.
  /// Gives the radius if that is unset, from the distance to every window. By default it is two
  /// deviations below the mean of the finite ones, or their least if that is more.
  std::function<double(std::span<const double>)> radius_from{};
  double tolerance = 1e-8;  ///< Added to the radius.
};

/// The matches in a distance profile, best first. `first`, if given, is the query's own place: it
/// comes first, and there is no match unless it is one.
LOCUM_API std::vector<Match> matches_in(std::span<const double> distance, const MatchRule& rule,
                                        std::optional<std::int64_t> first = {});

struct MotifSetOptions {
  std::int64_t count = 1;
  std::int64_t least_neighbors = 1;  ///< Matches that a motif needs, besides itself.
  /// The greatest value in the profile that a motif may have, besides a fixed radius. By default
  /// it follows from the profile as a radius does from distances.
  std::optional<double> cutoff{};
  MatchRule matches{};
  Comparison comparison{};
  Control control{};
};

struct MotifSets {
  std::vector<std::vector<Match>> sets{};  ///< Each is a window, and then its other matches.
  Report report{};
};

/// Takes windows by rising `profile`, which has a value for each, and finds their matches. A
/// window within the exclusion of an earlier one's match is passed over.
LOCUM_API MotifSets motif_sets(Runtime& runtime, const Input& series,
                               std::span<const double> profile, const MotifSetOptions& options);

}  // namespace locum
