// Anomalies that are planted in generated series must be found, placed and named, and no others.
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {
namespace oddities {

using testing::HasSubstr;
using testing::IsEmpty;
using Kind = AnomalyKind;
using Values = std::vector<double>;

constexpr double hole = std::numeric_limits<double>::quiet_NaN();
constexpr int rows = 2000;

Runtime& strict_cpu() {
  static Runtime runtime({.backend = "cpu", .strict = true});
  return runtime;
}

/// About normal, and the same with every standard library.
Values white(unsigned seed, int count = rows) {
  std::mt19937 generator(seed);
  Values values(count, -6);
  for (double& value : values) {
    for (int k = 0; k < 12; ++k) value += static_cast<double>(generator()) / 0x1p32;
  }
  return values;
}

Values cycle(double noise = 0.05, unsigned seed = 1) {
  Values values = white(seed);
  for (int i = 0; i < rows; ++i) values[i] = std::sin(i / 9.0) + noise * values[i];
  return values;
}

Values changed(Values values, int start, int end,
               const std::function<double(int, double)>& change) {
  for (int i = start; i < end; ++i) values[i] = change(i, values[i]);
  return values;
}

Values raised(Values values, int start, int end, double by) {
  return changed(std::move(values), start, end, [=](int, double x) { return x + by; });
}

std::vector<Anomaly> found_in(const Input& series, const AnomalyOptions& options = {}) {
  return anomalies(strict_cpu(), series, options).anomalies;
}

struct Planted {
  Kind kind;
  int start;
  int end;
  int slack = 0;
  int column = 0;
};

/// `planted` is in the order of the rows.
void expect_only(std::vector<Anomaly> found, const std::vector<Planted>& planted) {
  ASSERT_EQ(found.size(), planted.size());
  EXPECT_TRUE(std::ranges::is_sorted(found, std::greater<>(), &Anomaly::score));
  std::ranges::sort(found, {}, &Anomaly::start);
  for (std::size_t k = 0; k < found.size(); ++k) {
    SCOPED_TRACE(found[k].description);
    EXPECT_EQ(to_string(found[k].kind), to_string(planted[k].kind));
    EXPECT_LE(std::abs(found[k].start - planted[k].start), planted[k].slack) << found[k].start;
    EXPECT_LE(std::abs(found[k].end - planted[k].end), planted[k].slack) << found[k].end;
    EXPECT_EQ(found[k].column, planted[k].column);
    EXPECT_GE(found[k].score, 1);
  }
}

std::string refusal(const Input& series, const AnomalyOptions& options, Outcome outcome) {
  try {
    found_in(series, options);
  } catch (const Error& error) {
    EXPECT_EQ(error.outcome(), outcome);
    return error.what();
  }
  return "no error";
}

TEST(Anomalies, EachKindIsPlacedAndNamed) {
  const Values extra = white(2);
  const auto flipped = [](int, double x) { return -x; };
  const auto rough = [&](int i, double x) { return x + 0.3 * extra[i]; };
  const auto stuck = [](int, double) { return 0.25; };
  expect_only(found_in(changed(cycle(), 1131, 1188, flipped)), {{Kind::shape, 1131, 1188, 8}});
  expect_only(found_in(raised(cycle(), 1200, 1300, 1.5)), {{Kind::level, 1200, 1300, 1}});
  expect_only(found_in(raised(cycle(), 1200, rows, 1.5)), {{Kind::level, 1199, 1201}});
  expect_only(found_in(raised(cycle(), 1200, 1201, -1)), {{Kind::spike, 1200, 1201}});
  expect_only(found_in(changed(cycle(), 1200, 1400, rough)), {{Kind::noise, 1200, 1400, 10}});
  expect_only(found_in(changed(cycle(), 1200, 1300, stuck)), {{Kind::flat, 1200, 1300}});
}

TEST(Anomalies, NoiseHidesNeitherASpikeNorAChangeOfLevel) {
  expect_only(found_in(raised(white(3), 700, 701, 10)), {{Kind::spike, 700, 701}});
  expect_only(found_in(raised(white(3), 700, 900, 2.5)), {{Kind::level, 700, 900, 5}});
  expect_only(found_in(raised(white(3), 1000, rows, 3)), {{Kind::level, 999, 1001, 3}});
  Values walk = white(4);
  for (int i = 1; i < rows; ++i) walk[i] += walk[i - 1];
  expect_only(found_in(raised(walk, 1000, rows, 25)), {{Kind::level, 999, 1001}});
}

TEST(Anomalies, SeveralAreFoundEvenIfTheyAreAlike) {
  Values series = changed(cycle(), 900, 980, [](int, double) { return 0.0; });
  series[300] += 2;
  series[1430] += 2;
  series.back() += 2;
  expect_only(found_in(series), {{Kind::spike, 300, 301},
                                 {Kind::flat, 900, 980},
                                 {Kind::spike, 1430, 1431},
                                 {Kind::spike, rows - 1, rows}});
}

TEST(Anomalies, NothingStandsOutOfNoiseCyclesOrTrends) {
  const auto made = [](const std::function<double(int, double)>& sample) {
    return changed(white(5), 0, rows, sample);
  };
  double sum = 0;
  const std::vector<Values> plain{
      white(6),
      white(7),
      cycle(0),
      cycle(0.3),
      Values(rows, 7),
      Values(rows, hole),
      made([](int i, double) { return i / 70 % 2; }),
      made([](int i, double) { return i % 83; }),
      made([](int i, double) { return i; }),
      made([](int i, double e) { return i / 200.0 + std::sin(i / 10.0) + e / 10; }),
      made([](int i, double e) { return std::round(5 * std::sin(i / 30.0) + e / 3); }),
      made([&](int, double e) { return sum += e; })};
  for (std::size_t k = 0; k < plain.size(); ++k) EXPECT_THAT(found_in(plain[k]), IsEmpty()) << k;
}

TEST(Anomalies, GapsAreNotAnomaliesAndHideNone) {
  const Values dice = white(8);
  Values series =
      changed(cycle(), 0, rows, [&](int i, double x) { return dice[i] > 2 ? hole : x; });
  series = changed(series, 200, 330, [](int, double) { return HUGE_VAL; });
  EXPECT_THAT(found_in(series), IsEmpty());
  series[1500] = 4;
  expect_only(found_in(series), {{Kind::spike, 1500, 1501}});
}

TEST(Anomalies, ASensorMayBeReadOnlyEveryFewRows) {
  const Values dense = raised(cycle(), 1200, 1201, 2);
  Values sparse(10 * dense.size(), hole);
  for (std::size_t i = 0; i < dense.size(); ++i) sparse[10 * i + 3] = dense[i];
  expect_only(found_in(sparse), {{Kind::spike, 12003, 12004}});
  EXPECT_THAT(found_in(sparse, {.normal_until = 13000}), IsEmpty());
}

TEST(Anomalies, UnitsAnOffsetAndATrendChangeNothing) {
  const Values series = raised(cycle(), 1200, 1201, 1.5);
  for (const double unit : {1e-300, -1e300}) {
    expect_only(found_in(changed(series, 0, rows, [=](int, double x) { return x * unit; })),
                {{Kind::spike, 1200, 1201}});
  }
  expect_only(found_in(changed(series, 0, rows, [](int i, double x) { return x + i / 50.0; })),
              {{Kind::spike, 1200, 1201}});
  std::vector<std::int64_t> counts;
  for (const double x : series) counts.push_back((INT64_C(1) << 62) + std::llround(100 * x));
  expect_only(found_in(counts), {{Kind::spike, 1200, 1201}});
}

TEST(Anomalies, OneSampleStandsOutOfAConstant) {
  const std::vector<Anomaly> found = found_in(raised(Values(500, 3), 100, 101, -2));
  expect_only(found, {{Kind::spike, 100, 101}});
  EXPECT_EQ(found.at(0).description, "a spike down by about 2");
}

TEST(Anomalies, TheLongerAxisIsTime) {
  Values all = cycle();
  for (const Values& more :
       {raised(cycle(0.05, 2), 1200, 1201, 2), raised(white(3), 400, 401, 20)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  for (const ArrayView& table :
       {ArrayView(all.data(), {3, rows}), ArrayView(all.data(), {rows, 3}, {1, rows})}) {
    expect_only(found_in(table), {{Kind::spike, 400, 401, 0, 2}, {Kind::spike, 1200, 1201, 0, 1}});
  }
}

TEST(Anomalies, ANormalBeginningIsNotReportedAndExcusesItsLike) {
  const Values twins = raised(raised(cycle(), 400, 401, 3), 1500, 1501, 1.5);
  EXPECT_EQ(found_in(twins).size(), 2U);
  EXPECT_THAT(found_in(twins, {.normal_until = 800}), IsEmpty());
  expect_only(found_in(raised(twins, 1500, 1501, 20), {.normal_until = 800}),
              {{Kind::spike, 1500, 1501}});
}

TEST(Anomalies, TheNeighbourIsAtTheSamePlaceInAnotherCycle) {
  const Anomalies result = anomalies(strict_cpu(), raised(cycle(), 1200, 1201, 2));
  const auto shift = static_cast<double>(result.anomalies.at(0).neighbor - 1200);
  EXPECT_GT(std::abs(shift), 50);
  EXPECT_LT(std::abs(std::remainder(shift, 18 * std::numbers::pi)), 1.5);
  EXPECT_EQ(result.report.kernel, "anomalies");
  EXPECT_EQ(result.report.device, "cpu:0");
}

TEST(Anomalies, TopGivesThatManyApartWhateverTheSeries) {
  EXPECT_EQ(found_in(white(6), {.top = 5}).size(), 5U);
  EXPECT_THAT(found_in(raised(cycle(), 9, 10, 5), {.top = 0}), IsEmpty());
  std::mt19937 generator(1);
  const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  for (unsigned trial = 0; trial < 100; ++trial) {
    const int count = 32 + below(trial % 2 == 0 ? 3 : 200);
    Values series = trial % 3 == 0 ? Values(count) : white(trial, count);
    for (const double by : {hole, 5.0, -1e308}) {
      const int start = below(count);
      if (below(2) == 0) series = raised(series, start, start + 1 + below(count - start), by);
    }
    const int normal = below(2) * below(count);
    std::vector<Anomaly> found = found_in(series, {.top = INT64_MAX, .normal_until = normal});
    std::ranges::sort(found, {}, &Anomaly::start);
    std::int64_t free = normal;
    for (const Anomaly& one : found) {
      EXPECT_TRUE(free <= one.start && one.start < one.end && one.end <= count) << trial;
      EXPECT_TRUE(std::isfinite(one.score) && one.score > 0) << trial;
      EXPECT_LE(one.neighbor + one.end - one.start, count) << trial;
      free = one.end;
    }
  }
}

TEST(Anomalies, BadArgumentsAreNamed) {
  const Values series = cycle();
  const auto refused = [](const Input& input, const AnomalyOptions& options = {}) {
    return refusal(input, options, Outcome::bad_argument);
  };
  EXPECT_THAT(refused(Values(31)), HasSubstr("has 31 rows, and needs at least 32"));
  EXPECT_THAT(refused(Values()), HasSubstr("has 0 rows"));
  EXPECT_THAT(refused(ArrayView(series.data(), {40, 5, 5})), HasSubstr("one or two dimensions"));
  EXPECT_THAT(refused(std::vector<std::complex<double>>(40)), HasSubstr("real"));
  EXPECT_THAT(refused(series, {.top = -1}), HasSubstr("-1"));
  EXPECT_THAT(refused(series, {.normal_until = rows}), HasSubstr("from 0 to 1999"));
}

TEST(Anomalies, ProgressRisesToOneAndTheCallCanBeStopped) {
  const Values series = cycle();
  Values told;
  found_in(series, {.control = {.progress = [&](double share) { told.push_back(share); }}});
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_EQ(told.back(), 1);

  std::stop_source source;
  double reached = 0;
  const auto stop_early = [&](double share) {
    reached = share;
    if (share > 0.3) source.request_stop();
  };
  EXPECT_THAT(refusal(series, {.control = {.stop = source.get_token(), .progress = stop_early}},
                      Outcome::cancelled),
              HasSubstr("cancelled"));
  EXPECT_LT(reached, 0.6);
  EXPECT_THAT(refusal(series, {.control = {.deadline = std::chrono::steady_clock::now()}},
                      Outcome::cancelled),
              HasSubstr("deadline"));
}

}  // namespace oddities
}  // namespace
}  // namespace locum::test
