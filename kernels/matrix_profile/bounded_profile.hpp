// A profile that is known only by a bound on each row, which can be tightened where it matters.
#pragma once

#include <optional>

#include "internal/forecast.hpp"
#include "matrix_profile/phases.hpp"

namespace locum::mp {

/// A row's nearest window among some columns bounds its distance. Rows meet further columns in
/// groups, outwards from their own place, because windows near in time are the likeliest to match.
///
/// Costs are in cells of a large sweep, and include the dot products along a block's edges.
class BoundedProfile {
 public:
  /// The series are prepared, and are the same if `options` is of a self-join.
  BoundedProfile(Job& job, const Series& rows, const Series& columns, const Profile& options);

  /// For each row: exact if its group is measured, or else no less than that. NaN if the row has no
  /// neighbour, which is known from the start.
  std::span<const double> distances() const { return distance_; }
  /// Of a row whose group is measured.
  std::int64_t neighbor(std::int64_t row) const { return nearest_.index[row]; }

  std::int64_t groups() const { return std::ssize(groups_); }
  std::int64_t group_of(std::int64_t row) const { return row / group_rows_; }
  /// Whether the group has met every column.
  bool swept(std::int64_t group) const;
  bool measured(std::int64_t group) const { return groups_[group].measured; }

  /// Of a plain sweep of every cell.
  detail::Forecast forecast_whole() const;
  double whole_cost() const { return cost_of({whole()}); }
  double seed_cost() const { return cost_of(seeds()); }
  /// What a group pays to meet every column.
  double group_cost() const { return cost_of({{0, group_rows_, 0, columns_.windows(), -far}}); }
  double widening_cost(std::int64_t group) const { return cost_of(widening(group)); }
  double task_cost() const { return task_cost_; }
  /// What a task costs, however small it is. A group widens by no less than that pays for.
  void set_task_cost(double cost) { task_cost_ = cost; }

  /// Gives every row a first bound. It must come before `widen`.
  void seed();
  /// Has each of these groups meet several times as many columns as it has, in one stage.
  void widen(std::span<const std::int64_t> chosen);
  void sweep_whole();
  /// Measures the groups that are swept.
  void measure();

 private:
  static constexpr std::int64_t far = Reach::far;

  struct Group {
    std::int64_t reach = 0;  ///< How many columns it has met on each side of its `middle`.
    bool measured = false;
  };

  Block whole() const;
  std::vector<Block> seeds() const;
  std::pair<std::int64_t, std::int64_t> middle(std::int64_t group) const;
  std::int64_t next_reach(std::int64_t group) const;
  std::vector<Block> widening(std::int64_t group) const;
  double edge_cost() const;
  double cost_of(const std::vector<Block>& blocks) const;
  void mark_rows_without_neighbor();
  void update_bounds(std::int64_t first, std::int64_t count);

  Job& job_;
  const Series& rows_;
  const Series& columns_;
  bool self_join_;
  Reach reach_;
  std::int64_t group_rows_;
  std::int64_t seed_side_;
  double task_cost_ = 0;
  std::vector<Group> groups_;
  Nearest nearest_;
  std::vector<double> distance_;
  std::optional<Copies> copies_;
};

}  // namespace locum::mp
