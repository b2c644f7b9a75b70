// Puts a call's series in a type that every device computes in, without changing any distance.
#pragma once

#include <optional>

#include "locum/kernel.hpp"
#include "matrix_profile/metric.hpp"

namespace locum::mp {

struct Encoding {
  Metric metric;
  /// For raw distance, the bits of what is subtracted from 64-bit integers, in every series alike.
  std::uint64_t origin = 0;
  bool lifts_subnormals = true;  ///< Whether a series that has them is scaled, if it may be.
};

/// For the windows of `a` against those of `b`, which may be the same view. The type is f32 if both
/// are, and can be searched so on any device; otherwise f64.
Encoding encoding_for(const ArrayView& a, const ArrayView& b, bool raw);

/// The same, with the scale of a raw sweep. Rejects series whose range no scale can hold.
Encoding sweep_encoding_for(Job& job, const ArrayView& a, const ArrayView& b, bool raw,
                            std::int64_t window);

/// The same for a joint sweep of `members` series, whose distances are summed as floats.
Encoding joint_encoding_for(Job& job, const ArrayView& a, const ArrayView& b, bool raw, double p,
                            std::int64_t window, std::int64_t members);
/// The least distance that such a sweep resolves, once it is scaled. It is 1 over the greatest.
double joint_resolution(const Metric& metric);

/// A series, dense and encoded. It borrows one that is so already.
class Samples {
 public:
  Samples(const ArrayView& series, const Encoding& encoding);
  const ArrayView& view() const { return view_; }

 private:
  Array converted_;
  ArrayView view_;
};

}  // namespace locum::mp
