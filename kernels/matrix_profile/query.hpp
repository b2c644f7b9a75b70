// The distances from one query to the windows of a series, from which a search picks its matches.
#pragma once

#include <vector>

#include "locum/neighbors.hpp"
#include "matrix_profile/encoding.hpp"

namespace locum::mp {

class Query {
 public:
  /// `job` and both views outlive this. Rejects a query with fewer than 3 samples besides its gaps.
  Query(Job& job, const ArrayView& series, const ArrayView& query, bool raw, double p = 2);

  /// To every window, computed on a device.
  std::vector<double> distances() const;
  /// Whether a device may compute those in f32.
  bool may_use_f32() const { return encoding_.metric.type == DType::f32; }
  /// To one window, computed on the host in f64.
  double distance_to(std::int64_t index) const;

  /// Gives `distances` those of constant windows, where the caller's masks say that there are more.
  void mark_constants(const Comparison& comparison, std::span<double> distances) const;

 private:
  Job& job_;
  Encoding encoding_;
  Samples series_;
  Samples query_;
  std::vector<std::int64_t> present_;  ///< Where the query has no gap.
};

}  // namespace locum::mp
