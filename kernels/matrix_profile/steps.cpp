// Where the sweep's recurrence must restart.
//
// Each step along a diagonal rounds by about epsilon times the product of its two windows' norms,
// and the error stays on the diagonal. By Cauchy-Schwarz, the error in a correlation is at most
// about epsilon * K if, on both sides, the squared norms since the last restart sum to at most K
// times the current one. So one rule covers spikes, quiet stretches, decay and sheer length.
//
// Each run between restarts has its own power-of-two scale, so no magnitude overflows or vanishes.
//
// The raw sweep rounds by epsilon times each D along the diagonal. An earlier D is bounded by the
// current one, the earlier norms, and how far the means have drifted since, so there the drift
// counts towards the sum too.
#include "matrix_profile/steps.hpp"

#include <cmath>

#include "locum/tasks/matrix_profile.h"

namespace locum::mp {
namespace {

template <class T>
constexpr double energy_limit = sizeof(T) == 4 ? 0x1p13 : 0x1p23;
template <class T>
constexpr int widest_exponent = sizeof(T) == 4 ? 120 : 1000;
template <class T>
constexpr double rise_limit = sizeof(T) == 4 ? 0x1p50 : 0x1p400;

template <class T>
double scale_for_run(double window_scale, double norm) {
  const int exponent = std::ilogb(window_scale) - std::ilogb(norm);
  return std::ldexp(1.0, std::clamp(exponent, -widest_exponent<T>, widest_exponent<T>));
}

template <class T>
void derive(const T* samples, const ArrayView& moments, std::int64_t window, T* steps,
            std::span<std::uint8_t> states) {
  const std::int64_t count = std::ssize(states);
  const double* moment = moments.data<double>();
  double scale = 1;
  double energy = 0;
  double ceiling = 0;  // The norm that ends the run; 0 between runs.
  double leaving = 0;  // The previous window's first sample, less its mean.
  for (std::int64_t i = 0; i < count; ++i) {
    const auto in = [&](int row) { return moment[row * count + i]; };
    const auto out = [&](int row, double value) { steps[row * count + i] = static_cast<T>(value); };
    if (!(in(LOCUM_MP_NORM) > 0)) {
      for (int row = 0; row < LOCUM_MP_STEPS; ++row) out(row, 0);
      states[i] = LOCUM_MP_ABSENT;
      ceiling = 0;
      continue;
    }
    double ratio = scale / in(LOCUM_MP_SCALE);
    double norm = in(LOCUM_MP_NORM)*ratio;
    const bool follows = norm < ceiling && energy < energy_limit<T> * norm * norm;
    if (!follows) {
      scale = scale_for_run<T>(in(LOCUM_MP_SCALE), in(LOCUM_MP_NORM));
      ratio = scale / in(LOCUM_MP_SCALE);
      norm = in(LOCUM_MP_NORM)*ratio;
      ceiling = norm * rise_limit<T>;
      energy = 0;
    }
    energy += norm * norm;
    const double centre = in(LOCUM_MP_CENTRE)*ratio;
    const double residual = in(LOCUM_MP_RESIDUAL)*ratio;
    const double entering = samples[i + window - 1] * scale;
    states[i] = follows ? LOCUM_MP_FOLLOWS : LOCUM_MP_RESTART;
    out(LOCUM_MP_SCALE, scale);
    out(LOCUM_MP_CENTRE, centre);
    out(LOCUM_MP_RESIDUAL, (centre - static_cast<T>(centre)) + residual);
    out(LOCUM_MP_INVERSE, 1 / norm);
    out(LOCUM_MP_DF, follows ? (entering - samples[i - 1] * scale) / 2 : 0);
    out(LOCUM_MP_DG, follows ? (entering - centre - residual) + leaving : 0);
    leaving = samples[i] * scale - centre - residual;
  }
}

/// The windows since the last restart of a raw sweep.
struct RawRun {
  double centre = 0;  ///< With `residual`, the first window's mean, from which drift is measured.
  double residual = 0;
  double length = 0;
  double drifts = 0;
  double squares = 0;  ///< Of the windows' samples, about the first mean, divided by the window.

  double squares_about(double drift) const {
    return squares + drift * (length * drift - 2 * drifts);
  }
};

template <class T>
void derive_raw(const T* samples, const ArrayView& moments, std::int64_t window, double scale,
                T* steps, std::span<std::uint8_t> states) {
  const std::int64_t count = std::ssize(states);
  const double* moment = moments.data<double>();
  const double share = 1 / static_cast<double>(window);
  std::fill_n(steps + LOCUM_MP_SCALE * count, count, static_cast<T>(scale));
  std::fill_n(steps + LOCUM_MP_CENTRE * count, count, 0);
  std::fill_n(steps + LOCUM_MP_RESIDUAL * count, count, 0);
  RawRun run;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto in = [&](int row) { return moment[row * count + i]; };
    const auto out = [&](int row, double value) { steps[row * count + i] = static_cast<T>(value); };
    const double ratio = scale / in(LOCUM_MP_SCALE);
    const double centre = ratio * in(LOCUM_MP_CENTRE);
    const double residual = ratio * in(LOCUM_MP_RESIDUAL);
    const double norm = ratio * in(LOCUM_MP_NORM);
    const double variance = norm * norm * share;
    const bool present = norm >= 0;
    double drift = (centre - run.centre) + (residual - run.residual);
    const bool follows = present && run.length > 0 && run.length < energy_limit<T> &&
                         run.squares_about(drift) / energy_limit<T> <= variance;
    if (!follows) {
      run = {centre, residual};
      drift = 0;
    }
    run.length += present ? 1 : 0;
    run.drifts += drift;
    run.squares += variance + drift * drift;
    states[i] = follows ? LOCUM_MP_FOLLOWS : present ? LOCUM_MP_RESTART : LOCUM_MP_ABSENT;
    out(LOCUM_MP_INVERSE, present ? 1 : 0);
    out(LOCUM_MP_DF, follows ? samples[i + window - 1] * scale : 0);
    out(LOCUM_MP_DG, follows ? samples[i - 1] * scale : 0);
  }
}

}  // namespace

void derive_steps(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                  const Metric& metric, const MutableView& steps, std::span<std::uint8_t> states) {
  const auto as = [&]<class T>(T) {
    if (!metric.raw) return derive(samples.data<T>(), moments, window, steps.data<T>(), states);
    derive_raw(samples.data<T>(), moments, window, metric.scale, steps.data<T>(), states);
  };
  samples.dtype() == DType::f32 ? as(float{}) : as(double{});
}

}  // namespace locum::mp
