// The host's part of a sweep, which threads share on a machine with many cores.
#include "matrix_profile/steps.hpp"

#include <gtest/gtest.h>

#include "locum/tasks/matrix_profile.h"
#include "support/series.hpp"

namespace locum::test {
namespace {

constexpr std::int64_t short_window = 4;
constexpr std::int64_t many_windows = 8 * mp::least_windows + 5;

std::vector<double> moments_of(const std::vector<double>& series) {
  std::vector<double> moments(LOCUM_MP_MOMENTS * many_windows, 1);
  for (std::int64_t i = 0; i < many_windows; ++i) {
    const double* x = &series[i];
    const double mean = (x[1] + x[2] + x[3] - 3 * x[0]) / short_window;
    double squares = 0;
    for (int k = 0; k < short_window; ++k) squares += (x[k] - x[0] - mean) * (x[k] - x[0] - mean);
    moments[LOCUM_MP_CENTRE * many_windows + i] = x[0];
    moments[LOCUM_MP_RESIDUAL * many_windows + i] = mean;
    moments[LOCUM_MP_NORM * many_windows + i] = std::sqrt(squares);
  }
  return moments;
}

TEST(Steps, AreTheSameHoweverManyThreadsShareThem) {
  for (const std::string_view kind : {"walk", "spiky", "gaps"}) {
    const auto series = make_series(kind, many_windows + short_window - 1, short_window);
    const auto moments = moments_of(series);
    for (const bool raw : {false, true}) {
      const auto derived = [&](int threads) {
        detail::ThreadTeam team(threads, 16);
        std::vector<double> steps(LOCUM_MP_STEPS * many_windows, nan);
        std::vector<std::uint8_t> states(many_windows);
        mp::derive_steps(series, moments, short_window, {DType::f64, raw}, steps, states, team);
        return std::pair(steps, states);
      };
      EXPECT_TRUE(derived(1) == derived(0)) << kind << (raw ? ", raw" : "");
    }
  }
}

}  // namespace
}  // namespace locum::test
