#include <numeric>

#include "devices/profile_checks.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

class MatrixProfile : public OnDevice {
 protected:
  static Profile profile(const ArrayView& series, std::int64_t window,
                         std::optional<std::int64_t> exclusion = {}) {
    Profile result = matrix_profile(runtime(), series, {.window = window, .exclusion = exclusion});
    expect_ran(result.report, variant_for(window));
    return result;
  }

  /// The profile of a series in each precision that the device has.
  static std::vector<Profile> profiles(const Values& series, std::int64_t window) {
    std::vector<Profile> all{profile(std::vector<float>(series.begin(), series.end()), window)};
    if (has_f64()) all.push_back(profile(series, window));
    return all;
  }

  template <class T>
  static void check(const Values& values, std::int64_t window,
                    std::optional<std::int64_t> exclusion = {}) {
    const Typed series(values, sizeof(T) == 4);
    expect_self_join(profile(series.view(), window, exclusion), series, {window, exclusion});
  }

  template <class T>
  static void check_join(const Values& first, const Values& second, std::int64_t window) {
    const Typed a(first, sizeof(T) == 4);
    const Typed b(second, sizeof(T) == 4);
    const Profile result = matrix_profile(runtime(), a.view(), b.view(), {.window = window});
    expect_ran(result.report, variant_for(window));
    expect_join(result, a, b, {.window = window});
  }

  /// On a GPU, only long windows go to the matrix units. A simulator emulates them for any.
  static std::string variant_for(std::int64_t window) {
    return GetParam() == "mma" && window < lengthening() ? "tuned" : GetParam();
  }
  static std::int64_t lengthening() { return GetParam() == "mma" ? sized(0, 128, 128) : 0; }

  static void check_both(const Values& series, std::int64_t window) {
    check<float>(series, window);
    if (has_f64()) check<double>(series, window);
  }
};

LOCUM_FOR_EACH_VARIANT(MatrixProfile);

TEST_P(MatrixProfile, ARampOfEveryTypeHasOnePair) {
  std::vector<Profile> all = profiles({1, 2, 3, 4, 5}, 3);
  const auto add = [&]<class T>(T first) {
    std::vector<T> ramp(5);
    std::iota(ramp.begin(), ramp.end(), first);
    if (has_f64()) all.push_back(profile(ramp, 3));
  };
  add(1), add(std::int8_t{-2}), add(std::uint16_t{9}), add(std::int64_t{1} << 62),
      add(~std::uint64_t{9});
  for (const Profile& result : all) {
    EXPECT_THAT(result.distance, ElementsAre(0, inf, 0));
    EXPECT_THAT(result.neighbor, ElementsAre(2, -1, 0));
  }
}

TEST_P(MatrixProfile, SmallKnownAnswers) {
  const Values x{0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7};
  for (const Profile& result : profiles(x, 3)) {
    EXPECT_THAT(result.neighbor, ElementsAre(9, 10, 9, 1, 2, 8, 3, 4, 5, 2, 1));
    EXPECT_NEAR(result.distance[0], 0.574920, 1e-6);
  }
  for (const Profile& result : profiles(x, 4)) {
    EXPECT_THAT(result.neighbor, ElementsAre(9, 8, 9, 1, 9, 2, 3, 4, 1, 0));
    EXPECT_NEAR(result.distance[6], 2.987226, 1e-6);
  }
  for (const Profile& result : profiles({0, 1, 2, 3, 4, 5, 6, 7}, 4))
    EXPECT_THAT(result.distance, Each(0));
  check_both({0, 1, 2, 3, 4, 5, 6, 7}, 4);
  const Profile reversed = matrix_profile(runtime(), std::vector<float>{1, 2, 3, 4},
                                          std::vector<float>{4, 3, 2, 1}, {.window = 4});
  expect_ran(reversed.report, variant_for(reversed.window));
  EXPECT_THAT(reversed.distance, ElementsAre(DoubleNear(4, 1e-14)));
  EXPECT_THAT(reversed.neighbor, ElementsAre(0));
}

TEST_P(MatrixProfile, ConstantWindows) {
  for (const Profile& result : profiles(Values(10, 1.2), 5)) EXPECT_THAT(result.distance, Each(0));
  Values plateaus(30, 2);
  std::fill_n(plateaus.begin(), 20, 1);
  std::fill_n(plateaus.begin(), 15, 0);
  for (const Profile& result : profiles(plateaus, 3)) {
    EXPECT_THAT(result.distance, Each(DoubleNear(0, 1e-14)));
    EXPECT_EQ(result.neighbor[13], 18);
  }
  check_both({5, 5, 5, 1, 9, 3, 0, nan, 4}, 3);
}

TEST_P(MatrixProfile, SeriesWithoutAnyPair) {
  for (const Values& series : {Values{1, 3, 2}, Values(9, nan), Values{1, 3, 2, 4}}) {
    for (const Profile& result : profiles(series, 3)) {
      EXPECT_THAT(result.distance, Each(inf));
      EXPECT_THAT(result.neighbor, Each(-1));
    }
  }
  const std::vector<float> series{1, 3, 2, 4, 0, 7};
  EXPECT_THAT(profile(series, 3, std::numeric_limits<std::int64_t>::max()).neighbor, Each(-1));
}

TEST_P(MatrixProfile, OffsetsScalesSpikesAndGaps) {
  const auto changed = [](double scale, double offset, std::optional<double> sample_50 = {}) {
    Values series = uniform(sized(70, 200, 200) + 3 * lengthening());
    for (double& value : series) value = value * scale + offset;
    series[50 + lengthening()] = sample_50.value_or(series[50 + lengthening()]);
    return series;
  };
  const std::int64_t window = 16 + lengthening();
  for (const Values& series :
       {changed(1, 1e12), changed(1e-9, 0), changed(1, 0, 1e9), changed(1, 1e9, nan),
        changed(1, 0, -inf), changed(1e-30, 0, 3e38), changed(6e38, -3e38), changed(1e-41, 0)}) {
    check_both(series, window);
  }
  if (!has_f64()) return;
  for (const Values& series : {changed(1e-300, 0, 1e300), changed(1.7e308, 0, -1.7e308),
                               changed(1e-320, 0), changed(1e-320, 0, 1e308), changed(4e-16, 1)}) {
    check<double>(series, window);
  }
  // No f32 scale holds both, so it is swept in f64.
  check<float>(changed(1e-41, 0, 3e38), window);
}

TEST_P(MatrixProfile, AStridedViewIsReadAsItIs) {
  const Values values = uniform(120);
  const std::vector<float> all(values.begin(), values.end());
  Values backwards;
  for (int i = 119; i >= 0; i -= 2) backwards.push_back(all[i]);
  expect_self_join(profile({all.data() + 119, {60}, {-2}}, 8), {backwards, true}, {.window = 8});
}

TEST_P(MatrixProfile, RawF64IsRefusedAndNeverLowered) {
  LOCUM_NEEDS(!has_f64());
  const Error error =
      error_of([] { matrix_profile(runtime(), uniform(20), {.window = 4, .raw = true}); });
  EXPECT_EQ(error.outcome(), Outcome::unsupported);
  EXPECT_THAT(error.what(), testing::HasSubstr("no f64"));
}

TEST_P(MatrixProfile, MatchesBruteForceRoundEveryTileEdge) {
  check_property(sized(6, 25, 100), [] {
    const auto length = [](std::int64_t window) {
      return Draw::near_an_edge({8, 16, 32, 64, 40, 120, 128, 200, 252, 512, 896},
                                sized(130, 450, 2000)) +
             window - 1;
    };
    const auto series = [&](std::int64_t window) {
      const std::string_view kind = series_kinds[Draw::between(0, std::ssize(series_kinds) - 1)];
      return make_series(kind, length(window), window, Draw::between(1, 1000));
    };
    const std::int64_t window = Draw::one_of({3, 4, 7, 8, 9, 16, 33}) + lengthening();
    const Values first = series(window);
    const bool f64 = has_f64() && Draw::coin();
    if (Draw::between(0, 2) == 0) {
      (f64 ? check_join<double> : check_join<float>)(first, series(window), window);
    } else {
      (f64 ? check<double> : check<float>)(first, window,
                                           Draw::one_of<std::int64_t>({0, 1, 5, 63, 130}));
    }
  });
}

TEST_P(MatrixProfile, LongWindowsAndLongDiagonalsStayExact) {
  LOCUM_NEEDS(sized(false, true, true) && GetParam() != "single");
  check_both(make_series("spiky", 1500, 300), 700);
  const std::int64_t window = 12 + lengthening();
  // Few rows against many columns, and the reverse, keep brute force quick.
  for (const std::string_view kind : {"sine", "decay", "walk"}) {
    const Values many = make_series(kind, sized(0, 10'000, 60'000), window);
    const Values few(many.begin() + 5000, many.begin() + 5048 + window);
    check_join<float>(few, many, window);
    if (has_f64()) check_join<double>(many, few, window);
  }
}

// Too large for brute force, and for one task. Each window has an exact copy in the other half.
TEST_P(MatrixProfile, ManyTasksMergeToThePlantedAnswer) {
  LOCUM_NEEDS(sized(false, false, true));
  const std::int64_t half = on_cpu_plugin() ? 40'000 : 9'000;
  const std::int64_t window = 64 + lengthening();
  Values series = make_series("walk", half, window);
  series.resize(2 * half);
  std::copy_n(series.begin(), half, series.begin() + half);
  for (const Profile& result : profiles(series, window)) {
    for (std::int64_t i = 0; i <= half - window; ++i) {
      ASSERT_EQ(result.neighbor[i], i + half);
      ASSERT_EQ(result.neighbor[i + half], i);
    }
  }
}

TEST_P(MatrixProfile, PublishedMotifsAndDiscords) {
  LOCUM_NEEDS(std::filesystem::exists(published("")) && has_f64() && sized(false, false, true));
  const Profile steam = profile(read_published("steamgen/Steamgen.csv", "steam flow"), 640);
  const Finding motif = motifs(steam, 1).at(0);
  EXPECT_EQ(std::pair(motif.index, motif.neighbor),
            std::pair(std::int64_t{643}, std::int64_t{8724}));
  EXPECT_NEAR(motif.distance, 5.4916198277694726, 1e-9);
  EXPECT_EQ(discords(steam, 1).at(0).index, 3864);
  EXPECT_NEAR(discords(steam, 1).at(0).distance, 23.476168367302023, 1e-9);

  const Profile taxi = profile(read_published("nab/nyc_taxi.csv"), 48);
  EXPECT_EQ(motifs(taxi, 1).at(0).neighbor, 2604);
  EXPECT_NEAR(motifs(taxi, 1).at(0).distance, 0.288864, 1e-6);
  std::vector<std::int64_t> odd;
  for (const Finding& one : discords(taxi, 4)) odd.push_back(one.index);
  EXPECT_THAT(odd, ElementsAre(10098, 5953, 10025, 8795));
}

TEST_P(MatrixProfile, PublishedProfileAndRealTraces) {
  LOCUM_NEEDS(std::filesystem::exists(published("")) && sized(false, false, true));
  if (has_f64()) {
    const Profile walk = profile(read_published("scamp/randomwalk8K.txt"), 100, 24);
    EXPECT_THAT(
        walk.distance,
        testing::Pointwise(DoubleNear(1e-6), read_published("scamp/mp_randomwalk8K_w100.txt")));
    EXPECT_EQ(Values(walk.neighbor.begin(), walk.neighbor.end()),
              read_published("scamp/mpi_randomwalk8K_w100.txt"));
  }
  for (const char* name : {"nab/art_daily_flatmiddle.csv", "nab/art_daily_perfect_square_wave.csv",
                           "nab/ec2_disk_write_bytes_1ef3de.csv",
                           "scamp/poorly_conditioned_test.txt", "scamp/randomwalk1K_nan.txt"}) {
    SCOPED_TRACE(name);
    check_both(read_published(name), 32 + lengthening());
  }
}

}  // namespace
}  // namespace locum::test
