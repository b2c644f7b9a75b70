// Predicts what a screen would cost, from a sample of its cores and the bests found so far.
#pragma once

#include "matrix_profile/nearest.hpp"
#include "matrix_profile/screen_pairs.hpp"

namespace locum::mp {

/// Some windows of a series.
struct Stretch {
  const Series& series;
  std::int64_t first;
  std::int64_t count;
};

/// Costs are in f32 multiply-adds at a device's best rate, for one cell and one of its two windows.
struct ScreenModel {
  std::int64_t window;
  std::int64_t ranks;
  bool on_host;
  bool in_halves;  ///< The first test runs on matrix units, where any description costs the same.

  std::vector<ScreenShape> shapes() const;
  /// For a series that has not been sampled.
  ScreenShape usual_shape() const;
  /// If this share of the diagonals survives, and this share of all cells is measured.
  double cost(ScreenShape shape, double survivors, double measured) const;
  /// The share of cells that is measured whatever is ruled out, as each row's bests change.
  double improvements(std::int64_t columns) const;
  /// The gap that a window is likely to reach among `all` others, if it has `gap` among `some`.
  double likely_gap(double gap, std::int64_t some, std::int64_t all) const;
};

/// What each of so many cells would cost in a sweep on f64 matrix units, less the screen's own
/// fixed costs. The unit is that of a model in halves on the same GPU.
double sweep_cost_on_matrix_units(const Pairs& pairs, double cells);

/// The windows of a side are judged in this many equal strips.
inline constexpr std::int64_t strip_count = 8;
using StripCosts = std::array<double, strip_count>;

/// For each of the model's shapes. `gap_of` gives the gap that a row is expected to reach.
std::vector<StripCosts> sample_costs(const ScreenModel& model, const Stretch& rows,
                                     const Stretch& columns,
                                     const std::function<double(std::int64_t)>& gap_of);

}  // namespace locum::mp
