// Adds up the progress and the reports of a call's profiles.
#include "work.hpp"

#include <algorithm>

#include "locum/error.hpp"

namespace locum::anomaly {

void Work::begin(double cost) {
  before_ += step_;
  step_ = cost;
  step_share_ = 0;
  check();
}

void Work::check() {
  if (control_.progress)
    control_.progress(std::min(0.999, (before_ + step_ * step_share_) / total_));
  if (control_.stop.stop_requested()) {
    throw Error(Outcome::cancelled, "the call was cancelled", report({.kernel = "anomalies"}));
  }
  if (control_.deadline && std::chrono::steady_clock::now() >= *control_.deadline) {
    throw Error(Outcome::cancelled, "the deadline passed", report({.kernel = "anomalies"}));
  }
}

std::vector<Profile> Work::profiles(const ArrayView& series,
                                    const std::optional<ArrayView>& against,
                                    ProfileOptions options) {
  options.control = {control_.deadline, control_.stop};
  if (control_.progress) {
    options.control.progress = [this](double share) {
      step_share_ = std::max(step_share_, share);
      check();
    };
  }
  std::vector<Profile> found = against ? matrix_profiles(runtime_, series, *against, options)
                                       : matrix_profiles(runtime_, series, options);
  record(found.front().report);
  return found;
}

void Work::record(const Report& part) {
  for (Attempt attempt : part.attempts) {
    attempt.share *= static_cast<float>(step_ / total_);
    const auto like = std::ranges::find_if(parts_.attempts, [&](const Attempt& other) {
      return other.outcome == attempt.outcome && other.device == attempt.device &&
             other.variant == attempt.variant && other.message == attempt.message;
    });
    if (like != parts_.attempts.end()) {
      attempt.count += like->count;
      attempt.seconds += like->seconds;
      attempt.share += like->share;
      attempt.remembered = attempt.remembered && like->remembered;
      parts_.attempts.erase(like);
    }
    parts_.attempts.push_back(std::move(attempt));
  }
  for (const Report::Stage& stage : part.stages) {
    const auto like = std::ranges::find_if(parts_.stages, [&](const Report::Stage& other) {
      return other.name == stage.name && other.device == stage.device &&
             other.variant == stage.variant;
    });
    if (like == parts_.stages.end()) {
      parts_.stages.push_back(stage);
    } else {
      like->seconds += stage.seconds;
    }
  }
  for (const Report::Device& device : part.devices) {
    if (std::ranges::count(parts_.devices, device.id, &Report::Device::id) == 0) {
      parts_.devices.push_back(device);
    }
  }
}

Report Work::report(Report whole) const {
  whole.attempts = parts_.attempts;
  whole.stages = parts_.stages;
  whole.devices = parts_.devices;
  float most = -1;
  for (const Attempt& attempt : whole.attempts) {
    if (attempt.outcome != Outcome::ok || attempt.share < most) continue;
    most = attempt.share;
    whole.device = attempt.device;
    whole.variant = attempt.variant;
  }
  return whole;
}

}  // namespace locum::anomaly
