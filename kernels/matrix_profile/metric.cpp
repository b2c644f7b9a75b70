// Converts between distances and encoded gaps, and gives their tolerances.
#include "matrix_profile/metric.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "locum/tasks/matrix_profile.h"

namespace locum::mp {

float Metric::no_gap() const {
  return raw ? std::bit_cast<float>(std::uint32_t{LOCUM_MP_NO_RAW_GAP}) : LOCUM_MP_NO_GAP;
}

float Metric::encoded_gap(double distance, std::int64_t window) const {
  if (!std::isfinite(distance)) return no_gap();
  if (!raw) return static_cast<float>(distance * distance / (2 * static_cast<double>(window)));
  const double squared = (distance * scale) * (distance * scale);
  if (type == DType::f32) return static_cast<float>(squared);
  return std::bit_cast<float>(
      static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(squared) >> 32));
}

double Metric::decode(float encoded) const {
  if (!raw || type == DType::f32) return encoded;
  return std::bit_cast<double>(std::uint64_t{std::bit_cast<std::uint32_t>(encoded)} << 32);
}

reference::Shape Metric::shape(const ArrayView& samples, std::int64_t first,
                               std::int64_t window) const {
  if (!raw) return reference::shape(samples, first, window);
  reference::Shape x = reference::values(samples.slice(0, first, window));
  for (double& value : x) {
    if (!std::isfinite(value)) return {};
    value *= scale;
  }
  return x;
}

double Metric::gap(const reference::Shape& a, const reference::Shape& b) const {
  return reference::gap(a, b) * (raw ? 2 : 1);
}

// Raw errors scale with the window's squared norm, which is 1 for a normalised window.
double Metric::tolerance(const reference::Shape& window, double gap) const {
  if (!raw) return type == DType::f32 ? 1e-3 : 1e-8 + 1e-6 * gap;
  double mean = 0;
  double squares = 0;
  for (const double value : window)
    mean += (value - window[0]) / static_cast<double>(window.size());
  for (const double value : window)
    squares += (value - window[0] - mean) * (value - window[0] - mean);
  return type == DType::f32 ? 2e-3 * squares + 1e-3 * gap + std::numeric_limits<float>::min()
                            : 2e-8 * squares + 1e-6 * gap + std::numeric_limits<double>::min();
}

}  // namespace locum::mp
