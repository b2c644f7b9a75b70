// Series whose discords stand out, and checks of a search for them.
#pragma once

#include <algorithm>

#include "locum/findings.hpp"
#include "support/harness.hpp"
#include "support/series.hpp"

namespace locum::test {

inline constexpr std::int64_t beat_period = 50;

/// One pattern again and again, with a little noise.
inline std::vector<double> make_beats(std::int64_t count, std::uint64_t seed) {
  const std::vector<double> pattern = make_series("noise", beat_period, 3, 100);
  std::vector<double> values = make_series("noise", count, 3, seed);
  for (std::int64_t i = 0; i < count; ++i) values[i] = pattern[i % beat_period] + values[i] / 100;
  return values;
}

/// Adds a burst, which is the same every time.
inline void disturb(std::vector<double>& values, std::int64_t first, std::int64_t count) {
  const std::vector<double> burst = make_series("noise", count, 3, 200);
  for (std::int64_t i = 0; i < count; ++i)
    values.at(first + i) += burst[i] + (burst[i] < 0 ? -1 : 1);
}

/// Listens to a call's progress, which is the share of the whole profile's work that it has done.
struct ProgressLog {
  explicit ProgressLog(Control& control) {
    control.progress = [this](double share) { told.push_back(share); };
  }
  bool spared_the_whole() const {
    return std::ranges::none_of(told, [](double share) { return share > 0.5 && share < 1; });
  }

  mutable std::vector<double> told;
};

/// Expects each discord to be the farthest row of `whole` that is left, but for a tie, and to have
/// the distance that brute force gives it.
inline void expect_discords(const Discords& found, std::int64_t count, const Profile& whole,
                            const std::vector<double>& rows, const std::vector<double>& columns,
                            bool f32) {
  EXPECT_EQ(found.without_neighbor, std::ranges::count(whole.neighbor, -1));
  ASSERT_EQ(std::ssize(found.discords), count);
  const Windows ours(rows, whole.window, whole.raw);
  const auto theirs = Windows(columns, whole.window, whole.raw).shapes();
  const std::int64_t zone = whole.self_join ? whole.exclusion : -1;
  std::vector<double> left = whole.distance;
  std::ranges::replace(left, inf, -1.0);
  for (const auto [index, neighbor, distance] : found.discords) {
    const std::vector<double> shape = ours.shape(index);
    const double best =
        std::min(least_squared_distance(shape, theirs, 0, index - zone),
                 least_squared_distance(shape, theirs, index + zone + 1, std::ssize(theirs)));
    const double allowed = allowed_excess(best, shape, f32, whole.raw);
    EXPECT_GT(std::abs(index - neighbor), zone);
    EXPECT_NEAR(distance, std::sqrt(squared_distance(shape, theirs.at(neighbor))),
                1e-10 * (1 + distance));
    EXPECT_LE(distance * distance, best + allowed) << index;
    EXPECT_GE(left.at(index), 0) << index << " overlaps an earlier discord";
    EXPECT_LE(std::pow(std::ranges::max(left), 2), best + 2 * allowed) << index;
    std::fill(left.begin() + std::max<std::int64_t>(0, index - whole.window + 1),
              left.begin() + std::min<std::int64_t>(std::ssize(left), index + whole.window), -1);
  }
}

}  // namespace locum::test
