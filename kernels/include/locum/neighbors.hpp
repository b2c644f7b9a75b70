// Profiles with several neighbours a window, of several series together, and by other distances.
//
// All else is as in matrix_profile.hpp. Every function throws `Error`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "locum/export.hpp"
#include "locum/matrix_profile.hpp"

namespace locum {

/// How two windows are compared.
struct Comparison {
  bool raw = false;  ///< The samples as they are, in place of z-normalised.
  /// A raw distance is the p-th root of the sum of |difference|^p. It is finite and above 0, and
  /// must be 2 unless `raw`.
  double p = 2;
  /// Empty, or an entry for each window of the series: whether to count it as constant, as well as
  /// those whose samples are all equal. A window with a gap stays a gap. Must be empty if `raw`.
  std::vector<bool> constant{};
  /// Likewise for the second series, or for the one window of a query.
  std::vector<bool> other_constant{};
};

struct NeighborOptions {
  std::int64_t window = 0;
  std::int64_t count = 1;                   ///< Neighbours for each window.
  std::optional<std::int64_t> exclusion{};  ///< As in `ProfileOptions`.
  bool left_right = false;                  ///< Also the one nearest earlier and later window.
  Comparison comparison{};
  Control control{};
};

/// Several profiles of one series. Layer 0 is a whole `Profile`, which `motifs` and the like read.
struct LayeredProfile : Profile {
  std::vector<Neighbors> further{};  ///< The layers from 1 on.

  std::size_t layers() const { return further.size() + 1; }
  const Neighbors& layer(std::size_t index) const {
    return index == 0 ? static_cast<const Neighbors&>(*this) : further.at(index - 1);
  }
};

/// The self-join in which layer r holds each window's (r + 1)th nearest. The exclusion keeps
/// neighbours away from the window, and not from each other.
LOCUM_API LayeredProfile nearest_neighbors(Runtime& runtime, const Input& series,
                                           const NeighborOptions& options);

/// The same among the windows of `against`.
LOCUM_API LayeredProfile nearest_neighbors(Runtime& runtime, const Input& series,
                                           const Input& against, const NeighborOptions& options);

struct MultiProfileOptions {
  std::int64_t window = 0;
  std::optional<std::int64_t> exclusion{};  ///< As in `ProfileOptions`.
  std::vector<std::int64_t> include{};      ///< Distinct series that come first, in this order.
  bool discords = false;                    ///< Take the farthest series first, not the nearest.
  Comparison comparison{};                  ///< `constant` has the windows of each series in turn.
  Control control{};
};

/// The multi-dimensional self-join of the rows of a two-dimensional array, which were recorded
/// together. Two times have a distance in each series. Layer r holds the neighbour for which the
/// mean of the r + 1 least of those is least, and that mean. `constant` marks the times at which
/// any series is constant.
LOCUM_API LayeredProfile multi_profile(Runtime& runtime, const Input& series,
                                       const MultiProfileOptions& options);

struct DistanceProfile {
  std::vector<double> distance{};
  Report report{};
};

/// The distance from `query` to each window of `series`. Where the query has NaN or infinity, the
/// windows' samples are left out too. It needs at least 3 others.
LOCUM_API DistanceProfile distance_profile(Runtime& runtime, const Input& series,
                                           const Input& query, const Comparison& comparison = {},
                                           const Control& control = {});

}  // namespace locum
