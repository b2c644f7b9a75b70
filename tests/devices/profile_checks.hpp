// Compares profiles with brute force.
#pragma once

#include "devices/on_device.hpp"
#include "io/input.hpp"
#include "support/series.hpp"

namespace locum::test {

using Values = std::vector<double>;

inline Values read_published(const std::string& name,
                             const std::optional<std::string>& column = {}) {
  const cli::Series series = cli::read_series(published(name).string(), column);
  return {series.values.values<double>().begin(), series.values.values<double>().end()};
}

/// Values as a device gets them, with guards on either side: NaN there would show in any window
/// that strayed.
class Typed {
 public:
  Typed(Values given, bool narrow) : values(std::move(given)), f32(narrow) {
    if (f32) {
      for (double& value : values) value = static_cast<float>(value);
    }
    wide_.assign(values.size() + 2, nan);
    std::ranges::copy(values, wide_.begin() + 1);
    narrow_.assign(wide_.begin(), wide_.end());
  }

  std::int64_t size() const { return std::ssize(values); }
  ArrayView view() const { return part(0, size()); }
  ArrayView part(std::int64_t first, std::int64_t count) const {
    return (f32 ? ArrayView(narrow_) : ArrayView(wide_)).slice(0, first + 1, count);
  }

  Values values;
  bool f32;

 private:
  Values wide_;
  std::vector<float> narrow_;
};

/// Expects each row's neighbour to be the nearest with j - i < `below` or j - i > `above`.
inline void expect_nearest(const Neighbors& found, const Profile& profile, const Typed& a,
                           const Typed& b, std::int64_t below, std::int64_t above) {
  const auto rows = Windows(a.values, profile.window, profile.raw).shapes();
  const auto columns = Windows(b.values, profile.window, profile.raw).shapes();
  ASSERT_EQ(found.distance.size(), rows.size());
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
    const double best =
        std::min(least_squared_distance(rows[i], columns, 0, i + below),
                 least_squared_distance(rows[i], columns, i + above + 1, std::ssize(columns)));
    const std::int64_t j = found.neighbor[i];
    if (best == inf) {
      ASSERT_TRUE(j == -1 && found.distance[i] == inf) << "row " << i;
      continue;
    }
    ASSERT_TRUE(j >= 0 && j < std::ssize(columns) && (j - i < below || j - i > above))
        << "row " << i;
    const double squared = squared_distance(rows[i], columns[j]);
    ASSERT_LE(squared, best + allowed_excess(best, rows[i], a.f32, profile.raw)) << "row " << i;
    const double distance = std::sqrt(squared);
    ASSERT_NEAR(found.distance[i], distance, profile.raw ? 1e-13 * distance : 1e-10) << "row " << i;
  }
}

inline void expect_self_join(const Profile& profile, const Typed& series,
                             const ProfileOptions& options) {
  constexpr std::int64_t far = std::int64_t{1} << 40;
  const std::int64_t exclusion = options.exclusion.value_or((options.window + 3) / 4);
  ASSERT_TRUE(profile.window == options.window && profile.raw == options.raw);
  ASSERT_TRUE(profile.self_join && profile.exclusion == exclusion && profile.first == 0);
  expect_nearest(profile, profile, series, series, -exclusion, exclusion);
  for (std::int64_t i = 0; i < std::ssize(profile.distance); ++i) {
    const auto first = series.values.begin() + i;
    const bool equal = std::count(first, first + options.window, *first) == options.window;
    ASSERT_EQ(profile.constant.at(i), equal && std::isfinite(*first)) << "row " << i;
  }
  if (!options.left_right) return;
  expect_nearest(profile.left, profile, series, series, -exclusion, far);
  expect_nearest(profile.right, profile, series, series, -far, exclusion);
}

inline void expect_join(const Profile& profile, const Typed& a, const Typed& b,
                        const ProfileOptions& options) {
  ASSERT_TRUE(profile.window == options.window && profile.raw == options.raw && !profile.self_join);
  expect_nearest(profile, profile, a, b, 0, -1);
}

}  // namespace locum::test
