// Applies the screen's bound to a sample of cores. Only speed depends on what this finds.
#include "matrix_profile/screen_costs.hpp"

#include <cmath>
#include <numeric>

#include "random.hpp"

namespace locum::mp {
namespace {

constexpr double f32_roundoff = 0x1p-24;
constexpr double half_rounding = 0x1p-10;
constexpr double flat_energy = 1e-12;
constexpr std::int64_t sampled_columns = 96;

/// The last window of a run, whose beginning is the run's core however long the run is.
class SampledWindow {
 public:
  SampledWindow(const Series& series, std::int64_t index)
      : sums_(static_cast<std::size_t>(series.window() + 1)), squares_(sums_.size()) {
    if (!(series.norm(index) > 0)) {
      while (since_varied_ <= std::min<std::int64_t>(index, LOCUM_MP_LONGEST_RUN) &&
             series.norm(index - since_varied_) == 0) {
        ++since_varied_;
      }
      if (since_varied_ == 0 || since_varied_ > index) since_varied_ = LOCUM_MP_LONGEST_RUN;
      return;
    }
    const double* moments = series.moments().data<double>() + index;
    const double scale = moments[LOCUM_MP_SCALE * series.windows()];
    const double centre = moments[LOCUM_MP_CENTRE * series.windows()];
    const double inverse = 1 / series.norm(index);
    for (std::int64_t k = 0; k < series.window(); ++k) {
      const double x = (reference::sample(series.samples(), index + k) * scale - centre) * inverse;
      sums_[k + 1] = sums_[k] + x;
      squares_[k + 1] = squares_[k] + x * x;
    }
  }

  /// The core's sum of squares, where the window's is 1.
  double energy(ScreenShape shape) const {
    const std::int64_t length = core_length(shape);
    return squares_[length] - sums_[length] * sums_[length] / static_cast<double>(length);
  }

  /// A flat core passes every test, unless no window of its run is swept.
  bool always_survives(ScreenShape shape) const {
    return energy(shape) < flat_energy && since_varied_ < shape.run;
  }

  /// From 0 for a smooth window, to 1 for noise.
  double roughness() const {
    double squares = 0;
    for (std::size_t k = 2; k < sums_.size(); ++k) {
      const double step = sums_[k] - 2 * sums_[k - 1] + sums_[k - 2];
      squares += step * step;
    }
    return std::min(squares / 2, 1.0);
  }

  /// Whether f32 could not tell which of the two is nearer to some other window.
  bool is_like(const SampledWindow& other) const {
    constexpr double most = 2e-7;
    double squares = squares_.back() > 0 ? 0 : most;
    for (std::size_t k = 1; k < sums_.size() && squares < most; ++k) {
      const double step = (sums_[k] - sums_[k - 1]) - (other.sums_[k] - other.sums_[k - 1]);
      squares += step * step;
    }
    return squares < most;
  }

  /// Writes the core's coefficients and the norm of the rest, `stride` apart. A flat core has none.
  void describe(ScreenShape shape, float* out, std::int64_t stride) const {
    const std::int64_t length = core_length(shape);
    const double mean = sums_[length] / static_cast<double>(length);
    const double total = energy(shape);
    if (total < flat_energy) return;
    double rest = 1;
    for (std::int64_t segment = 0, begin = 0; segment < shape.segments; ++segment) {
      const std::int64_t end = (segment + 1) * length / shape.segments;
      const auto size = static_cast<double>(end - begin);
      const double value = (sums_[end] - sums_[begin] - size * mean) / std::sqrt(size * total);
      out[segment * stride] = static_cast<float>(value);
      rest -= value * value;
      begin = end;
    }
    out[shape.segments * stride] = static_cast<float>(std::sqrt(std::max(rest, 0.0)));
  }

 private:
  std::int64_t core_length(ScreenShape shape) const { return std::ssize(sums_) - shape.run; }

  std::vector<double> sums_;
  std::vector<double> squares_;
  std::int64_t since_varied_ = 0;  ///< How many windows back the last one is that is not constant.
};

/// One window from each of `count` equal parts of the stretch.
std::vector<std::int64_t> spread_over(const Stretch& stretch, std::int64_t count) {
  detail::Random random(1);
  std::vector<std::int64_t> windows(static_cast<std::size_t>(count));
  for (std::int64_t k = 0; k < count; ++k) {
    windows[k] = stretch.first + (k * stretch.count + random.below(stretch.count)) / count;
  }
  return windows;
}

struct SampledRun {
  SampledWindow last;
  /// For the run's last 1, 2, 3... windows: the most that any of their bests leaves unexplained,
  /// where the last window's sum of squares is 1. Negative if none can be improved.
  std::vector<double> misfits;
  double rounding;     ///< What the first test may add to a correlation.
  double ties;         ///< The share of a survivor's cells that f32 cannot tell from the best.
  double scatter = 1;  ///< What its survivors cost, over as many of a smooth series.
};

SampledRun sample_run(const ScreenModel& model, const Stretch& rows, const Scaling& scaling,
                      std::int64_t last, std::int64_t length,
                      const std::function<double(std::int64_t)>& gap_of) {
  const Series& series = rows.series;
  SampledRun run{{series, last}, std::vector<double>(static_cast<std::size_t>(length), -1), 0, 0};
  if (!(series.norm(last) > 0) || !scaling.fits(last)) return run;
  double misfit = -1;
  for (std::int64_t k = 0; k < length; ++k) {
    const std::int64_t i = std::max(last - k, rows.first);
    if (const double gap = std::min(gap_of(i), 1.0);
        series.norm(i) > 0 && gap > LOCUM_MP_SLACK_F64) {
      const double ratio = scaling.norm(i) / scaling.norm(last);
      misfit = std::max(misfit, gap * (2 - gap) * ratio * ratio);
    }
    run.misfits[k] = misfit;
  }
  const double from_sums = 2 * static_cast<double>(model.window) * f32_roundoff;
  const double from_offset = 5 * scaling.offset(last) * f32_roundoff;
  run.rounding = 5 * (from_sums + from_offset) + (model.in_halves ? half_rounding : 0);
  // Adding in lanes rounds less.
  const double doubt = from_offset + from_sums * (model.on_host || model.in_halves ? 0.2 : 1);
  run.ties = std::pow(doubt / (doubt + gap_of(last)), 2);
  // Matrix units pass on eight diagonals together, of which about three survive if they are smooth.
  if (model.in_halves) run.scatter += 2.5 * run.last.roughness();
  return run;
}

/// The share of all pairs of these windows that are alike.
double share_alike(const std::vector<SampledWindow>& windows) {
  double alike = 0;
  double pairs = 0;
  for (std::size_t a = 0; a < windows.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b, ++pairs) alike += windows[a].is_like(windows[b]) ? 1 : 0;
  }
  return alike / pairs;
}

/// `columns` has a row for each coefficient, and then one that every bound starts from.
double surviving_share(const SampledRun& run, ScreenShape shape, std::span<const float> columns) {
  if (run.misfits[shape.run - 1] < 0) return 0;
  const double misfit = run.misfits[shape.run - 1] / run.last.energy(shape);
  if (!(misfit >= 0 && misfit < 1)) return 1;
  std::array<float, LOCUM_MP_MOST_SEGMENTS + 1> ours{};
  run.last.describe(shape, ours.data(), 1);
  std::array<float, sampled_columns> bounds{};
  std::ranges::copy(columns.last(sampled_columns), bounds.begin());
  for (std::int64_t t = 0; t <= shape.segments; ++t) {
    for (std::int64_t j = 0; j < sampled_columns; ++j) {
      bounds[j] += ours[t] * columns[t * sampled_columns + j];
    }
  }
  const auto limit = static_cast<float>(std::sqrt(1 - misfit) - run.rounding);
  const auto count = std::ranges::count_if(bounds, [limit](float bound) { return bound > limit; });
  return static_cast<double>(count) / sampled_columns;
}

}  // namespace

std::vector<ScreenShape> ScreenModel::shapes() const {
  std::vector<ScreenShape> all;
  if (in_halves) {
    for (const std::int64_t most : {16, 8, 4}) {
      const std::int64_t run = std::min(most, window / 2 + window % 2);
      if (!all.empty() && all.back().run == run) continue;
      all.push_back({run, std::min<std::int64_t>(LOCUM_MP_MOST_SEGMENTS, window - run + 1)});
    }
    return all;
  }
  for (const std::int64_t parts : {16, 8, 4}) {
    const std::int64_t run =
        std::min({std::max<std::int64_t>(window / parts, 8), window / 2 + window % 2,
                  std::int64_t{LOCUM_MP_LONGEST_RUN}});
    if (!all.empty() && all.back().run == run) continue;
    const std::int64_t core = window - run + 1;
    for (const std::int64_t segments : {7, 15, 23, 31, LOCUM_MP_MOST_SEGMENTS}) {
      if (segments == 7 || segments < std::min(core, 2 * run)) {
        all.push_back({run, std::min(segments, core)});
      }
    }
  }
  return all;
}

ScreenShape ScreenModel::usual_shape() const {
  const std::vector<ScreenShape> all = shapes();
  return *std::ranges::min_element(all, {}, [&](ScreenShape shape) {
    return std::pair(std::abs(8 * shape.run - std::min<std::int64_t>(window, 256)),
                     std::abs(2 * shape.segments - shape.run));
  });
}

// The weights are fitted to timings. A GPU pays more for a survivor's scattered reads.
double ScreenModel::cost(ScreenShape shape, double survivors, double measured) const {
  if (in_halves) {
    const auto length = static_cast<double>(std::max<std::int64_t>(window, 256));  // A warp's turn.
    return (2.2 + 4 * (length + 256) * survivors) / static_cast<double>(shape.run) +
           13 * (length + 64) * measured;
  }
  const double weight = on_host ? 2.6 : 8;
  const double survivor = weight * static_cast<double>(window + 18 * shape.run);
  const double for_run =
      (on_host ? 0.7 : 1) * static_cast<double>(shape.segments) + 3 + survivor * survivors;
  return for_run / static_cast<double>(shape.run) +
         11 * weight * static_cast<double>(window) * measured;
}

// Beside the matrix units' speed, the near misses on the way to a best count too.
double ScreenModel::improvements(std::int64_t columns) const {
  return static_cast<double>(in_halves ? 24 * ranks : 2) / static_cast<double>(columns);
}

// These are fitted to an H200, on which the unit is 0.17 ps.
double sweep_cost_on_matrix_units(const Pairs& pairs, double cells) {
  const std::int64_t window = pairs.window();
  double restarts = 0;  // In each window's length of a side.
  double windows = 0;
  for (const Axis axis : {Axis::rows, Axis::columns}) {
    const Series& series = pairs.series(axis);
    const auto count = std::ranges::count(series.states(), LOCUM_MP_RESTART);
    restarts +=
        static_cast<double>(count * (window + 64)) / static_cast<double>(2 * series.windows());
    windows += static_cast<double>(series.windows());
  }
  // A series that restarts all the time is as hard for the screen, so that is no reason to try it.
  const double slower = restarts < 3 ? 1 + 3.5 * std::min(restarts, 0.8) : 1;
  return (window >= LOCUM_MP_LONG_WINDOW ? 1.75 : 3) * slower - (2e10 + 2e4 * windows) / cells;
}

// Real series' gaps fall as a small power of the count. Those of noise fall more slowly: among n
// random directions, what the nearest leaves unexplained is a fixed power of n. That matters only
// in halves, where descriptions are long enough to make noise seem worth screening.
double ScreenModel::likely_gap(double gap, std::int64_t some, std::int64_t all) const {
  const auto before = static_cast<double>(some);
  const auto after = static_cast<double>(all);
  const double of_real_series = gap * std::pow(before / after, 0.14);
  if (!in_halves) return of_real_series;
  const double fitted = std::clamp(gap, 0.0, 1.0);
  const double misfit = std::pow(fitted * (2 - fitted), std::log(after) / std::log(before));
  return std::max(of_real_series, 1 - std::sqrt(1 - misfit));
}

std::vector<StripCosts> sample_costs(const ScreenModel& model, const Stretch& rows,
                                     const Stretch& columns,
                                     const std::function<double(std::int64_t)>& gap_of) {
  const std::int64_t per_strip = std::clamp<std::int64_t>(rows.count / 4096, 16, 64);
  const Scaling scaling(rows.series);
  const std::int64_t longest = std::ranges::max(model.shapes(), {}, &ScreenShape::run).run;
  std::vector<SampledRun> runs;
  for (const std::int64_t last : spread_over(rows, strip_count * per_strip)) {
    runs.push_back(sample_run(model, rows, scaling, last, longest, gap_of));
  }
  std::vector<SampledWindow> theirs;
  for (const std::int64_t j : spread_over(columns, sampled_columns)) {
    theirs.emplace_back(columns.series, j);
  }

  const double improvements = model.improvements(columns.count);
  // A row must measure every copy of its best column.
  const double copies = share_alike(theirs);
  std::vector<StripCosts> costs;
  for (const ScreenShape shape : model.shapes()) {
    std::vector<float> table(static_cast<std::size_t>((shape.segments + 2) * sampled_columns));
    for (std::int64_t j = 0; j < sampled_columns; ++j) {
      theirs[j].describe(shape, &table[j], sampled_columns);
      table[(shape.segments + 1) * sampled_columns + j] = theirs[j].always_survives(shape) ? 2 : 0;
    }
    StripCosts& strips = costs.emplace_back();
    for (std::int64_t strip = 0; strip < strip_count; ++strip) {
      double survivors = 0;
      double measured = improvements;
      for (const SampledRun& run : std::span(runs).subspan(strip * per_strip, per_strip)) {
        const double share = surviving_share(run, shape, table);
        const double each = 1 / static_cast<double>(per_strip);
        survivors += each * std::min(share * run.scatter, model.in_halves ? 0.6 : 1);
        measured += each * (share * run.ties + (run.misfits.front() >= 0 ? copies : 0));
      }
      strips[strip] = model.cost(shape, survivors, measured);
    }
  }
  return costs;
}

}  // namespace locum::mp
