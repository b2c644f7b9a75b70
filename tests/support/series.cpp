#include "support/series.hpp"

#include <algorithm>
#include <random>
#include <span>

namespace locum::test {
namespace {

double shaped(std::string_view kind, std::int64_t i, std::int64_t count, double noise,
              double walk) {
  const auto time = static_cast<double>(i);
  if (kind == "noise") return noise;
  if (kind == "sine") return std::sin(time / 17) + noise / 100;
  if (kind == "periodic") return static_cast<double>(i % 37 * (i % 37) % 11);
  if (kind == "decay") return noise * std::exp(-60 * time / static_cast<double>(count));
  return kind == "steps" ? std::floor(walk / 3) : walk;
}

/// Falls by 25 powers of ten in a window, and stays there.
double fading(std::int64_t age, std::int64_t window) {
  return std::pow(1e-25, std::min(1.0, static_cast<double>(age) / static_cast<double>(window)));
}

double gap_for(double noise) {
  if (noise > 1) return inf;
  return nan;
}

}  // namespace

std::vector<double> uniform(std::int64_t count) {
  std::minstd_rand generator(1);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(generator()) / 2147483647;
  return values;
}

std::vector<double> make_series(std::string_view kind, std::int64_t count, std::int64_t window,
                                std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::normal_distribution<double> normal;
  const auto one_in = [&](std::int64_t n) { return generator() % n == 0; };
  std::vector<double> values(count);
  double level = 0;
  double scale = 1;
  double offset = 0;
  bool stuck = false;
  for (std::int64_t i = 0; i < count; ++i) {
    const double noise = normal(generator);
    if (kind == "flat" && one_in(3 * window)) stuck = !stuck;
    if (kind == "scales" && one_in(3 * window)) scale = std::pow(10.0, std::tanh(noise) * 30);
    if (kind == "levels" && one_in(9 * window)) offset = 1e5 * std::round(noise);
    level += stuck ? 0 : noise;
    double& value = values[i] =
        kind == "levels" ? offset + noise : shaped(kind, i, count, noise, level * scale);
    if (kind == "bursts") value = noise * fading(i % (2 * window), window);
    if (kind == "spiky" && one_in(3 * window)) value = 1e9 * noise;
    if (kind == "gaps" && one_in(3 * window)) value = gap_for(noise);
  }
  return values;
}

std::vector<double> Windows::shape(std::int64_t index) const {
  const auto part = std::span(series_).subspan(index, window_);
  long double mean = 0;
  long double squares = 0;
  for (const long double value : part) mean += (value - part[0]) / window_;
  if (!std::isfinite(mean)) return {};
  if (raw_) return {part.begin(), part.end()};
  for (const long double value : part)
    squares += (value - part[0] - mean) * (value - part[0] - mean);
  const long double inverse = squares == 0 ? 0 : 1 / std::sqrt(squares / window_);
  std::vector<double> result(window_);
  for (std::int64_t k = 0; k < window_; ++k) {
    result[k] = static_cast<double>((part[k] - part[0] - mean) * inverse);
  }
  return result;
}

std::vector<std::vector<double>> Windows::shapes() const {
  std::vector<std::vector<double>> all(count());
  for (std::int64_t i = 0; i < count(); ++i) all[i] = shape(i);
  return all;
}

double squared_distance(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.empty() || b.empty()) return inf;
  double sum = 0;
  const double* x = a.data();
  const double* y = b.data();
  for (std::size_t k = 0, size = a.size(); k < size; ++k) sum += (x[k] - y[k]) * (x[k] - y[k]);
  return sum;
}

double least_squared_distance(const std::vector<double>& row,
                              const std::vector<std::vector<double>>& columns, std::int64_t first,
                              std::int64_t end) {
  double least = inf;
  for (std::int64_t j = std::max<std::int64_t>(first, 0);
       j < std::min<std::int64_t>(end, std::ssize(columns)); ++j) {
    if (row.empty() || columns[j].empty()) continue;
    double sum = 0;
    for (std::size_t k = 0; k < row.size() && sum < least; ++k) {
      sum += (row[k] - columns[j][k]) * (row[k] - columns[j][k]);
    }
    least = std::min(least, sum);
  }
  return least;
}

double allowed_excess(double best, const std::vector<double>& row, bool f32, bool raw) {
  const auto window = static_cast<double>(row.size());
  double mean = 0;
  double squares = raw ? 0 : window;
  for (const double value : row) mean += (value - row[0]) / window;
  for (const double value : row) squares += raw ? std::pow(value - row[0] - mean, 2) : 0;
  return f32 ? 2e-3 * squares + (raw ? 1e-3 * best : 0) : 2e-8 * squares + 1e-6 * best;
}

}  // namespace locum::test
