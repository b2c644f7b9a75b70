// Runs many profiles as one call, with one progress, one way to stop, and one report.
#pragma once

#include "locum/matrix_profile.hpp"

namespace locum::anomaly {

class Work {
 public:
  /// `cost` is that of all the steps to come. The arguments outlive the object.
  Work(Runtime& runtime, const Control& control, double cost)
      : runtime_(runtime), control_(control), total_(cost) {}

  /// Ends one step and begins the next.
  void begin(double cost);
  /// Tells the caller of the progress. Throws `Error` if the call is cancelled.
  void check();

  /// As `matrix_profiles`, as the bulk of the present step. Without `against`, self-joins.
  std::vector<Profile> profiles(const ArrayView& series, const std::optional<ArrayView>& against,
                                ProfileOptions options);

  /// `whole`, with what every profile met, and the device that did most.
  Report report(Report whole) const;

 private:
  void record(const Report& part);

  Runtime& runtime_;
  const Control& control_;
  double total_;
  double before_ = 0;  ///< The cost of the steps that have ended.
  double step_ = 0;
  double step_share_ = 0;
  Report parts_;
};

}  // namespace locum::anomaly
