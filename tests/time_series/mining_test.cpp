// MPdist, consensus motifs, snippets and pan profiles, against brute force on hard series.
#include <algorithm>

#include "locum/locum.hpp"
#include "support/harness.hpp"
#include "support/series.hpp"

namespace locum::test {
namespace {
namespace mining {

using testing::ElementsAre;
using testing::FieldsAre;
using Values = std::vector<double>;
using Shapes = std::vector<Values>;

Runtime& strict_cpu() {
  static Runtime runtime({.backend = "cpu", .strict = true});
  return runtime;
}

double nearest_square(const Values& shape, const Shapes& others) {
  return least_squared_distance(shape, others, 0, std::ssize(others));
}

double squared_mpdist(const Shapes& a, const Shapes& b, std::size_t rank) {
  Values all;
  for (const Values& shape : a) all.push_back(nearest_square(shape, b));
  for (const Values& shape : b) all.push_back(nearest_square(shape, a));
  std::erase(all, inf);
  std::ranges::sort(all);
  if (all.empty()) return inf;
  return all[std::min(rank, all.size() - 1)];
}

void expect_square(double distance, double square, bool raw) {
  if (square == inf) {
    EXPECT_EQ(distance, inf);
  } else {
    EXPECT_NEAR(distance * distance, square, 1e-6 * square + (raw ? 0 : 1e-6));
  }
}

TEST(Mining, MpdistIsBruteForces) {
  for (const std::string_view kind : series_kinds) {
    SCOPED_TRACE(kind);
    const Values a = make_series(kind, 150, 12);
    const Values b = make_series(kind, 90, 12, 2);
    const Mpdist found = mpdist(strict_cpu(), a, b, {.window = 12, .rank = {.share = 0.25}});
    expect_square(found.distance,
                  squared_mpdist(Windows(a, 12).shapes(), Windows(b, 12).shapes(), 60), false);
    EXPECT_EQ(found.report.kernel, "mpdist");
    EXPECT_EQ(found.report.device, "cpu:0");
  }
}

TEST(Mining, ASnippetsDistancesAreBruteForces) {
  for (const std::string_view kind : series_kinds) {
    for (const auto& [window, raw] : {std::pair(7, false), {16, false}, {20, false}, {7, true}}) {
      SCOPED_TRACE(testing::Message() << kind << ' ' << window << ' ' << raw);
      const Values x = make_series(kind, 130, window);
      const Shapes shapes = Windows(x, window, raw).shapes();
      const auto stretch = [&, rows = 21 - window](std::int64_t first) {
        return Shapes(shapes.begin() + first, shapes.begin() + first + rows);
      };
      const auto found = snippets(
          strict_cpu(), x,
          {.length = 20, .count = 2, .window = window, .rank = {.exact = 9}, .comparison = {raw}});
      ASSERT_EQ(found.size(), 2);
      for (const Snippet& one : found) {
        ASSERT_EQ(one.distance.size(), 111);
        for (std::int64_t i = 0; i < 111; ++i) {
          expect_square(one.distance[i], squared_mpdist(stretch(one.index), stretch(i), 9), raw);
        }
      }
    }
  }
}

TEST(Mining, TheConsensusHasTheLeastRadius) {
  for (const std::string_view kind : series_kinds) {
    SCOPED_TRACE(kind);
    std::vector<Values> series;
    std::vector<Shapes> shapes;
    for (int s = 0; s < 5; ++s) {
      series.push_back(make_series(kind, 80 + 9 * s, 10, s + 1));
      shapes.push_back(Windows(series.back(), 10).shapes());
    }
    const auto radius = [&](const Values& shape) {
      double farthest = 0;
      for (const Shapes& other : shapes)
        farthest = std::max(farthest, nearest_square(shape, other));
      return farthest;
    };
    double least = inf;
    for (const Shapes& own : shapes) {
      for (const Values& shape : own) least = std::min(least, radius(shape));
    }
    const std::vector<Input> inputs(series.begin(), series.end());
    const Consensus found = consensus_motif(strict_cpu(), inputs, {.window = 10});
    expect_square(found.radius, least, false);
    expect_square(found.radius, radius(shapes.at(found.series).at(found.index)), false);
    EXPECT_EQ(found.report.device, "cpu:0");
  }
}

TEST(Mining, TheConsensusTakesIntegersAndFloatsAndMayFindNone) {
  const std::vector<float> a{9, 0, 0, 1, 5, 2, 2};
  const std::vector<float> b{3, 3, 9, 1, 5, 2};
  const std::vector<std::int32_t> c{1, 5, 2, 7};
  const Values gaps(5, nan);
  const auto find = [](const std::vector<Input>& series) {
    return consensus_motif(strict_cpu(), series, {.window = 3, .comparison = {.raw = true}});
  };
  EXPECT_THAT(find({a, b}), FieldsAre(0, 3, 0, testing::_));
  EXPECT_THAT(find({c, a, b}), FieldsAre(0, 0, 0, testing::_));
  EXPECT_THAT(find({a, gaps, b}), FieldsAre(-1, -1, inf, testing::_));
}

TEST(Mining, APanProfileHasEachWindowsProfile) {
  const Values x = make_series("walk", 90, 8);
  Values shares;
  const Control control{.progress = [&](double share) { shares.push_back(share); }};
  const std::vector<Profile> pan =
      pan_profile(strict_cpu(), x, {.shortest = 5, .longest = 14, .step = 4, .control = control});
  ASSERT_EQ(pan.size(), 3);
  for (std::int64_t i = 0; i < 3; ++i) {
    EXPECT_EQ(pan[i].neighbor, matrix_profile(strict_cpu(), x, {.window = 5 + 4 * i}).neighbor);
  }
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
  const Array image = pan_image(pan, {.contrast = false, .binary = false});
  EXPECT_EQ(image.shape(), (Dims{3, 90}));
  EXPECT_DOUBLE_EQ(image.values<double>()[90], pan[1].distance[0] / 6);
}

TEST(Mining, HostLoopsStop) {
  const Values x = uniform(4000);
  const auto stopped_by = [&](const Control& control) {
    return error_of([&] { snippets(strict_cpu(), x, {.length = 40, .control = control}); });
  };
  EXPECT_EQ(stopped_by({.deadline = std::chrono::steady_clock::now()}).outcome(),
            Outcome::cancelled);
  const auto halfway = [](double share) {
    if (share > 0.5) throw Error(Outcome::cancelled, "enough");
  };
  EXPECT_STREQ(stopped_by({.progress = halfway}).what(), "enough");
}

TEST(Mining, BadArgumentsAreRefusedByName) {
  const Values x = uniform(40);
  const ArrayView table(x.data(), {2, 20});
  const std::vector<std::int64_t> links{1, 1};
  Runtime& cpu = strict_cpu();
  const std::pair<const char*, std::function<void()>> cases[] = {
      {"share", [&] { mpdist(cpu, x, x, {.window = 4, .rank = {.share = nan}}); }},
      {"mask", [&] { snippets(cpu, x, {.length = 8, .comparison = {.constant = {true}}}); }},
      {"from 2", [&] { snippets(cpu, x, {.length = 8, .window = 9}); }},
      {"start at 33", [&] { snippets(cpu, x, {.length = 8, .candidates = {33}}); }},
      {"at least one", [&] { consensus_motif(cpu, {}, {.window = 4}); }},
      {"steps of 0", [&] { pan_profile(cpu, x, {.longest = 9, .step = 0}); }},
      {"starts at 17", [&] { subspace(table, {.window = 4, .index = 17}); }},
      {"repeated", [&] { description_length(table, links, {.window = 4}); }},
      {"no window 40", [&] { matches_in(x, {}, 40); }},
      {"window is 1", [&] { motif_sets(cpu, x, x, {}); }},
      {"no window 2", [&] { chain_from(links, links, 2); }},
      {"margin", [&] { regimes_of(links, {.margin = -1}); }},
  };
  for (const auto& [cause, action] : cases) {
    const Error error = error_of(action);
    EXPECT_EQ(error.outcome(), Outcome::bad_argument) << cause;
    EXPECT_THAT(error.what(), testing::HasSubstr(cause));
  }
  EXPECT_THAT(subspace(table, {.window = 4}), ElementsAre(0, 1));
}

}  // namespace mining
}  // namespace
}  // namespace locum::test
