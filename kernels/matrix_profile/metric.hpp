// What a sweep minimises, for normalised and for raw distances.
#pragma once

#include "matrix_profile/reference.hpp"

namespace locum::mp {

/// What a sweep minimises, its gap: one less the correlation or, if raw, the squared distance of
/// the scaled samples. tasks/matrix_profile.h says how a gap is encoded in 32 bits.
struct Metric {
  DType type = DType::f64;
  bool raw = false;
  double scale = 1;  ///< A power of two, if raw.
  double p = 2;      ///< The power of a raw distance. Only a joint sweep takes another.

  /// The encoded gap that every cell beats.
  float no_gap() const;
  float encoded_gap(double distance, std::int64_t window) const;
  double decode(float encoded) const;

  /// A window, and the gap between two, as the reference computes them.
  reference::Shape shape(const ArrayView& samples, std::int64_t first, std::int64_t window) const;
  double gap(const reference::Shape& a, const reference::Shape& b) const;
  /// How far a device's gap for this window may be from the true one.
  double tolerance(const reference::Shape& window, double gap) const;
};

}  // namespace locum::mp
