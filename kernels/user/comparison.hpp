// Compares an array as a device wrote it with the stand-in's.
#pragma once

#include "user/plan.hpp"

namespace locum::user {

/// Rows of bytes that hold elements of one parameter.
class Comparison {
 public:
  /// `dtype` is the caller's array's. `uses_floats` is as in `Signature`.
  Comparison(const Parameter& parameter, DType dtype, std::optional<double> tolerance,
             bool uses_floats);

  /// `before` is what both started from, or null for zeros.
  Fault compare(const ArrayView& got, const ArrayView& expected, const void* before) const;

 private:
  template <class T>
  Fault compare_field(const ArrayView& got, const ArrayView& expected, const void* before,
                      std::span<const std::int64_t> offsets) const;

  std::int64_t stride_;
  /// Where the numbers of each dtype lie in an element. Padding may hold anything.
  std::map<DType, std::vector<std::int64_t>> offsets_;
  std::optional<double> tolerance_;
  bool uses_floats_;
};

/// Whether `row` differs from `before`, which is null for zeros.
bool has_changed(const ArrayView& row, const void* before);

}  // namespace locum::user
