// Brings a column of any real type to a common scale.
#include "signal.hpp"

#include <cmath>
#include <complex>

namespace locum::anomaly {
namespace {

/// Far beyond any other sample, and yet its square can be summed in f32.
constexpr double farthest = 1e8;
/// Differences this small are rounding, since the profiles are searched in f32.
constexpr double finest = 1e-5;

template <class T>
T sample_at(const ArrayView& series, std::int64_t row) {
  return static_cast<const T*>(series.data())[row * series.strides()[0]];
}

/// Quartered, so that differences of differences do not overflow. Integers count from the first,
/// since a double may not hold them whole.
Values quarters_of(const ArrayView& series) {
  Values values(static_cast<std::size_t>(series.size()));
  with_type(series.dtype(), [&]<class T>(T) {
    for (std::int64_t row = 0; row < series.size(); ++row) {
      const T sample = sample_at<T>(series, row);
      double value = 0;
      if constexpr (std::is_integral_v<T>) {
        const T first = sample_at<T>(series, 0);
        const std::uint64_t distance = static_cast<std::uint64_t>(std::max(sample, first)) -
                                       static_cast<std::uint64_t>(std::min(sample, first));
        value = static_cast<double>(distance) * (sample < first ? -1 : 1);
      } else {
        value = std::real(sample);
      }
      values[row] = std::isfinite(value) ? value / 4 : gap;
    }
  });
  return values;
}

/// The median of the distances that are not 0, since most of a series may rest at one value.
double usual_distance(ValueSpan values, double middle) {
  Values distances;
  for (const double value : values) {
    if (std::abs(value - middle) > 0) distances.push_back(std::abs(value - middle));
  }
  return quantile(distances, 0.5);
}

/// The recorder's resolution is a small step that the series takes often. A few smaller ones, as
/// where a gap was filled, do not hide it, if the series also stands still at times.
double resolution(ValueSpan values) {
  Values steps;
  std::size_t still = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double step = std::abs(values[i] - values[i - 1]);
    if (step > 0) steps.push_back(step);
    if (step == 0) ++still;
  }
  if (steps.empty()) return 0;
  const auto taken = [&](double size, double slack) {
    return std::ranges::count_if(steps,
                                 [&](double step) { return std::abs(step - size) < slack * size; });
  };
  const double common = quantile(steps, 0.3);
  if (still > steps.size() / 8 && taken(common, 0.01) > 16 + std::ssize(steps) / 4) return common;
  const double least = std::ranges::min(steps);
  return taken(least, 0.5) < 16 ? 0 : least;
}

Values with_short_gaps_filled(Values values) {
  std::int64_t known = -1;
  for (std::int64_t row = 0; row < std::ssize(values); ++row) {
    if (std::isnan(values[row])) continue;
    for (std::int64_t i = known + 1; known >= 0 && row - known <= 3 && i < row; ++i) {
      const double share = static_cast<double>(i - known) / static_cast<double>(row - known);
      values[i] = values[known] + share * (values[row] - values[known]);
    }
    known = row;
  }
  return values;
}

}  // namespace

Signal::Signal(const ArrayView& series, std::int64_t normal)
    : source(series), normal_until(normal), values(quarters_of(series)) {
  const double middle = quantile(values, 0.5);
  const double unit = usual_distance(values, middle);
  if (unit == 0) return;
  scale = std::min(4 * unit, std::numeric_limits<double>::max());
  for (double& value : values) value = std::clamp((value - middle) / unit, -farthest, farthest);
  quantum = std::max(finest, resolution(values));
  bridged = with_short_gaps_filled(values);
}

double Signal::original(std::int64_t row) const {
  return with_type(source.dtype(), [&]<class T>(T) {
    return static_cast<double>(std::real(sample_at<T>(source, row)));
  });
}

}  // namespace locum::anomaly
