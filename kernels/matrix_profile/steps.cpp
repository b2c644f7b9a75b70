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

/// States are marked in one pass, in order. Steps, which are most of the memory, can then be filled
/// by several threads.
template <class T>
struct Derivation {
  void mark_states() const {
    double scale = 1;
    double energy = 0;
    double ceiling = 0;  // The norm that ends the run; 0 between runs.
    for (std::int64_t i = 0; i < count; ++i) {
      if (!(in(LOCUM_MP_NORM, i) > 0)) {
        states[i] = LOCUM_MP_ABSENT;
        ceiling = 0;
        continue;
      }
      double norm = scaled(LOCUM_MP_NORM, i, scale);
      const bool follows = norm < ceiling && energy < energy_limit<T> * norm * norm;
      if (!follows) {
        scale = scale_of_run(i);
        norm = scaled(LOCUM_MP_NORM, i, scale);
        ceiling = norm * rise_limit<T>;
        energy = 0;
      }
      energy += norm * norm;
      states[i] = follows ? LOCUM_MP_FOLLOWS : LOCUM_MP_RESTART;
    }
  }

  void fill_steps(std::int64_t first, std::int64_t end) const {
    std::int64_t start = first;
    while (states[start] == LOCUM_MP_FOLLOWS) --start;
    double scale = start < first ? scale_of_run(start) : 1;
    for (std::int64_t i = first; i < end; ++i) {
      if (states[i] == LOCUM_MP_RESTART) scale = scale_of_run(i);
      if (states[i] != LOCUM_MP_FOLLOWS) clear(i);
      if (states[i] == LOCUM_MP_ABSENT) continue;
      const double centre = scaled(LOCUM_MP_CENTRE, i, scale);
      out(LOCUM_MP_SCALE, i, scale);
      out(LOCUM_MP_CENTRE, i, centre);
      out(LOCUM_MP_RESIDUAL, i,
          (centre - static_cast<T>(centre)) + scaled(LOCUM_MP_RESIDUAL, i, scale));
      out(LOCUM_MP_INVERSE, i, 1 / scaled(LOCUM_MP_NORM, i, scale));
      if (states[i] == LOCUM_MP_RESTART) continue;
      const double entering = samples[i + window - 1] * scale;
      const double leaving = samples[i - 1] * scale;
      out(LOCUM_MP_DF, i, (entering - leaving) / 2);
      out(LOCUM_MP_DG, i, less_mean(entering, i, scale) + less_mean(leaving, i - 1, scale));
    }
  }

  void mark_raw_states(double scale) const {
    const double share = 1 / static_cast<double>(window);
    RawRun run;
    for (std::int64_t i = 0; i < count; ++i) {
      const double centre = scaled(LOCUM_MP_CENTRE, i, scale);
      const double residual = scaled(LOCUM_MP_RESIDUAL, i, scale);
      const double norm = scaled(LOCUM_MP_NORM, i, scale);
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
    }
  }

  void fill_raw_steps(std::int64_t first, std::int64_t end, double scale) const {
    for (std::int64_t i = first; i < end; ++i) {
      clear(i);
      out(LOCUM_MP_SCALE, i, scale);
      out(LOCUM_MP_INVERSE, i, states[i] == LOCUM_MP_ABSENT ? 0 : 1);
      if (states[i] != LOCUM_MP_FOLLOWS) continue;
      out(LOCUM_MP_DF, i, samples[i + window - 1] * scale);
      out(LOCUM_MP_DG, i, samples[i - 1] * scale);
    }
  }

  double in(int row, std::int64_t i) const { return moments[row * count + i]; }
  void out(int row, std::int64_t i, double value) const {
    steps[row * count + i] = static_cast<T>(value);
  }
  void clear(std::int64_t i) const {
    for (int row = 0; row < LOCUM_MP_STEPS; ++row) out(row, i, 0);
  }

  /// A moment, at the run's scale and not the window's own.
  double scaled(int row, std::int64_t i, double scale) const {
    return in(row, i) * (scale / in(LOCUM_MP_SCALE, i));
  }
  double less_mean(double sample, std::int64_t i, double scale) const {
    return sample - scaled(LOCUM_MP_CENTRE, i, scale) - scaled(LOCUM_MP_RESIDUAL, i, scale);
  }
  double scale_of_run(std::int64_t start) const {
    const int exponent =
        std::ilogb(in(LOCUM_MP_SCALE, start)) - std::ilogb(in(LOCUM_MP_NORM, start));
    return std::ldexp(1.0, std::clamp(exponent, -widest_exponent<T>, widest_exponent<T>));
  }

  const T* samples;
  const double* moments;
  std::int64_t window;
  std::int64_t count;
  T* steps;
  std::uint8_t* states;
};

}  // namespace

void derive_steps(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                  const Metric& metric, const MutableView& steps, std::span<std::uint8_t> states,
                  detail::ThreadTeam& team) {
  const auto as = [&]<class T>(T) {
    const Derivation<T> it{samples.data<T>(),  moments.data<double>(), window,
                           std::ssize(states), steps.data<T>(),        states.data()};
    metric.raw ? it.mark_raw_states(metric.scale) : it.mark_states();
    team.share(it.count, least_windows, [&](std::int64_t first, std::int64_t count) {
      if (metric.raw) return it.fill_raw_steps(first, first + count, metric.scale);
      it.fill_steps(first, first + count);
    });
  };
  samples.dtype() == DType::f32 ? as(float{}) : as(double{});
}

}  // namespace locum::mp
