// Picks the best rows of a long list, where each pick rules out some others.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <queue>
#include <set>
#include <span>
#include <vector>

namespace locum::analysis {

/// The windows of one series that have been picked. `near` says whether another overlaps them.
class TakenWindows {
 public:
  explicit TakenWindows(std::int64_t window) : window_(window) {}

  void add(std::int64_t index) { indices_.insert(index); }
  bool near(std::int64_t index) const {
    const auto next = indices_.upper_bound(index - window_);
    return next != indices_.end() && *next - index < window_;
  }

 private:
  std::int64_t window_;
  std::set<std::int64_t> indices_;
};

/// The least `sign * value`, NaN aside. Several minima at once let the loop use vectors.
inline double least_of(std::span<const double> values, double sign) {
  std::array<double, 8> least{};
  least.fill(std::numeric_limits<double>::infinity());
  for (; values.size() >= least.size(); values = values.subspan(least.size())) {
    for (std::size_t k = 0; k < least.size(); ++k) least[k] = std::min(least[k], sign * values[k]);
  }
  for (const double value : values) least[0] = std::min(least[0], sign * value);
  return std::ranges::min(least);
}

/// Gives `take` up to `count` rows by rising `sign * values[row]`, and then by index. A row is
/// skipped unless it is `eligible` at its turn. Once ineligible, a row must stay so.
///
/// Only the best row of each group waits in the queue, so ten million rows cost one pass. Until
/// a group first comes up, its first row stands in for that, with the group's least value.
template <class Eligible, class Take>
void take_best_rows(std::span<const double> values, double sign, std::int64_t count,
                    const Eligible& eligible, const Take& take) {
  constexpr std::int64_t group = 256;
  using Entry = std::pair<double, std::int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto enqueue_best = [&](std::int64_t first) {
    Entry best{std::numeric_limits<double>::infinity(), -1};
    for (std::int64_t row = first; row < std::min<std::int64_t>(first + group, std::ssize(values));
         ++row) {
      if (sign * values[row] < best.first && eligible(row)) best = {sign * values[row], row};
    }
    if (best.second >= 0) queue.push(best);
  };
  for (std::int64_t first = 0; count > 0 && first < std::ssize(values); first += group) {
    const double least =
        least_of(values.subspan(first, std::min(group, std::ssize(values) - first)), sign);
    if (least < std::numeric_limits<double>::infinity()) queue.emplace(least, first);
  }
  while (count > 0 && !queue.empty()) {
    const auto [key, row] = queue.top();
    queue.pop();
    if (sign * values[row] == key && eligible(row)) {
      take(row);
      --count;
    }
    enqueue_best(row - row % group);
  }
}

}  // namespace locum::analysis
