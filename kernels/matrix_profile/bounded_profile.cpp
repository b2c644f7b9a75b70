// Chooses the blocks that bound rows, counts their cost, and turns gaps into distances.
#include "matrix_profile/bounded_profile.hpp"

#include <cmath>
#include <limits>

#include "matrix_profile/constants.hpp"

namespace locum::mp {
namespace {

/// Bounds are raised by this factor, so that rows which all but tie with a measured one are
/// measured too, and ties fall as they do in a whole profile.
constexpr double bound_margin = 1.001;
constexpr std::int64_t reach_growth = 3;

/// Adds triangles along the band from `diagonal` up, one every `period` rows from `first` on.
void add_triangles(std::int64_t windows, std::int64_t diagonal, std::int64_t first,
                   std::int64_t side, std::int64_t period, std::vector<Block>& blocks) {
  const std::int64_t end = windows - diagonal;
  if (const std::int64_t batch = (end - first - side + period) / period; batch > 0) {
    blocks.push_back({first, side, first + diagonal, side, 0, batch, period});
    first += batch * period;
  }
  if (first < end) blocks.push_back({first, end - first, first + diagonal, end - first, 0});
}

}  // namespace

// Each column costs a group a dot product, so a group of far fewer rows would save little.
BoundedProfile::BoundedProfile(Job& job, const Series& rows, const Series& columns,
                               const Profile& options)
    : job_(job),
      rows_(rows),
      columns_(columns),
      self_join_(options.self_join),
      reach_(self_join_ ? Reach{-first_diagonal(options), first_diagonal(options)} : Reach::all(0)),
      group_rows_(std::max<std::int64_t>(64, rows.window() / 2)),
      seed_side_(std::max(4 * group_rows_, columns.windows() / 512)),
      groups_(static_cast<std::size_t>(group_of(rows.windows() - 1) + 1)),
      nearest_(rows.windows(), rows.metric().no_gap()),
      distance_(nearest_.gap.size(), std::numeric_limits<double>::infinity()) {
  mark_rows_without_neighbor();
}

void BoundedProfile::mark_rows_without_neighbor() {
  std::int64_t first = 0;
  std::int64_t last = columns_.windows() - 1;
  while (first <= last && std::isnan(columns_.norm(first))) ++first;
  while (first <= last && std::isnan(columns_.norm(last))) --last;
  for (std::int64_t i = 0; i < rows_.windows(); ++i) {
    const bool any = first <= last && (first - i <= reach_.up_to || last - i >= reach_.from);
    if (!any || std::isnan(rows_.norm(i))) distance_[i] = std::numeric_limits<double>::quiet_NaN();
  }
}

Block BoundedProfile::whole() const {
  return {0, rows_.windows(), 0, columns_.windows(), self_join_ ? reach_.from : -rows_.windows()};
}

// In a self-join, smaller triangles lie across the seams of the large ones. Together they have
// every cell within a group's length of the exclusion zone, which leaves whole rectangles to widen.
std::vector<Block> BoundedProfile::seeds() const {
  const std::int64_t count = rows_.windows();
  if (!self_join_) return {{0, count, 0, std::min(seed_side_, columns_.windows()), -count}};
  std::vector<Block> blocks;
  add_triangles(count, reach_.from, 0, seed_side_, seed_side_, blocks);
  add_triangles(count, reach_.from, seed_side_ - group_rows_, 2 * group_rows_, seed_side_, blocks);
  return blocks;
}

/// The columns, from the first to before the second, with which the seeds leave a group no cell.
std::pair<std::int64_t, std::int64_t> BoundedProfile::middle(std::int64_t group) const {
  if (!self_join_) return {0, seed_side_};
  const std::int64_t row = group * group_rows_;
  return {row + reach_.up_to + 1, row + group_rows_ - 1 + reach_.from};
}

bool BoundedProfile::swept(std::int64_t group) const {
  const auto [first, end] = middle(group);
  return groups_[group].reach >= std::max(first, columns_.windows() - end);
}

std::int64_t BoundedProfile::next_reach(std::int64_t group) const {
  const double worth_a_task = task_cost_ / (static_cast<double>(group_rows_) + edge_cost());
  const std::int64_t reach = groups_[group].reach;
  return std::max(
      {reach_growth * reach, seed_side_, reach + static_cast<std::int64_t>(4 * worth_a_task)});
}

std::vector<Block> BoundedProfile::widening(std::int64_t group) const {
  const std::int64_t row = group * group_rows_;
  const std::int64_t rows = std::min(group_rows_, rows_.windows() - row);
  std::vector<Block> blocks;
  const auto add = [&](std::int64_t from, std::int64_t to) {
    from = std::max<std::int64_t>(from, 0);
    to = std::min(to, columns_.windows());
    if (from < to) blocks.push_back({row, rows, from, to - from, -rows});
  };
  const auto [first, end] = middle(group);
  const std::int64_t reach = groups_[group].reach;
  const std::int64_t next = next_reach(group);
  add(first - next, first - reach);
  add(end + reach, end + next);
  return blocks;
}

double BoundedProfile::edge_cost() const { return static_cast<double>(rows_.window()) / 2 + 32; }

double BoundedProfile::cost_of(const std::vector<Block>& blocks) const {
  double cost = 0;
  for (const Block& given : blocks) {
    const Block block = given.trimmed();
    if (block.rows == 0) continue;
    const auto edges = static_cast<double>(block.batch * (block.rows + block.columns));
    cost += block.cells() + edges * edge_cost() + task_cost_;
  }
  return cost;
}

detail::Forecast BoundedProfile::forecast_whole() const {
  const PlainPairs pairs(rows_, columns_);
  return detail::forecast(job_, pairs.program(1), {pairs.operations_per_cell() * whole_cost()});
}

void BoundedProfile::seed() {
  sweep(job_, PlainPairs(rows_, columns_), seeds(), nearest_, self_join_ ? &nearest_ : nullptr);
  add_constant_pairs(rows_, columns_, whole(), reach_, nearest_);
  update_bounds(0, rows_.windows());
}

void BoundedProfile::widen(std::span<const std::int64_t> chosen) {
  std::vector<Block> blocks;
  for (const std::int64_t group : chosen) {
    std::ranges::copy(widening(group), std::back_inserter(blocks));
    groups_[group].reach = next_reach(group);
  }
  sweep(job_, PlainPairs(rows_, columns_), blocks, nearest_, nullptr);
  for (const std::int64_t group : chosen) update_bounds(group * group_rows_, group_rows_);
}

void BoundedProfile::sweep_whole() {
  sweep(job_, PlainPairs(rows_, columns_), {whole()}, nearest_, self_join_ ? &nearest_ : nullptr);
  std::ranges::fill(groups_, Group{far});
}

void BoundedProfile::update_bounds(std::int64_t first, std::int64_t count) {
  const Metric& metric = rows_.metric();
  const double unit =
      metric.raw ? 1 / metric.scale : std::sqrt(2 * static_cast<double>(rows_.window()));
  for (std::int64_t i = first; i < std::min(first + count, rows_.windows()); ++i) {
    if (nearest_.index[i] < 0) continue;
    distance_[i] = std::sqrt(metric.decode(nearest_.gap[i])) * bound_margin * unit;
  }
}

void BoundedProfile::measure() {
  if (!copies_) copies_.emplace(job_, columns_);
  settle(rows_, columns_, *copies_, whole(), reach_, nearest_);
  std::vector<std::int64_t> neighbor(nearest_.index.size(), -1);
  for (std::int64_t group = 0; group < groups(); ++group) {
    if (measured(group) || !swept(group)) continue;
    const std::int64_t row = group * group_rows_;
    std::copy_n(nearest_.index.begin() + row, std::min(group_rows_, rows_.windows() - row),
                neighbor.begin() + row);
    groups_[group].measured = true;
  }
  const Neighbors found = mp::measure(job_, rows_, columns_, std::move(neighbor));
  for (std::int64_t i = 0; i < rows_.windows(); ++i) {
    if (found.neighbor[i] >= 0) distance_[i] = found.distance[i];
  }
}

}  // namespace locum::mp
