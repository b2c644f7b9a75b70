// Spot-checks a result when it is read, if it stayed on its device when it was made.
#pragma once

#include <optional>

#include "base/failure.hpp"
#include "locum/kernel.hpp"

namespace locum::detail {

class Device;
class JobState;
struct Origin;

/// The spot checks that a result missed by staying on its device, made once it has come back. Its
/// recipe is followed again, but each task is only checked.
class LateSpotCheck {
 public:
  /// If `result` is wrong, blames the variant that made it and throws a `Failure`. It does nothing
  /// unless the inputs are on the host, and the recipe's tasks write the result directly.
  static void check(JobState& job, Device& device, const Origin& origin, const MutableView& result,
                    double seconds);

  void run(Stage& stage);
  void to_host(const ArrayView& view) const;

 private:
  LateSpotCheck(const MutableView& result, double seconds) : result_(result), seconds_(seconds) {}
  bool in_result(const ArrayView& view) const;

  MutableView result_;
  double seconds_;
  std::optional<Failure> failure_;
  Program failed_program_;
};

}  // namespace locum::detail
