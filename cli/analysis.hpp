// What `locum profile` and `locum search` find, and the parts of their output that they share.
#pragma once

#include <filesystem>

#include "context.hpp"

namespace locum::cli {

/// Equal samples, at least a window long: a stuck sensor, perhaps.
struct FlatStretch {
  std::int64_t first;
  std::int64_t last;
};

/// A series, as read, for windows of one length.
struct Subject {
  Subject(const Series& read, std::int64_t length);

  bool labelled() const { return !series.labels.empty(); }
  double value(std::int64_t index) const;
  bool touches_flat(std::int64_t index) const;

  const Series& series;
  std::int64_t window;
  std::vector<FlatStretch> flat;  ///< In order.
};

struct Motif : Finding {
  std::vector<Match> occurrences{};
};

struct Analysis {
  const Subject& subject;
  const Subject& neighbors;  ///< The second series, or else `subject` again.
  const Profile& profile;
  std::vector<Motif> motifs{};
  std::vector<Finding> discords{};
  std::optional<std::vector<std::int64_t>> chain{};  ///< The longest, if asked for.
  std::optional<Regimes> regimes{};
};

/// Reads a second series. Without a column of its own, a table of several takes the first's.
/// Errors name `flag` as the way to choose its column.
Series read_second(Context& context, const std::string& path, const std::string& flag,
                   const std::optional<std::string>& column,
                   const std::optional<std::string>& first_column);

}  // namespace locum::cli
