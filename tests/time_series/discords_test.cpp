// Discords found without the whole profile, against that profile and brute force.
#include <random>

#include "locum/locum.hpp"
#include "support/beats.hpp"

namespace locum::test {
namespace {

using testing::HasSubstr;

#ifdef LOCUM_SMALL_TESTS
constexpr bool few_cases = true;
#else
constexpr bool few_cases = false;
#endif

constexpr std::int64_t beats_length = 40'000;

/// With one thread, so that every machine chooses alike between the search and the whole profile.
Runtime& one_thread() {
  static Runtime runtime({.backend = "cpu", .threads = 1});
  return runtime;
}

auto fields_of(const std::vector<Finding>& findings) {
  std::vector<std::tuple<std::int64_t, std::int64_t, double>> fields;
  fields.reserve(findings.size());
  for (const Finding& one : findings) fields.emplace_back(one.index, one.neighbor, one.distance);
  return fields;
}

/// Expects exactly the whole profile's discords, and returns whether that was spared.
bool matches_whole(const ArrayView& series, std::int64_t count, ProfileOptions options) {
  const Profile whole = matrix_profile(one_thread(), series, options);
  const ProgressLog progress(options.control);
  const Discords found = find_discords(one_thread(), series, count, options);
  EXPECT_EQ(fields_of(found.discords), fields_of(discords(whole, count)));
  EXPECT_EQ(found.without_neighbor, std::ranges::count(whole.neighbor, -1));
  return progress.spared_the_whole();
}

TEST(DiscordSearch, MatchesTheWholeProfileOnHardSeries) {
  if (few_cases) GTEST_SKIP() << "a whole profile is too slow in this build";
  std::mt19937_64 random(1);
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  int spared = 0;
  for (int number = 0; number < 16; ++number) {
    SCOPED_TRACE(number);
    std::vector<double> values = make_beats(beats_length + below(300), number);
    const std::int64_t length = std::ssize(values);
    for (const std::int64_t at : {below(length - 5), below(2) * (length - 5)})
      disturb(values, at, 5);
    if (number % 3 == 0) std::fill_n(values.begin() + below(length - 40), 40, 1.0);
    if (number % 5 < 2) std::fill_n(values.begin() + below(length - 200), 1 + below(200), nan);
    if (number % 7 == 0) values[below(length)] = 1e6;
    const bool f32 = number % 4 >= 2;
    const std::vector<float> narrow(values.begin(), values.end());
    if (f32) values.assign(narrow.begin(), narrow.end());
    const ArrayView series = f32 ? ArrayView(narrow) : ArrayView(values);
    ProfileOptions options{.window = 12 + below(20), .raw = number % 2 == 1};
    if (number >= 8) options.exclusion = std::array{0, 70, 300, 5000}[below(4)];

    const Profile whole = matrix_profile(one_thread(), series, options);
    const ProgressLog progress(options.control);
    expect_discords(find_discords(one_thread(), series, 2, options), 2, whole, values, values, f32);
    spared += progress.spared_the_whole() ? 1 : 0;
  }
  EXPECT_GE(spared, 14);
}

// A twin that was overlooked, in even one cell, would leave a window far from every other.
TEST(DiscordSearch, MeetsEveryColumnOutsideTheExclusionAndNoOther) {
  std::mt19937_64 random(2);
  const std::vector<double> beats = make_beats(beats_length, 1);
  for (int number = 0; number < (few_cases ? 1 : 60); ++number) {
    const std::int64_t slack = std::array{62, -1, 0, 1, 31, 63, 64, 300, 800, 3000}[number % 10];
    const std::int64_t lag = beat_period * (slack / beat_period + 4 + number % 13);
    const auto at = static_cast<std::int64_t>(random() % (beats_length - lag - 100));
    SCOPED_TRACE(testing::Message() << "twins at " << at << " and " << at + lag << ", " << slack);
    std::vector<double> values = beats;
    disturb(values, at, 100);
    disturb(values, at + lag, 100);
    ProfileOptions options{.window = 16, .exclusion = lag - 1 - slack, .raw = true};
    const ProgressLog progress(options.control);
    values[beats_length / 2] += 0.5;  // Nearer to the beats than the twins are.
    const Finding top = find_discords(one_thread(), values, 1, options).discords.at(0);
    EXPECT_TRUE(progress.spared_the_whole());
    EXPECT_EQ(top.distance > 1, slack < 0) << top.index;
  }
}

TEST(DiscordSearch, BreaksTiesAsTheWholeProfileDoes) {
  if (few_cases) GTEST_SKIP() << "a whole profile is too slow in this build";
  // Each spike is in 16 windows that tie, whose neighbours have many copies.
  std::vector<std::int16_t> counts(beats_length);
  for (std::int64_t i = 0; i < beats_length; ++i) counts[i] = static_cast<std::int16_t>(i % 50 * 9);
  counts[12'805] += 7;
  counts[30'020] -= 7;
  EXPECT_TRUE(matches_whole(counts, 2, {.window = 16, .raw = true}));
  // These two are each other's neighbours.
  std::vector<double> values = make_beats(beats_length, 3);
  for (const std::int64_t at : {9000, 9100}) disturb(values, at, 8);
  values[9104] += 0.5;
  EXPECT_TRUE(matches_whole(values, 2, {.window = 16}));
}

TEST(DiscordSearch, JoinsASecondSeries) {
  if (few_cases) GTEST_SKIP() << "a whole profile is too slow in this build";
  std::vector<double> values = make_beats(20'000, 4);
  std::vector<double> against = make_beats(30'000, 5);
  disturb(values, 5000, 9);
  disturb(against, 30'000 - 50, 9);
  values[19'990] += 1;
  values[12'010] -= 1;
  values[700] = against[100] = nan;
  for (const bool raw : {false, true}) {
    ProfileOptions options{.window = 20, .raw = raw};
    const Profile whole = matrix_profile(one_thread(), values, against, options);
    const ProgressLog progress(options.control);
    const Discords found = find_discords(one_thread(), values, against, 2, options);
    expect_discords(found, 2, whole, values, against, false);
    EXPECT_TRUE(progress.spared_the_whole());
  }
}

TEST(DiscordSearch, GivesWayToTheWholeProfile) {
  constexpr std::int64_t all = std::numeric_limits<std::int64_t>::max();
  for (const std::string_view kind : series_kinds) {
    const std::vector<double> values = make_series(kind, 300, 8);
    for (const std::int64_t exclusion : {std::int64_t{2}, std::int64_t{200}, all}) {
      SCOPED_TRACE(kind);
      matches_whole(values, all, {.window = 8, .exclusion = exclusion});
    }
    matches_whole(values, 0, {.window = 300, .raw = true});
  }
  matches_whole(std::vector<double>(50, nan), 3, {.window = 8});
  if (few_cases) return;
  EXPECT_FALSE(matches_whole(make_series("noise", 20'000, 16), 2, {.window = 16}));
}

TEST(DiscordSearch, ReportsAndStopsAsOneCall) {
  std::vector<double> values = make_beats(beats_length, 6);
  disturb(values, 777, 5);
  ProfileOptions options{.window = 16};
  const ProgressLog progress(options.control);
  const Report report = find_discords(one_thread(), values, 1, options).report;
  EXPECT_TRUE(progress.spared_the_whole());
  EXPECT_TRUE(std::ranges::is_sorted(progress.told) && progress.told.back() == 1);
  EXPECT_THAT(story(report), testing::ElementsAre("cpu:0 " + report.variant + " ok"));
  Strings stages;
  for (const Report::Stage& stage : report.stages) stages.push_back(stage.name);
  EXPECT_THAT(stages, testing::ElementsAre("prepare", "sweep", "finish"));

  const auto error = [&](std::int64_t count, const ProfileOptions& given) {
    return error_of([&] { find_discords(one_thread(), values, count, given); });
  };
  std::stop_source source;
  const double halfway = progress.told.end()[-2] / 2;
  const auto stop = [&](double share) {
    if (share > halfway) source.request_stop();
  };
  EXPECT_EQ(error(1, {.window = 16, .control = {{}, source.get_token(), stop}}).outcome(),
            Outcome::cancelled);
  EXPECT_THAT(error(1, {.window = 16, .control = {std::chrono::steady_clock::now()}}).what(),
              HasSubstr("deadline"));
  EXPECT_THAT(error(-1, {.window = 16}).what(), HasSubstr("cannot find -1 discords"));
  EXPECT_THAT(error(1, {.window = 16, .left_right = true}).what(), HasSubstr("left and right"));
  EXPECT_THAT(error(1, {.window = 2}).what(), HasSubstr("at least 3"));
}

}  // namespace
}  // namespace locum::test
