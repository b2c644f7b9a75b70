// What `locum profile` and `locum search` found, for the writers of text and pictures.
#pragma once

#include <cstdlib>

#include "io/input.hpp"
#include "locum/neighbors.hpp"
#include "locum/search.hpp"

namespace locum::cli {

/// Equal samples, at least a window long: a stuck sensor, perhaps.
struct FlatStretch {
  std::int64_t first;
  std::int64_t last;
};

/// A series, as read, for windows of one length.
struct WindowedSeries {
  WindowedSeries(const Series& read, std::int64_t length);

  /// Adds the flat stretches of a series that was recorded beside this one.
  void add_flat_stretches(const WindowedSeries& other);

  bool labelled() const { return !series.labels.empty(); }
  std::int64_t windows() const { return series.values.size() - window + 1; }
  double value(std::int64_t index) const;
  bool touches_flat(std::int64_t index) const;

  const Series& series;
  std::int64_t window;
  std::vector<FlatStretch> flat;  ///< In order.
};

struct Motif : Finding {
  std::vector<Match> occurrences{};
};

struct ProfileResults {
  const WindowedSeries& input;
  const WindowedSeries& neighbors;  ///< The second series, or else `input` again.
  const Profile& profile;           ///< It has no rows if only discords were wanted.
  std::int64_t without_neighbor = 0;
  std::vector<Motif> motifs{};
  std::vector<Finding> discords{};
  std::optional<std::vector<std::int64_t>> chain{};  ///< The longest, if asked for.
  std::optional<Regimes> regimes{};
  std::span<const Series> columns{};  ///< If there are several. `input` is then the first.
  /// With several columns, the profiles by the nearest 1, 2 and so on of them. Otherwise each
  /// window's second nearest, third nearest and so on.
  std::span<const Neighbors> layers{};

  /// A window's neighbours, nearest first. Empty unless several were asked for.
  std::vector<Match> neighbors_of(std::int64_t index) const;

  /// Windows that share samples are alike for that reason, and may be no repeat.
  bool overlaps(const Finding& pair) const {
    return &input == &neighbors && std::abs(pair.index - pair.neighbor) < input.window;
  }
};

}  // namespace locum::cli
