// Distances between windows, computed directly in f64.
#include "matrix_profile/reference.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace locum::mp::reference {

std::vector<double> values(const ArrayView& samples) {
  if (samples.dtype() == DType::f32) {
    return {samples.data<float>(), samples.data<float>() + samples.size()};
  }
  return {samples.data<double>(), samples.data<double>() + samples.size()};
}

Shape shape(const ArrayView& samples, std::int64_t first, std::int64_t window) {
  Shape x = values(samples.slice(0, first, window));
  double largest = std::numeric_limits<double>::min();
  for (const double value : x) {
    if (!std::isfinite(value)) return {};
    largest = std::max(largest, std::abs(value));
  }
  // Scaling by a power of two and subtracting a sample lose nothing to a large scale or offset.
  const double scale = std::ldexp(1.0, -std::ilogb(largest));
  const double origin = x.front() * scale;
  for (double& value : x) value = value * scale - origin;
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(window);
  for (double& value : x) value -= mean;
  const double norm = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  for (double& value : x) value = norm == 0 ? 0 : value / norm;
  return x;
}

double gap(const Shape& a, const Shape& b) {
  if (a.empty() || b.empty()) return std::numeric_limits<double>::infinity();
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum / 2;
}

double distance(const ArrayView& a, const ArrayView& b, bool raw) {
  const std::int64_t window = a.size();
  if (!raw) {
    return std::sqrt(2 * static_cast<double>(window) *
                     gap(shape(a, 0, window), shape(b, 0, window)));
  }
  double length = 0;
  for (std::int64_t k = 0; k < window; ++k)
    length = std::hypot(length, sample(a, k) - sample(b, k));
  return std::isnan(length) ? std::numeric_limits<double>::infinity() : length;
}

double minkowski(std::span<const double> a, std::span<const double> b, double p) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double size = std::abs(a[k] - b[k]);
    if (!std::isfinite(size)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, size);
  }
  if (largest == 0) return 0;
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double size = std::abs(a[k] - b[k]);
    sum += p == 1 ? size : std::pow(size / largest, p);
  }
  return p == 1 ? sum : largest * std::pow(sum, 1 / p);
}

bool is_constant(const Shape& shape) {
  return !shape.empty() && std::ranges::all_of(shape, [](double value) { return value == 0; });
}

}  // namespace locum::mp::reference
