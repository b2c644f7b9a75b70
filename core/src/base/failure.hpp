// The exception that the core uses within itself.
#pragma once

#include <cstdint>
#include <string>

#include "locum/report.hpp"

namespace locum::detail {

/// Thrown inside the core when an attempt fails. Callers see an `Attempt` or an `Error` instead.
struct Failure {
  Outcome outcome = Outcome::device_lost;
  std::string message{};
  std::int32_t code = 0;
  bool this_task_only = false;
  bool remembered = false;
  bool overran = false;  ///< The bytes just past a result were changed.
  bool killed_worker = false;
  std::string ran_as{};  ///< The variant whose code was running, if the plugin named one.

  bool loses_device() const { return outcome >= Outcome::device_lost; }
  bool ends_call() const {
    return outcome == Outcome::cancelled || outcome == Outcome::bad_argument;
  }
  /// Whether another variant on the same device is worth a try.
  bool blames_variant() const {
    return outcome >= Outcome::launch_refused && outcome <= Outcome::wrong_result;
  }
  Failure recalled() const { return {outcome, message, code, this_task_only, true}; }

  Attempt attempt(const std::string& device, const std::string& variant = {},
                  double seconds = 0) const {
    return {device, variant, outcome, code, message, seconds, 1, remembered};
  }
};

}  // namespace locum::detail
