// The screen, on series built to lie at the edges of its bounds. A device without f64 screens every
// f64 profile, and the CPU only long ones.
#include <random>

#include "devices/profile_checks.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace {

using testing::Contains;
using testing::Not;

/// A smooth beat of varying height and period, as of a pulse, with a little noise.
Values beats(std::int64_t count, double period, double noise, std::uint64_t seed = 1) {
  std::mt19937_64 generator(seed);
  std::normal_distribution<double> normal;
  Values values(static_cast<std::size_t>(count));
  double phase = 0;
  double wander = 0;
  for (double& value : values) {
    wander += (normal(generator) - wander / 4) / 16;
    phase += 6.2832 / period * (1 + wander / 4);
    value = std::sin(phase) + (0.5 + wander) * std::sin(2 * phase) + noise * normal(generator);
  }
  return values;
}

constexpr std::string_view edges[] = {"near ties",   "ties on an offset", "spikes",    "flat cores",
                                      "quiet cores", "offsets",           "opposites", "gaps"};

void add_levels(std::string_view edge, std::int64_t window, Values& values) {
  const std::int64_t count = std::ssize(values);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t step = i / (4 * window) % 3;
    const std::int64_t from_the_middle = std::abs(i - count / 2);
    if (edge == "offsets") values[i] += 1e12 + 3e3 * static_cast<double>(step);
    if (edge == "ties on an offset") values[i] += i < count / 3 ? 1e4 : 0;
    if (edge == "opposites") values[i] = static_cast<double>(from_the_middle) + values[i] / 4;
  }
}

Values at_an_edge(std::string_view edge, std::int64_t count, std::int64_t window,
                  std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::normal_distribution<double> normal;
  const auto near = [&](std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(generator() % static_cast<std::uint64_t>(high - low));
  };
  Values values = beats(count, 0.7 * static_cast<double>(window) + 2, 0.01, seed);
  const std::int64_t period = near(window + 1, 2 * window);
  for (std::int64_t i = period; edge.find("ties") != std::string_view::npos && i < count; ++i) {
    // Copies whose distances from the first differ by just over the tolerance.
    values[i] = values[i % period] + (i < 2 * period ? 0.1 : 0) * normal(generator);
    if (i >= 2 * period) values[i] = values[period + i % period] + 3e-6 * normal(generator);
  }
  for (std::int64_t i = near(0, window); i + window < count; i += near(window, 3 * window)) {
    const auto part = std::span(values).subspan(i, near(3 * window / 4, window));
    const double level = part.front();
    const double power = std::pow(10.0, static_cast<double>(near(1, 9)));
    if (edge == "spikes") part.front() += power * normal(generator);
    if (edge == "gaps") part.front() = nan;
    for (double& value : part) {
      if (edge == "flat cores") value = level;
      if (edge == "quiet cores") value = level + (value - level) / power;
    }
  }
  add_levels(edge, window, values);
  return values;
}

Strings stages_of(const Report& report) {
  Strings stages;
  for (const Report::Stage& stage : report.stages)
    stages.push_back(stage.name + ' ' + stage.device);
  return stages;
}

class Screen : public OnDevice {
 protected:
  /// Mesa limits a work-item's loops, and so has no `single` screen.
  static bool always_screens() {
    const bool mesa = std::getenv("RUSTICL_ENABLE") != nullptr;
    return !has_f64() && !(mesa && GetParam() == "single");
  }
  static void expect_screened(const Report& report) {
    expect_ran(report);
    EXPECT_THAT(stages_of(report), Contains("screen " + report.device));
  }
  static void expect_only_screened(const Report& report) {
    expect_screened(report);
    EXPECT_THAT(stages_of(report), Not(Contains("sweep cpu:0")));
  }

  /// Expects some rows' layers to be their nearest windows with j - i below or above the limits.
  static void expect_some_rows(const std::vector<const Neighbors*>& layers, const Values& a,
                               const Values& b, std::int64_t below, std::int64_t above) {
    const Windows rows(a, long_window);
    const auto columns = Windows(b, long_window).shapes();
    for (std::int64_t i = rows.count() - 1; i >= 0; i -= 1 + rows.count() / 12) {
      const auto row = rows.shape(i);
      Values all;
      for (std::int64_t j = 0; j < std::ssize(columns); ++j) {
        all.push_back(j - i < below || j - i > above ? squared_distance(row, columns[j]) : inf);
      }
      std::partial_sort(all.data(), all.data() + layers.size(), all.data() + all.size());
      for (std::size_t rank = 0; rank < layers.size(); ++rank) {
        const double found = std::pow(layers[rank]->distance[i], 2);
        if (all[rank] == inf && found == inf) continue;
        ASSERT_NEAR(found, all[rank], allowed_excess(all[rank], row, false, false)) << "row " << i;
      }
    }
  }

  static constexpr std::int64_t long_window = 64;
  static constexpr std::int64_t zone = long_window / 4;
  static constexpr std::int64_t long_series = 24'000;
};

LOCUM_FOR_EACH_VARIANT(Screen);

TEST_P(Screen, SeriesAtTheEdgesOfItsBoundsMatchBruteForce) {
  LOCUM_NEEDS(always_screens());
  std::uint64_t seed = 0;
  for (const std::string_view edge : edges) {
    for (int round = 0; round < sized(1, 1, 6); ++round) {
      const std::int64_t window = std::array{32, 19, 64, 5, 100, 37}.at(sized(1, 0, round));
      SCOPED_TRACE(testing::Message() << edge << ", window " << window);
      const Typed series(at_an_edge(edge, sized(110, 700, 1400), window, ++seed), false);
      const ProfileOptions options{.window = window, .left_right = seed % 3 == 0};
      const Profile profile = matrix_profile(runtime(), series.view(), options);
      expect_only_screened(profile.report);
      expect_self_join(profile, series, options);
    }
  }
}

TEST_P(Screen, JoinsOfEveryKindAndShapeMatchBruteForce) {
  LOCUM_NEEDS(always_screens());
  check_property(sized(2, 6, 60), [] {
    const std::int64_t window = Draw::one_of({3, 4, 9, 16, 33, 70, sized(20, 40, 300)});
    const auto series = [&](std::int64_t most) {
      const std::string_view kind = series_kinds[Draw::between(0, std::ssize(series_kinds) - 1)];
      const std::int64_t count = Draw::near_an_edge({8, 32, 64, 256, 2048}, most) + window - 1;
      return Typed(make_series(kind, count, window, Draw::between(1, 1000)), false);
    };
    const Typed a = series(sized(40, 100, 200));
    const Typed b = series(sized(300, 1100, 4200));
    const Profile profile = matrix_profile(runtime(), a.view(), b.view(), {.window = window});
    expect_screened(profile.report);
    expect_join(profile, a, b, {.window = window});
  });
}

TEST_P(Screen, WindowsThatFloatsCannotHoldAreSweptOnTheCpu) {
  LOCUM_NEEDS(always_screens());
  Values values = beats(sized(200, 600, 600), 20, 0.01);
  values[40] = 1e300;
  for (double& value : std::span(values).last(30)) value = 5 + value * 1e-11;
  const Typed series(values, false);
  const Profile profile = matrix_profile(runtime(), series.view(), {.window = 12});
  expect_screened(profile.report);
  EXPECT_THAT(stages_of(profile.report), Contains("sweep cpu:0"));
  expect_self_join(profile, series, {.window = 12});
}

TEST_P(Screen, IntegersAndSeveralNeighboursNeedNoDoubles) {
  LOCUM_NEEDS(always_screens());
  Values values = beats(sized(150, 700, 3000), 50, 0.02);
  std::vector<std::int64_t> counts;
  for (double& value : values)
    counts.push_back((1LL << 60) + std::llround(value = std::round(900 * value)));
  const LayeredProfile found = nearest_neighbors(runtime(), counts, {long_window, 3});
  expect_only_screened(found.report);
  expect_some_rows({&found.layer(0), &found.layer(1), &found.layer(2)}, values, values, -zone,
                   zone);
}

TEST_P(Screen, ALongSmoothSeriesIsScreenedInEveryForm) {
  LOCUM_NEEDS(sized(false, false, true) && (on_cpu_plugin() || !has_f64()));
  constexpr std::int64_t far = 1 << 30;
  const Values a = beats(long_series, 150, 0.003);
  const Values b = beats(3 * long_series / 4, 150, 0.003, 2);
  const Profile sides = matrix_profile(runtime(), a, {.window = long_window, .left_right = true});
  expect_screened(sides.report);
  expect_some_rows({&sides.left}, a, a, -zone, far);
  expect_some_rows({&sides.right}, a, a, -far, zone);

  const Profile join = matrix_profile(runtime(), a, b, {.window = long_window});
  expect_screened(join.report);
  expect_some_rows({&join}, a, b, 0, -1);

  const LayeredProfile top = nearest_neighbors(runtime(), a, {long_window, 3});
  expect_screened(top.report);
  expect_some_rows({&top.layer(0), &top.layer(1), &top.layer(2)}, a, a, -zone, zone);

  const Profile begun =
      matrix_profile(runtime(), std::span(a).first(6000), {.window = long_window});
  const Profile whole = extend(runtime(), begun, a);
  expect_screened(whole.report);
  EXPECT_THAT(whole.distance, testing::Pointwise(testing::DoubleNear(1e-5), top.distance));
  EXPECT_THAT(sides.distance, testing::Pointwise(testing::DoubleNear(1e-5), top.distance));
}

// It gains less than recordings do, so it is the first to show a sample that is too gloomy.
TEST_P(Screen, TheCpuScreensALongWalk) {
  LOCUM_NEEDS(sized(false, false, true) && on_cpu_plugin());
  const Values walk = make_series("walk", 1 << 17, 256);
  expect_screened(matrix_profile(runtime(), walk, {.window = 256}).report);
}

TEST_P(Screen, MatrixUnitsScreenAWalkAndSweepNoise) {
  LOCUM_NEEDS(sized(false, false, true) && has_f64() && GetParam() == "mma");
  for (const std::string_view kind : {"walk", "gaps", "noise", "sine", "spiky"}) {
    SCOPED_TRACE(kind);
    const Values a = make_series(kind, 1 << 19, long_window);
    const Profile profile = matrix_profile(runtime(), a, {.window = long_window});
    // With so short a window, a sweep runs `tuned`'s program.
    Strings ran{profile.report.device + " tuned ok"};
    if (kind == "walk" || kind == "gaps") ran.push_back(profile.report.device + " mma ok");
    if (kind != "sine" && kind != "spiky") {
      EXPECT_EQ(story(profile.report), ran);
    }
    expect_some_rows({&profile}, a, a, -zone, zone);
  }
}

TEST_P(Screen, ColumnsThatNothingCouldRuleOutAreSwept) {
  LOCUM_NEEDS(sized(false, false, true) && on_cpu_plugin());
  const Values rows = beats(long_series, 150, 0.003);
  Values copies(rows.size());
  Values held(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    copies[i] = rows[i % 150];
    held[i] = rows[i - i % (long_window - 1)];
  }
  for (const Values& columns : {copies, held}) {
    const Report report = matrix_profile(runtime(), rows, columns, {.window = long_window}).report;
    EXPECT_THAT(stages_of(report), Not(Contains("screen cpu:0")));
  }
}

TEST_P(Screen, OnlyTheRoughPartOfASeriesIsSwept) {
  LOCUM_NEEDS(sized(false, false, true) && on_cpu_plugin());
  const Values noise = make_series("noise", long_series, long_window);
  const Report plain = matrix_profile(runtime(), noise, {.window = long_window}).report;
  EXPECT_THAT(stages_of(plain), Not(Contains("screen cpu:0")));

  Values mixed = beats(long_series, 150, 0.003);
  std::copy_n(noise.begin(), long_series / 9, mixed.begin());
  Values told;
  const Control control{.progress = [&](double share) { told.push_back(share); }};
  const Profile profile =
      matrix_profile(runtime(), mixed, {.window = long_window, .control = control});
  expect_screened(profile.report);
  EXPECT_EQ(std::ranges::count(stages_of(profile.report), "sweep cpu:0"), 2);
  EXPECT_TRUE(std::ranges::any_of(told, [](double share) { return share > 0.4 && share < 1; }));

  // Several series in one call are always swept.
  const auto swept = matrix_profiles(runtime(), ArrayView(mixed.data(), {2, long_series}, {0, 1}),
                                     {.window = long_window});
  EXPECT_THAT(stages_of(swept[0].report), Not(Contains("screen cpu:0")));
  EXPECT_THAT(profile.distance, testing::Pointwise(testing::DoubleNear(1e-5), swept[0].distance));
}

}  // namespace
}  // namespace locum::test
