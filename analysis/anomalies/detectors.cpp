// Which detectors there are, and their curves.
#include "detectors.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace locum::anomaly {
namespace {

/// A long window is averaged down to at most this many samples, which also quiets noise.
constexpr std::int64_t most_samples = 32;
/// A window has thousands of rivals within this many, so time need not grow with the square.
constexpr std::int64_t longest_part = 1 << 16;
/// For rarity: how many parts a window is compared with, and the most samples of each.
constexpr std::int64_t reference_parts = 8;
constexpr std::int64_t longest_reference = 1024;
/// A difference of less than this share of the usual variation is no news.
constexpr double negligible = 0.03;

std::vector<float> narrowed(ValueSpan values, std::int64_t size) {
  std::vector<float> result(static_cast<std::size_t>(size), static_cast<float>(gap));
  std::ranges::transform(values, result.begin(), [](double x) { return static_cast<float>(x); });
  return result;
}

/// Each window's distance to the nearest in its part of the series.
Values nearest_distances(ValueSpan samples, std::int64_t width, bool raw, Work& work) {
  const std::int64_t windows = std::ssize(samples) - width + 1;
  const std::int64_t parts = (windows + longest_part - 1) / longest_part;
  const std::int64_t each = (windows + parts - 1) / parts;
  const std::vector<float> padded = narrowed(samples, parts * each + width - 1);
  const ArrayView rows(padded.data(), {parts, each + width - 1}, {each, 1});
  Values result;
  result.reserve(padded.size());
  for (const Profile& part :
       work.profiles(rows, std::nullopt, {.window = width, .exclusion = width, .raw = raw})) {
    result.insert(result.end(), part.distance.begin(), part.distance.end());
  }
  result.resize(static_cast<std::size_t>(windows));
  return result;
}

/// Each window's distance to the part of the first `known` samples that is nearest but `passed`.
Values distances_to_parts(ValueSpan samples, std::int64_t width, std::int64_t known,
                          std::int64_t passed, Work& work) {
  const std::int64_t windows = std::ssize(samples) - width + 1;
  const std::int64_t step = known / reference_parts;
  Values result(static_cast<std::size_t>(windows), gap);
  if (step < 3 * width) return result;
  const std::vector<float> all = narrowed(samples, std::ssize(samples));
  const ArrayView parts(all.data(), {reference_parts, std::min(step, longest_reference)},
                        {step, 1});
  // In slices, since each of the parts has a profile of its own.
  constexpr std::int64_t slice = 1 << 19;
  for (std::int64_t first = 0; first < windows; first += slice) {
    const std::int64_t count = std::min(slice, windows - first);
    const std::vector<Profile> found = work.profiles(ArrayView(&all[first], {count + width - 1}),
                                                     parts, {.window = width, .raw = true});
    std::array<double, reference_parts> distances{};
    for (std::int64_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < distances.size(); ++k) distances[k] = found[k].distance[i];
      std::ranges::sort(distances);
      result[first + i] = distances[passed];
    }
  }
  return result;
}

/// Their sizes, where those under `floor` hardly differ.
Values floored(Values curve, double floor) {
  for (double& value : curve) value = std::sqrt(value * value + floor * floor);
  return curve;
}

Values profile_curve(const Detector& detector, const Signal& signal, Work& work) {
  const std::int64_t width = detector.window / detector.pool;
  const bool raw = detector.measure != Measure::shape;
  Values samples = pooled(detector.pool > 1 ? signal.bridged : signal.values, detector.pool);
  if (raw && detector.measure != Measure::level) samples = centred(samples, width / 2);
  work.check();

  // A window's own part is nearest, and without a normal beginning a few more may hold twins.
  const bool told = signal.normal_until > 0;
  Values curve =
      detector.is_self_join()
          ? nearest_distances(samples, width, raw, work)
          : distances_to_parts(samples, width,
                               (told ? signal.normal_until : signal.size()) / detector.pool,
                               told ? 1 : reference_parts / 2, work);

  const Values deviation = rolling_deviation(samples, width);
  const double usual = std::max(quantile(deviation, raw ? 0.75 : 0.5), signal.quantum / 4);
  // Cycles seldom line up to the sample, which matters most in a short window.
  const double slight = std::max(negligible, 0.8 / static_cast<double>(width));
  const double floor = slight * std::sqrt(static_cast<double>(width)) * (raw ? usual : 1);
  for (std::size_t i = 0; i < curve.size(); ++i) {
    // Normalising blows a quiet window up into noise, so its shape counts for less.
    const double loudness = raw ? 1 : deviation[i] / (deviation[i] + usual / 2);
    curve[i] = std::isfinite(curve[i]) ? curve[i] * loudness : gap;
  }
  work.check();
  return floored(smoothed(curve, width / 8), floor);
}

Values spike_curve(const Signal& signal) {
  const double usual_change = quantile(rolling_range(signal.values, 2), 0.75);
  return floored(protrusions(signal.values), std::max(signal.quantum, usual_change));
}

Values step_curve(const Signal& signal, std::int64_t width) {
  const Values means = rolling_mean(signal.bridged, width / 2);
  Values curve(means.begin() + width / 2, means.end());
  for (std::size_t i = 0; i < curve.size(); ++i) curve[i] -= means[i];
  // A trend is a step in every window, so each is set beside those that adjoin it.
  for (std::int64_t first = 0; first < width; ++first) {
    Values comb;
    for (std::int64_t i = first; i < std::ssize(curve); i += width) comb.push_back(curve[i]);
    comb = protrusions(comb);
    for (std::int64_t k = 0; k < std::ssize(comb); ++k) curve[first + k * width] = comb[k];
  }
  // A window of whole cycles has almost no step, and the least wobble would stand out.
  const double usual = quantile(rolling_deviation(signal.bridged, width), 0.75);
  return floored(std::move(curve), signal.quantum / 2 + usual / 5);
}

Values rolling_curve(const Detector& detector, const Signal& signal) {
  const std::int64_t width = detector.window;
  const bool of_range = detector.measure == Measure::calm;
  // A filled gap is smooth, so only a long window may hold one.
  const Values& samples = width > most_samples ? signal.bridged : signal.values;
  Values curve = of_range ? rolling_range(samples, width) : rolling_mean(bends(samples), width - 2);
  if (detector.measure == Measure::roughness) {
    const double floor = signal.quantum + negligible * quantile(curve, 0.75);
    for (double& value : curve) value += floor;
  } else {
    // A coarse recorder is still for a while by chance.
    const double step = signal.quantum * (of_range ? 2 : 10 / static_cast<double>(width));
    const double floor = step + negligible * quantile(curve, 0.5);
    for (double& value : curve) value = floor / (value + floor);
  }
  return smoothed(curve, width / 8);
}

}  // namespace

double Detector::weight(std::int64_t rows) const {
  // In the order of `Measure`. A z-normalised distance is bounded, so its ratios are small.
  const std::array weights{1.7, 1.1, 0.6, 0.6, 1.15, 1.3, 1.1, 1.5, 1.05, 0.9};
  return weights.at(static_cast<std::size_t>(measure)) /
         (1 + 5 * std::sqrt(static_cast<double>(window) / static_cast<double>(rows)));
}

double Detector::cost(std::int64_t rows) const {
  const std::int64_t samples = rows / pool;
  const std::int64_t rivals = is_self_join()               ? std::min(samples, longest_part) / 2
                              : measure == Measure::rarity ? reference_parts * longest_reference
                                                           : 0;
  return static_cast<double>(samples) * static_cast<double>(rivals + 300);
}

std::vector<Detector> detectors_for(std::int64_t rows) {
  std::vector<Detector> all{{Measure::stuck, 4}, {Measure::spike, 1}};
  const std::int64_t longest = std::min(rows / 8, std::max<std::int64_t>(1024, rows / 256));
  for (std::int64_t window = 4; window <= longest; window *= 2) {
    all.push_back({Measure::roughness, window});
    if (window < 8) continue;
    all.push_back({Measure::smoothness, window});
    all.push_back({Measure::calm, window});
    const std::int64_t pool = std::max<std::int64_t>(1, window / most_samples);
    for (const Measure measure : {Measure::shape, Measure::motion}) {
      all.push_back({measure, window, pool});
      if (pool > 1) all.push_back({measure, window * 3 / 4, pool});
    }
    if (window >= 32) all.push_back({Measure::step, window});
    const bool even = std::countr_zero(static_cast<std::uint64_t>(window)) % 2 == 0;
    if (even) all.push_back({Measure::level, window, pool});
    if (window >= 16)
      all.push_back({Measure::rarity, window, std::max<std::int64_t>(2, window / 16)});
  }
  return all;
}

Values curve_of(const Detector& detector, const Signal& signal, Work& work) {
  if (detector.measure == Measure::spike) return spike_curve(signal);
  if (detector.measure == Measure::step) return step_curve(signal, detector.window);
  return detector.measure <= Measure::rarity ? profile_curve(detector, signal, work)
                                             : rolling_curve(detector, signal);
}

}  // namespace locum::anomaly
