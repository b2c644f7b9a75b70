// The forms of the matrix profile beyond the plain one, and search.
#include <numeric>

#include "devices/profile_checks.hpp"
#include "support/beats.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Field;

class TimeSeries : public OnDevice {
 protected:
  static bool any_precision() { return !has_f64() || Draw::coin(); }

  static Typed any_series(std::int64_t length, std::int64_t window, bool f32, bool raw) {
    std::string_view kind = series_kinds[Draw::between(0, std::ssize(series_kinds) - 1)];
    if (kind == "scales" && raw && f32) kind = "levels";  // That would be swept in f64.
    Values values = make_series(kind, length, window, Draw::between(1, 1000));
    // So would a join of a spiky series with one that fades from a lower start.
    for (double& value : values) value *= kind == "decay" || kind == "bursts" ? 0x1p30 : 1;
    return {values, f32};
  }

  static ProfileOptions any_options(bool self_join) {
    ProfileOptions options{.window = Draw::one_of({3, 5, 8, 21}), .raw = Draw::coin()};
    if (!self_join) return options;
    options.left_right = Draw::coin();
    if (Draw::coin()) options.exclusion = Draw::one_of({0, 1, 40});
    return options;
  }

  static void check(const Typed& series, const ProfileOptions& options) {
    const Profile profile = matrix_profile(runtime(), series.view(), options);
    expect_ran(profile.report);
    expect_self_join(profile, series, options);
  }

  static void check_search(const Typed& series, const Typed& query, bool raw) {
    const Search found = search(runtime(), series.view(), query.view(), {.top = 4, .raw = raw});
    expect_ran(found.report);
    const std::int64_t window = query.size();
    const Windows windows(series.values, window, raw);
    const auto pattern = Windows(query.values, window, raw).shape(0);
    const auto expect_distance = [&](std::int64_t i, double distance, double tolerance) {
      const double expected = std::sqrt(squared_distance(windows.shape(i), pattern));
      if (expected == inf) return distance == inf;
      return std::abs(distance - expected) <= tolerance * (raw ? expected : std::sqrt(window));
    };
    ASSERT_EQ(std::ssize(found.distance), windows.count());
    for (std::int64_t i = 0; i < windows.count(); ++i) {
      ASSERT_TRUE(expect_distance(i, found.distance[i], has_f64() ? 1e-11 : 1e-5))
          << "window " << i;
    }
    Values open = found.distance;
    for (const Match& match : found.matches) {
      EXPECT_TRUE(expect_distance(match.index, match.distance, 1e-11)) << "match " << match.index;
      const double best = *std::ranges::min_element(open);
      EXPECT_LE(open[match.index], best + 1e-5 * (series.f32 ? best + !raw : 0));
      std::fill(open.begin() + std::max<std::int64_t>(0, match.index - window + 1),
                open.begin() + std::min(windows.count(), match.index + window), inf);
    }
    EXPECT_TRUE(found.matches.size() == 4 || *std::ranges::min_element(open) == inf);
  }
};

LOCUM_FOR_EACH_VARIANT(TimeSeries);

// Only the longest series repays a search, which sweeps staggered triangles and thin rectangles.
TEST_P(TimeSeries, DiscordsMatchTheWholeProfile) {
  Values values = make_beats(sized(150, 1000, 30'000), 1);
  disturb(values, std::ssize(values) / 3, 5);
  values[10] = nan;
  Runtime cpu({.backend = "cpu"});
  for (const bool raw : {false, true}) {
    const Typed series(values, !has_f64());
    const ProfileOptions options{.window = 21, .raw = raw};
    const Discords found = find_discords(runtime(), series.view(), 1, options);
    expect_ran(found.report);
    expect_discords(found, 1, matrix_profile(cpu, series.view(), options), series.values,
                    series.values, series.f32);
  }
}

TEST_P(TimeSeries, LeftRightAndRawMatchBruteForce) {
  check_property(sized(5, 20, 70), [] {
    const bool self_join = Draw::between(0, 3) > 0;
    ProfileOptions options = any_options(self_join);
    if (!options.left_right) options.raw = true;
    const bool f32 = any_precision();
    const auto series = [&] {
      const std::int64_t rows =
          Draw::near_an_edge({8, 16, 64, 40, 120, 128, 252, 896}, sized(130, 400, 1400));
      return any_series(rows + options.window - 1, options.window, f32, options.raw);
    };
    const Typed a = series();
    if (self_join) return check(a, options);
    const Typed b = series();
    const Profile profile = matrix_profile(runtime(), a.view(), b.view(), options);
    expect_ran(profile.report);
    expect_join(profile, a, b, options);
  });
}

TEST_P(TimeSeries, RawStaysExactAtAnyLevelAndScale) {
  const Values noise = uniform(sized(70, 300, 300));
  const auto changed = [&](double scale, double offset, double spike) {
    Values series = noise;
    for (double& value : series) value = value * scale + offset;
    series[30] += spike;
    return series;
  };
  for (const Values& series :
       {changed(1, 1e5, 0), changed(1, 0, 1e15), changed(1e-30, 0, 0), changed(6e38, -3e38, 0)}) {
    check({series, true}, {.window = 8, .raw = true});
  }
  if (!has_f64()) return;
  check({changed(1e-9, 0, 3e38), true}, {.window = 8, .raw = true});  // Too wide a range for f32.
  check({changed(1, 1e12, 1e140), false}, {.window = 8, .raw = true});

  const Profile plain = matrix_profile(runtime(), noise, {.window = 8, .raw = true});
  for (const double scale : {0x1p-1000, 0x1p1000}) {
    const Profile scaled =
        matrix_profile(runtime(), changed(scale, 0, 0), {.window = 8, .raw = true});
    EXPECT_EQ(scaled.neighbor, plain.neighbor);
    EXPECT_NEAR(scaled.distance[5] / scale, plain.distance[5], 1e-14);
  }
  const std::int64_t base = std::int64_t{1} << 60;
  const std::vector<std::int64_t> low{base, base + 1, base + 2};
  const std::vector<std::int64_t> high{base + 9, base + 2, base + 3, base + 3};
  EXPECT_THAT(matrix_profile(runtime(), low, high, {.window = 3, .raw = true}).distance,
              ElementsAre(3));
}

TEST_P(TimeSeries, RawStaysExactOnLongDiagonals) {
  LOCUM_NEEDS(sized(false, true, true) && GetParam() != "single");
  for (const std::string_view kind : {"sine", "levels", "walk"}) {
    for (const bool f32 : {true, !has_f64()}) {
      const Typed many(make_series(kind, sized(0, 6'000, 40'000), 12), f32);
      const Typed few(Values(many.values.end() - 80, many.values.end()), f32);
      const ProfileOptions options{.window = 12, .raw = true};
      expect_join(matrix_profile(runtime(), few.view(), many.view(), options), few, many, options);
    }
  }
}

TEST_P(TimeSeries, DecayingBurstsAreRightInEveryForm) {
  LOCUM_NEEDS(sized(false, true, true));
  const ProfileOptions both{.window = 16, .left_right = true};
  const ProfileOptions plain{.window = 16};
  const Typed a(make_series("bursts", 210, 16), !has_f64());
  const Typed b(make_series("bursts", 150, 16, 2), a.f32);
  const auto part = [](const Typed& all, std::int64_t first, std::int64_t length) {
    return Typed(Values(all.values.begin() + first, all.values.begin() + first + length), all.f32);
  };
  const auto rows = [](const Typed& all, std::int64_t count) {
    return ArrayView(all.view().data(), Layout(all.view().dtype(), {count, all.size() / count}));
  };
  check(a, plain);
  const Profile earlier = matrix_profile(runtime(), a.part(0, 130), both);
  expect_self_join(extend(runtime(), earlier, a.view()), a, both);
  expect_self_join(matrix_profiles(runtime(), rows(a, 3), both)[2], part(a, 140, 70), both);
  expect_join(matrix_profiles(runtime(), rows(a, 3), rows(b, 2), plain)[1], part(a, 0, 70),
              part(b, 75, 75), plain);
  Profile merged;
  for (const auto& [row, column] : {std::pair{0, 0}, {0, 70}, {70, 70}}) {
    const auto slice = [&](int first) { return a.part(first, first == 0 ? 85 : 140); };
    const BlockProfile block =
        profile_block(runtime(), slice(row), slice(column), {row, column}, both);
    merge(merged, block.rows);
    merge(merged, block.columns);
  }
  expect_self_join(merged, a, both);
}

TEST_P(TimeSeries, PublishedLeftAndRightNeighboursAndChains) {
  LOCUM_NEEDS(std::filesystem::exists(published("")));
  const Typed series(read_published("khiva/lr_series_128.txt"), !has_f64());
  const Profile profile =
      matrix_profile(runtime(), series.view(), {.window = 12, .exclusion = 2, .left_right = true});
  expect_ran(profile.report);
  const auto as_values = [](const Neighbors& side) {
    return Values(side.neighbor.begin(), side.neighbor.end());
  };
  EXPECT_EQ(as_values(profile.left), read_published("khiva/lr_left_index_m12.txt"));
  EXPECT_EQ(as_values(profile.right), read_published("khiva/lr_right_index_m12.txt"));
  EXPECT_THAT(chains(profile), testing::Contains(ElementsAre(18, 28, 76, 111)));
}

TEST_P(TimeSeries, AppendingGivesTheResultOfAFullRun) {
  check_property(sized(2, 6, 30), [] {
    const ProfileOptions options = any_options(true);
    const Typed series =
        any_series(sized(70, 300, 700), options.window, any_precision(), options.raw);
    std::int64_t length = Draw::between(options.window, series.size());
    Profile profile = matrix_profile(runtime(), series.part(0, length), options);
    for (const std::int64_t more : {Draw::between(0, 2), series.size()}) {
      length = std::min(series.size(), length + more);
      profile = extend(runtime(), profile, series.part(0, length));
      expect_ran(profile.report);
    }
    expect_self_join(profile, series, options);
  });
}

TEST_P(TimeSeries, ManySeriesInOneCall) {
  check_property(sized(3, 8, 30), [] {
    const bool self_join = Draw::coin();
    const ProfileOptions options = any_options(self_join);
    const bool f32 = any_precision();
    const auto table = [&](std::int64_t count) {
      const std::int64_t length = options.window + Draw::between(0, sized(30, 90, 200));
      return any_series(count * length, options.window, f32, options.raw);
    };
    const auto as_rows = [](const Typed& all, std::int64_t count) {
      return ArrayView(all.view().data(), Layout(all.view().dtype(), {count, all.size() / count}));
    };
    const auto row = [](const Typed& all, std::int64_t count, std::int64_t k) {
      const auto first = all.values.begin() + k * all.size() / count;
      return Typed(Values(first, first + all.size() / count), all.f32);
    };
    const std::int64_t count = Draw::between(1, 5);
    const std::int64_t others = self_join ? 1 : Draw::between(1, 3);
    const Typed a = table(count);
    const Typed b = table(others);
    const auto profiles =
        self_join ? matrix_profiles(runtime(), as_rows(a, count), options)
                  : matrix_profiles(runtime(), as_rows(a, count), as_rows(b, others), options);
    ASSERT_EQ(std::ssize(profiles), count * others);
    for (std::int64_t k = 0; k < count * others; ++k) {
      expect_ran(profiles[k].report);
      if (self_join) expect_self_join(profiles[k], row(a, count, k), options);
      if (!self_join)
        expect_join(profiles[k], row(a, count, k / others), row(b, others, k % others), options);
    }
  });
}

TEST_P(TimeSeries, BlocksMergeToTheWholeInAnyOrder) {
  check_property(sized(2, 5, 25), [] {
    const bool self_join = Draw::between(0, 2) > 0;
    const ProfileOptions options = any_options(self_join);
    const std::int64_t windows = sized(50, 200, 500);
    const bool f32 = any_precision();
    const Typed a = any_series(windows + options.window - 1, options.window, f32, options.raw);
    const Typed b = self_join ? a : any_series(a.size(), options.window, f32, options.raw);
    const std::int64_t side = Draw::between(windows / 3, windows - 1);
    const auto slice = [&](const Typed& series, std::int64_t first) {
      return series.part(first, std::min(side, windows - first) + options.window - 1);
    };
    std::vector<Profile> parts;
    for (std::int64_t row = 0; row < windows; row += side) {
      for (std::int64_t column = self_join ? row : 0; column < windows; column += side) {
        const BlockProfile block = profile_block(runtime(), slice(a, row), slice(b, column),
                                                 {row, column, self_join}, options);
        expect_ran(block.rows.report);
        parts.insert(parts.end(), {block.rows, block.columns});
      }
    }
    while (parts.size() > 1) {
      const Profile last = std::move(parts.back());
      parts.pop_back();
      merge(parts[Draw::between(0, std::ssize(parts) - 1)], last);
    }
    self_join ? expect_self_join(parts[0], a, options) : expect_join(parts[0], a, b, options);
  });
}

TEST_P(TimeSeries, SearchKeepsSubnormalSamples) {
  Values values = uniform(sized(40, 300, 300));
  for (double& value : std::span(values).last(30)) value *= has_f64() ? 1e-318 : 1e-41;
  const Typed query(Values(values.end() - 8, values.end()), !has_f64());
  check_search({values, query.f32}, query, false);
}

TEST_P(TimeSeries, SearchMatchesBruteForce) {
  check_property(sized(6, 25, 100), [] {
    const std::int64_t window =
        2 + Draw::near_an_edge({4, 30, 62, 126, 1022}, sized(40, 300, 1100));
    const bool raw = Draw::coin();
    const std::int64_t windows = Draw::near_an_edge({8, 64, 256, 1024}, sized(70, 300, 1100));
    const Typed series = any_series(windows + window - 1, window, any_precision(), raw);
    const auto first = series.values.begin() + Draw::between(0, windows - 1);
    Values query(first, first + window);
    for (double& value : query) value = std::isfinite(value) ? value : 0;
    check_search(series, {query, series.f32}, raw);
  });
}

TEST_P(TimeSeries, SearchAtAnyLevelAndScale) {
  Values noise = uniform(90);
  std::fill_n(noise.begin() + 60, 12, 0.5);
  noise[80] = nan;
  const auto changed = [&](double scale, double offset) {
    Values series = noise;
    for (double& value : series) value = value * scale + offset;
    return series;
  };
  const auto check_all = [](const Values& series, bool f32) {
    for (const int at : {7, 61}) {  // The second query is constant.
      const Values query(series.begin() + at, series.begin() + at + 9);
      for (const bool raw : {false, true}) check_search({series, f32}, {query, f32}, raw);
    }
  };
  for (const Values& series : {changed(1, 1e5), changed(1e-25, 0), changed(6e38, -3e38)})
    check_all(series, true);
  if (!has_f64()) return;
  for (const Values& series : {changed(1, 1e12), changed(1e-120, 0), changed(1e140, 0)})
    check_all(series, false);
  for (const bool raw : {false, true}) {
    const double plain =
        search(runtime(), noise, std::span(noise).first(9), {.raw = raw}).distance[20];
    for (const double scale : {0x1p-1000, 0x1p1000}) {
      const Values series = changed(scale, 0);
      const Search found = search(runtime(), series, std::span(series).first(9), {.raw = raw});
      EXPECT_THAT(found.distance[20] / (raw ? scale : 1), DoubleNear(plain, 1e-13));
    }
  }
}

TEST_P(TimeSeries, AMotifsOtherOccurrencesAreWithinTwiceItsDistance) {
  Values values = uniform(200);
  // Copies of the first window, each with one sample raised by its own amount.
  for (const auto& [at, raised] : {std::pair(40, 0.01), {80, 0.019}, {120, 0.021}, {160, 0.015}}) {
    std::copy_n(values.begin(), 10, values.begin() + at);
    values[at + at / 40] += raised;
  }
  const Typed series(values, !has_f64());
  const Profile profile = matrix_profile(runtime(), series.view(), {.window = 10, .raw = true});
  const Finding motif = motifs(profile, 1).at(0);
  const auto shifted = [&](std::int64_t at) { return Field(&Match::index, at + motif.index); };
  ASSERT_EQ(motif.neighbor, motif.index + 40);
  const Search found = occurrences(runtime(), series.view(), profile, motif);
  expect_ran(found.report);
  EXPECT_THAT(found.matches, ElementsAre(shifted(160), shifted(80)));
}

}  // namespace
}  // namespace locum::test
