// What the time-series functions do on the host: argument checks, findings and merging.
#include <limits>

#include "locum/locum.hpp"
#include "support/harness.hpp"
#include "support/series.hpp"

namespace locum::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using Values = std::vector<double>;
using Indices = std::vector<std::int64_t>;

Runtime& cpu() {
  static Runtime runtime({.backend = "cpu"});
  return runtime;
}

void expect_refused(const std::string& cause, const std::function<void()>& action) {
  const Error error = error_of(action);
  EXPECT_EQ(error.outcome(), Outcome::bad_argument) << cause;
  EXPECT_THAT(error.what(), testing::HasSubstr(cause));
  EXPECT_THAT(error.report().attempts, IsEmpty()) << cause;
}

Profile made_of(Values distance, Indices neighbor, std::int64_t window = 3) {
  Profile profile;
  profile.distance = std::move(distance);
  profile.neighbor = std::move(neighbor);
  profile.window = window;
  return profile;
}

TEST(Arguments, OfAProfileAreRefusedByName) {
  const Values x = uniform(12);
  const std::vector<std::complex<float>> complex(12);
  const auto profile = [](const ArrayView& series, const ProfileOptions& options) {
    return [=] { matrix_profile(cpu(), series, options); };
  };
  expect_refused("at least 3", profile(x, {}));
  expect_refused("at least 3", profile(x, {.window = std::numeric_limits<std::int64_t>::min()}));
  expect_refused("has 12 samples",
                 profile(x, {.window = std::numeric_limits<std::int64_t>::max()}));
  expect_refused("has 0 samples", profile(Values(), {.window = 3}));
  expect_refused("negative", profile(x, {.window = 3, .exclusion = -1}));
  expect_refused("must be real", profile(complex, {.window = 3}));
  expect_refused("(3, 4)", profile({x.data(), {3, 4}}, {.window = 3}));
  expect_refused("null", profile({static_cast<const double*>(nullptr), {9}}, {.window = 3}));
  expect_refused("cannot span", profile(Values{1e308, 0, 1e-9, 0}, {.window = 3, .raw = true}));
  expect_refused("the second series", [&] { matrix_profile(cpu(), x, uniform(4), {.window = 5}); });
  expect_refused("no exclusion",
                 [&] { matrix_profile(cpu(), x, x, {.window = 3, .exclusion = 0}); });
  expect_refused("no left",
                 [&] { matrix_profile(cpu(), x, x, {.window = 3, .left_right = true}); });
  expect_refused("(2, 2, 3)", [&] {
    matrix_profiles(cpu(), ArrayView(x.data(), {2, 2, 3}), {.window = 3});
  });
  expect_refused("has 3 samples", [&] {
    matrix_profiles(cpu(), ArrayView(x.data(), {4, 3}), {.window = 4});
  });
  expect_refused("start at -1", [&] { profile_block(cpu(), x, x, {-1, 0}, {.window = 3}); });
}

TEST(Arguments, OfWhatFollowsAProfileAreRefusedByName) {
  const Values x = uniform(40);
  const Profile profile = matrix_profile(cpu(), std::span(x).first(20), {.window = 4});
  const Profile joined = matrix_profile(cpu(), x, x, {.window = 4});
  const Profile part = profile_block(cpu(), x, x, {7, 7}, {.window = 4}).rows;
  expect_refused("old samples followed", [&] { extend(cpu(), profile, std::span(x).last(9)); });
  expect_refused("does not begin", [&] { extend(cpu(), profile, std::span(x).last(30)); });
  expect_refused("self-join", [&] { extend(cpu(), joined, x); });
  expect_refused("self-join", [&] { extend(cpu(), {}, x); });
  expect_refused("-1 motifs", [&] { motifs(profile, -1); });
  expect_refused("differ in length", [&] { discords(made_of({1, 2}, {1}), 1); });
  expect_refused("merge all", [&] { discords(part, 1); });
  expect_refused("left_right", [&] { chains(profile); });
  expect_refused("0 regimes", [&] { regimes(profile, 0); });
  expect_refused("against itself", [&] { regimes(joined, 2); });
  expect_refused("different options", [&] {
    Profile whole = profile;
    merge(whole, joined);
  });
  expect_refused("-1 matches", [&] { search(cpu(), x, uniform(4), {.top = -1}); });
  expect_refused("2 samples besides its gaps", [&] { search(cpu(), x, Values{1, inf, 2}); });
  expect_refused("has 37 windows", [&] { occurrences(cpu(), x, profile, {}); });
  expect_refused("index 37", [&] { occurrences(cpu(), x, joined, {.index = 37}); });
}

/// Noise with a gap and a flat stretch in its first 60 samples.
Values eventful_series() {
  Values x = uniform(80);
  x[20] = inf;
  std::fill_n(x.begin() + 35, 12, 0.5);
  return x;
}

TEST(Extending, RefusesACorrectionOfAnyEarlierSample) {
  const Values x = eventful_series();
  for (const ProfileOptions& options : {ProfileOptions{.window = 6},
                                        {.window = 6, .raw = true},
                                        {.window = 6, .left_right = true}}) {
    const Profile earlier = matrix_profile(cpu(), std::span(x).first(60), options);
    for (std::size_t at = 0; at < 60; ++at) {
      for (const double value : {at == 20 ? 0.25 : x[at] + 1e-3, at == 20 ? 7 : inf}) {
        SCOPED_TRACE(testing::Message() << "sample " << at << " becomes " << value);
        Values corrected = x;
        corrected[at] = value;
        expect_refused("does not begin", [&] { extend(cpu(), earlier, corrected); });
      }
    }
  }
}

TEST(Extending, AcceptsWindowsThatHadNoNeighbourYet) {
  const Values x = eventful_series();
  for (const bool left_right : {false, true}) {
    const ProfileOptions options{.window = 6, .exclusion = 15, .left_right = left_right};
    const Values whole = matrix_profile(cpu(), x, options).distance;
    for (std::size_t length = 6; length <= x.size(); ++length) {
      const Profile earlier = matrix_profile(cpu(), std::span(x).first(length), options);
      EXPECT_THAT(extend(cpu(), earlier, x).distance,
                  testing::Pointwise(testing::DoubleNear(1e-9), whole));
    }
  }
}

TEST(Operands, MayBeResidentOrColumnsOfATable) {
  const Values x = uniform(60);
  const Profile plain = matrix_profile(cpu(), x, {.window = 5});
  EXPECT_EQ(matrix_profile(cpu(), cpu().upload(x), {.window = 5}).distance, plain.distance);
  const auto columns = matrix_profiles(cpu(), ArrayView(x.data(), {2, 30}, {1, 2}), {.window = 5});
  const ArrayView odd(x.data() + 1, {30}, {2});
  EXPECT_EQ(columns.at(1).neighbor, matrix_profile(cpu(), odd, {.window = 5}).neighbor);
  EXPECT_THAT(matrix_profiles(cpu(), ArrayView(x.data(), {0, 30}), {.window = 5}), IsEmpty());
}

TEST(Findings, MotifsKeepClearOfConstantsAndOfEachOther) {
  // Row 0 is constant; row 3 lies near the first pair, and so does row 12's neighbour.
  Profile profile = made_of({0, 9, 1, 2, 9, 9, 9, 1, 9, 9, 9, 9, 3, 9, 9, 9, 4},
                            {9, -1, 7, 12, -1, -1, -1, 2, -1, -1, -1, -1, 9, -1, -1, -1, 10});
  profile.constant.resize(17);
  profile.constant[0] = true;
  EXPECT_THAT(motifs(profile, 9), ElementsAre(FieldsAre(2, 7, 1), FieldsAre(10, 16, 4)));
  EXPECT_THAT(motifs(profile, 0), IsEmpty());
  profile.self_join = false;  // Rows and neighbours are then in different series.
  EXPECT_THAT(motifs(profile, 9),
              ElementsAre(FieldsAre(2, 7, 1), FieldsAre(7, 2, 1), FieldsAre(16, 10, 4)));
}

TEST(Findings, DiscordsAreThoseOfAPlainSortedWalk) {
  Profile profile = made_of(uniform(2000), Indices(2000, 0), 37);
  for (double& distance : profile.distance) distance = std::floor(distance * 50);  // Many ties.
  profile.distance[5] = inf;
  profile.neighbor[5] = -1;
  Values open = profile.distance;
  open[5] = -1;
  for (const Finding& discord : discords(profile, 1000)) {
    ASSERT_EQ(discord.index, std::ranges::max_element(open) - open.begin());
    std::fill(open.begin() + std::max<std::int64_t>(0, discord.index - 36),
              open.begin() + std::min<std::int64_t>(2000, discord.index + 37), -1);
  }
  EXPECT_THAT(open, testing::Each(-1));
}

TEST(Findings, ChainsAreMutualLinksLongestFirst) {
  Profile profile = made_of(Values(7), Indices(7));
  profile.left = {Values(7), {-1, -1, 0, 1, 1, 3, 4}};
  profile.right = {Values(7), {2, 3, 6, 5, 6, -1, -1}};
  EXPECT_THAT(chains(profile), ElementsAre(Indices{1, 3, 5}, Indices{0, 2}, Indices{4, 6}));
}

/// Random links, six in seven of which stay between two cuts.
Profile segmented(const Indices& cuts, std::int64_t window) {
  Profile profile = made_of(uniform(cuts.back()), {}, window);
  for (std::int64_t row = 0; row < cuts.back(); ++row) {
    const auto next = std::ranges::upper_bound(cuts, row);
    const std::int64_t low = row % 7 == 0 ? 0 : next[-1];
    const auto span = static_cast<double>((row % 7 == 0 ? cuts.back() : *next) - low);
    profile.neighbor.push_back(row % 100 == 0 ? -1
                                              : low + std::int64_t(profile.distance[row] * span));
  }
  return profile;
}

// The expected values are what stumpy.fluss 1.14 returns for the same links.
TEST(Findings, RegimesAreThoseOfStumpy) {
  const Regimes three = regimes(segmented({0, 900, 2100, 3000}, 10), 5);
  EXPECT_THAT(three.boundaries, ElementsAre(2099, 899, 949, 847));
  EXPECT_NEAR(three.arc_curve[2099], 0.13757216888244922, 1e-12);
  EXPECT_NEAR(three.arc_curve[2900], 0.8514570854937957, 1e-12);
  const Regimes two = regimes(segmented({0, 400, 777}, 7), 5);
  EXPECT_THAT(two.boundaries, ElementsAre(399, 434, 363, 474));
  EXPECT_NEAR(two.arc_curve[60], 0.9633854983089808, 1e-12);
  EXPECT_THAT(regimes(segmented({0, 50, 100}, 10), 3).boundaries, IsEmpty());
}

TEST(Merging, GrowsEitherWayAndBreaksTiesByTime) {
  Profile whole = made_of({2, 2, inf}, {8, 5, -1});
  whole.first = 3;
  Profile overlapping = made_of({2, 2, 7, 1}, {6, 9, 0, 0});
  overlapping.first = 3;
  merge(whole, overlapping);
  merge(whole, made_of({4}, {9}));
  merge(whole, {});
  EXPECT_EQ(whole.first, 0);
  EXPECT_THAT(whole.neighbor, ElementsAre(9, -1, -1, 6, 5, 0, 0));
  EXPECT_THAT(whole.distance, ElementsAre(4, inf, inf, 2, 2, 7, 1));
}

}  // namespace
}  // namespace locum::test
