// Reverses the series, the blocks and the nearest windows, which changes no distance.
#include "matrix_profile/backwards.hpp"

#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

/// What restarts add to each cell, in terms of a dot product. Those after a gap are the same both
/// ways, and do not count.
double restart_cost(const Series& series) {
  constexpr std::int64_t overhead = 64;
  const std::span<const std::uint8_t> states = series.states();
  std::int64_t count = 0;
  for (std::size_t i = 1; i < states.size(); ++i) {
    count += int{states[i] == LOCUM_MP_RESTART} & int{states[i - 1] != LOCUM_MP_ABSENT};
  }
  return static_cast<double>(count) * static_cast<double>(series.window() + overhead) /
         static_cast<double>(series.windows());
}

std::unique_ptr<Series> reversed(const Series& series) {
  const ArrayView& samples = series.samples();
  const ArrayView from_the_end(samples.slice(0, samples.size() - 1, 1).data(),
                               Layout(series.type(), {samples.size()}, {-1}));
  auto result = std::make_unique<Series>(from_the_end, Encoding{series.metric()}, series.window(),
                                         series.team());
  const std::int64_t count = series.windows();
  for (std::int64_t row = 0; row < LOCUM_MP_MOMENTS; ++row) {
    const double* from = series.moments().data<double>() + row * count;
    std::reverse_copy(from, from + count, result->moments().data<double>() + row * count);
  }
  result->make_steps();
  return result;
}

/// The neighbours are among the windows of `others`. A second call undoes the first.
void reverse(Nearest& nearest, const Series& others) {
  for (std::int64_t at = 0; at < std::ssize(nearest.gap); at += nearest.windows) {
    std::reverse(nearest.gap.begin() + at, nearest.gap.begin() + at + nearest.windows);
    std::reverse(nearest.index.begin() + at, nearest.index.begin() + at + nearest.windows);
  }
  const std::int64_t last = others.windows() - 1;
  for (std::int64_t& index : nearest.index) index = index < 0 ? -1 : last - index;
}

}  // namespace

bool sweep_backwards(Job& job, const PlainPairs& pairs, std::vector<Block> blocks, Nearest& of_rows,
                     Nearest* of_columns) {
  const Series& rows = pairs.series(Axis::rows);
  const Series& columns = pairs.series(Axis::columns);
  const bool one_series = &rows == &columns;
  // Below this, restarts cost less than the sweep itself, which is not worth a second set of
  // tables.
  constexpr double least_cost = 2;
  const double cost =
      one_series ? 2 * restart_cost(rows) : restart_cost(rows) + restart_cost(columns);
  if (cost < least_cost) return false;
  const std::shared_ptr<const Series> new_rows = reversed(rows);
  const std::shared_ptr<const Series> new_columns = one_series ? new_rows : reversed(columns);
  if (restart_cost(*new_rows) + restart_cost(*new_columns) > 0.75 * cost) return false;

  for (Block& block : blocks) {
    block.row = rows.windows() - block.row - block.row_span();
    block.column = columns.windows() - block.column - block.column_span();
    block.slot = of_rows.windows - block.slot - rows.windows();
    if (of_columns == nullptr) continue;
    // A triangle above the diagonal is now below it, so rows and columns change places.
    block.min_diagonal += block.rows - block.columns;
    std::swap(block.row, block.column);
    std::swap(block.rows, block.columns);
  }
  const auto reverse_nearest = [&] {
    reverse(of_rows, columns);
    if (of_columns != nullptr && of_columns != &of_rows) reverse(*of_columns, rows);
  };
  const bool swapped = of_columns != nullptr;
  const PlainPairs new_pairs(swapped ? *new_columns : *new_rows,
                             swapped ? *new_rows : *new_columns);
  SweepStage stage(new_pairs, blocks, swapped ? *of_columns : of_rows,
                   swapped ? &of_rows : nullptr);
  reverse_nearest();
  job.run(stage, {"sweep"});
  reverse_nearest();
  return true;
}

}  // namespace locum::mp
