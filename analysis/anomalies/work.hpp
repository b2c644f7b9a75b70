// Runs the detectors' profiles as steps of one call.
#pragma once

#include "../composite_job.hpp"
#include "locum/matrix_profile.hpp"

namespace locum::anomaly {

class Work {
 public:
  /// `cost` is that of all the steps to come. The arguments outlive the object.
  Work(Runtime& runtime, analysis::CompositeJob& job, double cost)
      : runtime_(runtime), job_(job), total_(cost) {}

  /// Ends one step and begins the next.
  void begin(double cost) {
    from_ = to_;
    to_ += 0.99 * cost / total_;  // The rest is for the verdicts.
    check();
  }
  /// Throws `Error` if the call must stop.
  void check() { job_.poll(); }

  /// As `matrix_profiles`, as the bulk of the present step. Without `against`, self-joins.
  std::vector<Profile> profiles(const ArrayView& series, const std::optional<ArrayView>& against,
                                ProfileOptions options) {
    options.control = job_.part(from_, to_);
    std::vector<Profile> found = against ? matrix_profiles(runtime_, series, *against, options)
                                         : matrix_profiles(runtime_, series, options);
    Report& report = found.front().report;
    for (Attempt& attempt : report.attempts) attempt.share *= static_cast<float>(to_ - from_);
    job_.add(report);
    return found;
  }

 private:
  Runtime& runtime_;
  analysis::CompositeJob& job_;
  double total_;
  double from_ = 0;  ///< The shares of the call between which the present step lies.
  double to_ = 0;
};

}  // namespace locum::anomaly
