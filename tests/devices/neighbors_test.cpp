// Several neighbours, several series, other distances and ties, against brute force.
#include <numbers>
#include <numeric>

#include "devices/profile_checks.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace neighbors {

using testing::ElementsAre;
using testing::HasSubstr;
using Shapes = std::vector<Values>;

/// A distance, and how much farther than it a neighbour may be found.
struct Bounded {
  double exact;
  double most;
};

Shapes shapes_of(const Values& series, std::int64_t window, bool raw,
                 const std::vector<bool>& constant = {}, std::size_t first = 0) {
  Shapes shapes = Windows(series, window, raw).shapes();
  for (std::size_t i = 0; i < shapes.size() && !constant.empty(); ++i) {
    if (constant[first + i]) std::ranges::fill(shapes[i], 0);
  }
  return shapes;
}

Bounded distance_between(const Values& a, const Values& b, const Comparison& how, bool f32) {
  if (a.empty() || b.empty()) return {inf, inf};
  if (how.p == 2) {
    const double squared = squared_distance(a, b);
    return {std::sqrt(squared), std::sqrt(squared + allowed_excess(squared, a, f32, how.raw))};
  }
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += std::pow(std::abs(a[k] - b[k]), how.p);
  const double exact = std::pow(sum, 1 / how.p);
  return {exact, exact * (1 + 1e-6)};
}

/// Expects that the layers hold row i's best of `all`, in order.
void expect_row(const std::vector<const Neighbors*>& layers, std::int64_t i,
                const std::vector<Bounded>& all, bool raw) {
  std::vector<Bounded> sorted = all;
  std::ranges::sort(sorted, {}, &Bounded::exact);
  sorted.resize(all.size() + layers.size(), {inf, inf});
  for (std::size_t rank = 0; rank < layers.size(); ++rank) {
    const double distance = layers[rank]->distance.at(i);
    const std::int64_t j = layers[rank]->neighbor.at(i);
    if (sorted[rank].exact == inf) {
      ASSERT_TRUE(j == -1 && distance == inf) << "row " << i << ", rank " << rank;
      continue;
    }
    ASSERT_GE(j, 0) << "row " << i << ", rank " << rank;
    ASSERT_LE(all.at(j).exact, sorted[rank].most) << "row " << i << ", rank " << rank;
    ASSERT_NEAR(distance, all[j].exact, raw ? 1e-12 * distance : 1e-9) << "row " << i;
    for (std::size_t above = 0; above < rank; ++above) {
      ASSERT_NE(layers[above]->neighbor[i], j) << "row " << i;
      ASSERT_LE(layers[above]->distance[i], distance) << "row " << i;
    }
  }
}

void expect_neighbors(const LayeredProfile& found, const Typed& a, const Typed& b,
                      const NeighborOptions& options) {
  const Comparison& how = options.comparison;
  const bool self = &a == &b;
  const Shapes rows = shapes_of(a.values, options.window, how.raw, how.constant);
  const Shapes columns =
      self ? rows : shapes_of(b.values, options.window, how.raw, how.other_constant);
  const std::int64_t exclusion = self ? options.exclusion.value_or((options.window + 3) / 4) : -1;
  ASSERT_EQ(found.layers(), options.count);
  std::vector<const Neighbors*> layers;
  for (std::size_t rank = 0; rank < found.layers(); ++rank) layers.push_back(&found.layer(rank));
  for (std::int64_t i = 0; i < std::ssize(rows) && !testing::Test::HasFailure(); ++i) {
    std::vector<Bounded> all(columns.size(), {inf, inf});
    for (std::int64_t j = 0; j < std::ssize(columns); ++j) {
      if (std::abs(i - j) > exclusion) all[j] = distance_between(rows[i], columns[j], how, a.f32);
    }
    expect_row(layers, i, all, how.raw);
    if (!options.left_right) continue;
    expect_row({&found.left}, i, {all.begin(), all.begin() + i}, how.raw);
    std::fill_n(all.begin(), i, Bounded{inf, inf});
    expect_row({&found.right}, i, all, how.raw);
  }
}

/// The mean of the first so many distances, for each number of them.
Values means_of(const Values& distances, const MultiProfileOptions& options) {
  Values ordered;
  for (const std::int64_t member : options.include) ordered.push_back(distances[member]);
  for (std::int64_t member = 0; member < std::ssize(distances); ++member) {
    if (std::ranges::count(options.include, member) == 0) ordered.push_back(distances[member]);
  }
  std::sort(ordered.begin() + std::ssize(options.include), ordered.end(),
            [&](double a, double b) { return options.discords ? a > b : a < b; });
  std::partial_sum(ordered.begin(), ordered.end(), ordered.begin());
  for (std::size_t k = 0; k < ordered.size(); ++k) ordered[k] /= static_cast<double>(k + 1);
  return ordered;
}

/// `all` has the series end to end.
void expect_multi(const LayeredProfile& found, const Typed& all, std::int64_t members,
                  const MultiProfileOptions& options) {
  const Comparison& how = options.comparison;
  const std::int64_t length = all.size() / members;
  const std::int64_t windows = length - options.window + 1;
  std::vector<Shapes> shapes;
  for (auto first = all.values.begin(); first != all.values.end(); first += length) {
    shapes.push_back(shapes_of({first, first + length}, options.window, how.raw, how.constant,
                               shapes.size() * windows));
  }
  ASSERT_EQ(found.layers(), members);
  for (std::int64_t i = 0; i < windows && !testing::Test::HasFailure(); ++i) {
    std::vector layers(members, std::vector<Bounded>(windows, {inf, inf}));
    for (std::int64_t j = 0; j < windows; ++j) {
      if (std::abs(i - j) <= options.exclusion.value_or((options.window + 3) / 4)) continue;
      Values exact;
      Values most;
      for (const Shapes& one : shapes) {
        const Bounded distance = distance_between(one[i], one[j], how, all.f32);
        exact.push_back(distance.exact);
        most.push_back(distance.most);
      }
      exact = means_of(exact, options);
      most = means_of(most, options);
      for (std::int64_t k = 0; k < members; ++k) layers[k][j] = {exact[k], most[k]};
    }
    for (std::int64_t k = 0; k < members; ++k) expect_row({&found.layer(k)}, i, layers[k], how.raw);
  }
}

Values where_finite(const Values& pattern, std::span<const double> from) {
  Values kept;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (std::isfinite(pattern[k])) kept.push_back(from[k]);
  }
  return kept;
}

class Layers : public OnDevice {
 protected:
  /// A driver takes seconds to build each program. So unless the test is long, it gets one type,
  /// and only its best variant gets every form.
  static bool all_programs() {
    return on_cpu_plugin() || std::getenv("LOCUM_TEST_LONG") != nullptr;
  }
  static bool all_forms() {
    return all_programs() || (GetParam() == "tuned" && sized(false, true, true));
  }
  static bool draw_f32() { return !has_f64() || (all_programs() && Draw::coin()); }
  static std::int64_t lengthening() { return GetParam() == "mma" ? sized(0, 128, 128) : 0; }

  static Values draw_series(std::int64_t windows, std::int64_t window) {
    const std::string_view kind = series_kinds[Draw::between(0, std::ssize(series_kinds) - 1)];
    return make_series(kind, windows + window - 1, window, Draw::between(1, 1000));
  }

  static std::vector<bool> draw_mask(std::int64_t windows) {
    const Values chances = uniform(windows + Draw::between(0, 9));
    std::vector<bool> mask;
    for (const double chance : std::span(chances).last(windows)) mask.push_back(chance < 0.2);
    return mask;
  }

  /// Series whose range no f32 can hold go to a device with f64.
  static bool needs_f64(const Values& series, const Comparison& how) {
    const auto vast = [](double x) {
      return std::isfinite(x) && x != 0 && std::abs(std::log10(std::abs(x))) > 12;
    };
    return how.raw && !has_f64() && std::ranges::any_of(series, vast);
  }

  static void check_neighbors(const Comparison& comparison) {
    NeighborOptions options{.window = Draw::one_of({3, 7, 16, 33}) + lengthening(),
                            .count = Draw::one_of({2, 3, 5, 40}),
                            .comparison = comparison};
    if (comparison.p != 2 && Draw::coin()) options.count = 1;
    const auto windows = [] {
      return Draw::near_an_edge({8, 32, 64, 128, 252}, sized(40, 140, 270));
    };
    const bool f32 = draw_f32();
    const Typed a(draw_series(windows(), options.window), f32);
    const Typed b(draw_series(windows(), options.window), f32);
    if (needs_f64(a.values, comparison) || needs_f64(b.values, comparison)) return;
    const bool masks = !comparison.raw && Draw::coin();
    if (masks) options.comparison.constant = draw_mask(a.size() - options.window + 1);
    const bool self = Draw::coin();
    if (self) {
      options.exclusion = Draw::one_of<std::int64_t>({0, 5, 63});
      options.left_right = Draw::coin();
    } else if (masks) {
      options.comparison.other_constant = draw_mask(b.size() - options.window + 1);
    }
    const LayeredProfile found = self ? nearest_neighbors(runtime(), a.view(), options)
                                      : nearest_neighbors(runtime(), a.view(), b.view(), options);
    expect_ran(found.report);
    expect_neighbors(found, a, self ? a : b, options);
  }

  static void check_multi(const Comparison& comparison) {
    const std::int64_t members = on_cpu_plugin() ? Draw::one_of({1, 2, 3, 5, 8, 11}) : 3;
    MultiProfileOptions options{
        .window = Draw::one_of({3, 7, 16}), .discords = Draw::coin(), .comparison = comparison};
    const std::int64_t windows = Draw::near_an_edge({8, 32, 64, 128}, sized(36, 70, 140));
    Values values;
    for (std::int64_t member = 0; member < members; ++member) {
      std::ranges::copy(draw_series(windows, options.window), std::back_inserter(values));
      if (Draw::between(0, 3) == 0) options.include.insert(options.include.begin(), member);
    }
    if (!comparison.raw && Draw::coin()) options.comparison.constant = draw_mask(members * windows);
    const Typed all(values, draw_f32());
    const auto vast = [](double x) { return std::isfinite(x) && std::abs(x) > 1e12; };
    // Beside such samples, the other series' distances are below the documented resolution.
    if (comparison.raw && (needs_f64(values, comparison) || std::ranges::any_of(values, vast)))
      return;
    const LayeredProfile found = multi_profile(runtime(), rows_of(all, members), options);
    expect_ran(found.report);
    expect_multi(found, all, members, options);
  }

  static ArrayView rows_of(const Typed& all, std::int64_t members) {
    return {all.view().data(), Layout(all.view().dtype(), {members, all.size() / members})};
  }

  /// Copies of one cycle of 10 samples.
  static Values cycles(std::int64_t length) {
    Values series = uniform(10);
    while (std::ssize(series) < length) series.push_back(series[series.size() - 10]);
    return series;
  }
};

LOCUM_FOR_EACH_VARIANT(Layers);

TEST_P(Layers, NeighboursMatchBruteForce) {
  LOCUM_NEEDS(all_programs() || GetParam() != "single" || variants_under_test().size() == 1);
  check_property(sized(2, 10, 30), [] { check_neighbors({}); });
}

TEST_P(Layers, RawNeighboursMatchBruteForce) {
  LOCUM_NEEDS(all_programs() && GetParam() != "mma");
  check_property(sized(2, 10, 30), [] { check_neighbors({.raw = true}); });
}

TEST_P(Layers, MinkowskiNeighboursMatchBruteForce) {
  LOCUM_NEEDS(all_forms() && has_f64() && GetParam() != "mma");
  check_property(sized(2, 6, 12), [] {
    check_neighbors({.raw = true, .p = Draw::one_of({0.5, 1.0, 2.5, 3.0})});
  });
}

TEST_P(Layers, SeveralSeriesMatchBruteForce) {
  LOCUM_NEEDS(GetParam() != "mma");
  LOCUM_NEEDS(all_programs() || GetParam() == variants_under_test().front());
  check_property(sized(1, 8, 25), [] { check_multi({}); });
}

TEST_P(Layers, SeveralRawSeriesMatchBruteForce) {
  LOCUM_NEEDS(all_programs() && GetParam() != "mma");
  check_property(sized(1, 8, 20), [] {
    check_multi({.raw = true, .p = has_f64() ? Draw::one_of({2.0, 2.0, 1.0, 1.5}) : 2});
  });
}

// Too large for brute force, and for one tile. Each window has an exact copy in each other third.
TEST_P(Layers, ManyTilesMergeToThePlantedAnswer) {
  LOCUM_NEEDS(all_forms() && sized(false, false, true));
  constexpr std::int64_t third = 1500;
  const std::int64_t window = 32 + lengthening();
  Values values;
  for (int member = 1; member <= 3; ++member) {
    const Values walk = make_series("walk", third, window, member);
    for (int copy = 0; copy < 3; ++copy) values.insert(values.end(), walk.begin(), walk.end());
  }
  const Typed all(values, !has_f64());
  const LayeredProfile two = nearest_neighbors(runtime(), all.part(0, 3 * third), {window, 2});
  const LayeredProfile joint = multi_profile(runtime(), rows_of(all, 3), {window});
  expect_ran(two.report);
  if (GetParam() != "mma") expect_ran(joint.report);
  for (std::int64_t i = 0; i <= third - window; ++i) {
    ASSERT_EQ(two.neighbor[i], i + third);
    ASSERT_EQ(two.layer(1).neighbor[i], i + 2 * third);
    ASSERT_EQ(two.layer(1).neighbor[i + 2 * third], i);
    for (std::size_t k = 0; k < 3; ++k)
      ASSERT_EQ(joint.layer(k).neighbor[i + 2 * third], i + third);
  }
}

TEST_P(Layers, AmongCopiesTheNearestInTimeWins) {
  LOCUM_NEEDS(sized(false, true, true) || all_programs());
  LOCUM_NEEDS(GetParam() != "mma");
  // The last window is no copy, and its nearest has many.
  Values values = cycles(70);
  values.back() += 0.01;
  const Typed series(values, !has_f64());
  for (const bool raw : {false, true}) {
    const ProfileOptions options{.window = 6, .raw = raw, .left_right = true};
    const Profile whole = matrix_profile(runtime(), series.view(), options);
    expect_ran(whole.report);
    for (std::int64_t i = 0; i < 65; ++i) {
      ASSERT_EQ(whole.neighbor[i], i < 10 ? i + 10 : i - 10) << i;
      if (i < 54) {
        ASSERT_EQ(whole.right.neighbor[i], i + 10) << i;
      }
    }
    const Profile beginning = matrix_profile(runtime(), series.part(0, 33), options);
    EXPECT_EQ(extend(runtime(), beginning, series.view()).neighbor, whole.neighbor);
    Profile merged;
    for (const auto& [row, column] : {std::pair{30, 30}, {0, 30}, {0, 0}}) {
      const auto slice = [&](int first) { return series.part(first, first == 0 ? 35 : 40); };
      const BlockProfile block =
          profile_block(runtime(), slice(row), slice(column), {row, column}, options);
      merge(merged, block.rows);
      merge(merged, block.columns);
    }
    EXPECT_EQ(merged.neighbor, whole.neighbor);
    const Profile joined =
        matrix_profile(runtime(), series.view(), series.part(0, 36), {.window = 6, .raw = raw});
    EXPECT_EQ(joined.neighbor[17], 17);
    EXPECT_EQ(joined.neighbor[64], 24);
  }
}

TEST_P(Layers, CopiesNeedOnlyTheSameShapeAndFillTheRanksByTime) {
  LOCUM_NEEDS(all_forms() && has_f64() && GetParam() != "mma");
  Values values(90);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] =
        std::sin(std::numbers::pi * static_cast<double>(i) / 5) + 0.1 * static_cast<double>(i);
  }
  values.resize(120, 3);
  const LayeredProfile three = nearest_neighbors(runtime(), values, {8, 3});
  const auto row = [&](std::size_t i) {
    return std::vector{three.neighbor[i], three.layer(1).neighbor[i], three.layer(2).neighbor[i]};
  };
  EXPECT_THAT(row(2), ElementsAre(12, 22, 32));
  EXPECT_THAT(row(45), ElementsAre(35, 55, 25));
  EXPECT_THAT(row(100), ElementsAre(97, 103, 96));

  // One series repeats after 10 samples, one after 7, and one never.
  Values all = cycles(90);
  for (std::size_t i = 0; i < 90; ++i) all.push_back(all[i % 7]);
  std::ranges::copy(uniform(90), std::back_inserter(all));
  const LayeredProfile joint = multi_profile(runtime(), ArrayView(all.data(), {3, 90}), {8});
  EXPECT_EQ(joint.neighbor[75], 68);
  EXPECT_EQ(joint.layer(1).neighbor[75], 5);
}

TEST_P(Layers, AQueryIsComparedOnTheSamplesThatItHas) {
  LOCUM_NEEDS(GetParam() != "mma");
  LOCUM_NEEDS(all_programs() || GetParam() == variants_under_test().front());
  check_property(sized(2, 10, 30), [] {
    const std::int64_t window = Draw::one_of({6, 9, 33});
    const bool f32 = draw_f32();
    const Typed series(draw_series(Draw::between(1, sized(40, 300, 300)), window), f32);
    Values pattern = make_series("walk", window, window, Draw::between(1, 1000));
    for (const double gap : {inf, nan, nan}) pattern[Draw::between(0, window - 1)] = gap;
    const Typed query(pattern, f32);
    Comparison how{.raw = Draw::coin()};
    if (needs_f64(series.values, how)) return;
    if (how.raw && has_f64()) how.p = Draw::one_of({2.0, 1.0, 0.5, 3.5});
    if (!how.raw && Draw::coin())
      how = {false, 2, draw_mask(series.size() - window + 1), {Draw::coin()}};
    const DistanceProfile found = distance_profile(runtime(), series.view(), query.view(), how);
    expect_ran(found.report);
    const auto shape = [&](const Values& from, std::size_t first, const std::vector<bool>& mask) {
      const Values kept = where_finite(pattern, std::span(from).subspan(first));
      return shapes_of(kept, std::ssize(kept), how.raw, mask, first).front();
    };
    ASSERT_EQ(std::ssize(found.distance), series.size() - window + 1);
    for (std::size_t i = 0; i < found.distance.size(); ++i) {
      const double exact = distance_between(shape(series.values, i, how.constant),
                                            shape(query.values, 0, how.other_constant), how, f32)
                               .exact;
      const double allowed = (has_f64() ? 1e-10 : 1e-5) * (how.raw ? exact : 6);
      ASSERT_TRUE(found.distance[i] == exact || std::abs(found.distance[i] - exact) <= allowed)
          << "window " << i << " is at " << found.distance[i] << ", not " << exact;
    }
  });
}

TEST_P(Layers, BadOptionsAreRefused) {
  LOCUM_NEEDS(on_cpu_plugin());
  const Values x = uniform(40);
  const auto refusal = [&](const NeighborOptions& options) {
    return std::string(error_of([&] { nearest_neighbors(runtime(), x, options); }).what());
  };
  EXPECT_THAT(refusal({8, 0}), HasSubstr("cannot find 0 neighbours"));
  EXPECT_THAT(refusal({8, 4097}), HasSubstr("1 to 4096"));
  EXPECT_THAT(refusal({.window = 8, .comparison = {false, 1}}), HasSubstr("must be 2 unless raw"));
  for (const double p : {0.0, -1.0, inf, nan}) {
    EXPECT_THAT(refusal({.window = 8, .comparison = {true, p}}), HasSubstr("finite and above 0"));
  }
  EXPECT_THAT(refusal({.window = 8, .comparison = {true, 1e6}}), HasSubstr("cannot span"));
  EXPECT_THAT(refusal({.window = 8, .comparison = {.constant = {true}}}), HasSubstr("needs 33"));
  const auto including = [&](const std::vector<std::int64_t>& include) {
    const ArrayView rows(x.data(), {2, 20});
    return std::string(error_of([&] {
                         multi_profile(runtime(), rows, {.window = 8, .include = include});
                       }).what());
  };
  EXPECT_THAT(including({2}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(including({1, 1}), HasSubstr("twice"));
}

}  // namespace neighbors
}  // namespace locum::test
