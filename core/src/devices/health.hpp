// A device's losses, and the rest that it gets after each.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/monitor.hpp"
#include "base/settings.hpp"
#include "locum/runtime.hpp"

namespace locum::detail {

/// Rests a lost device, or a driver that did not start, for a pause that grows with each loss.
class Health {
 public:
  explicit Health(const Settings& settings)
      : first_pause_(settings.rest), timeout_(settings.timeout) {}

  /// `seconds` is what the failure cost. It lengthens the pause, so that a driver that hangs takes
  /// an ever smaller share of the host's time. A cancelled call whose worker had to be killed
  /// counts only once such silences add up to the timeout: short deadlines must not hide a hang.
  void record_loss(Failure failure, double seconds);
  void record_failure(const Failure& failure);
  void record_success() {
    losses_.store(0, std::memory_order_relaxed);
    silence_.store(0, std::memory_order_relaxed);
  }

  bool resting() const;
  /// Throws the loss again, as remembered, until the pause is over.
  void throw_if_resting() const;
  void describe(DeviceInfo& info) const;

 private:
  double resting_seconds() const;

  double first_pause_;
  double timeout_;
  std::atomic<double> silence_ = 0;
  std::atomic<int> losses_ = 0;
  mutable std::mutex mutex_;
  Clock::time_point lost_at_;
  double pause_ = 0;
  Failure loss_;
  std::optional<Failure> last_failure_;
};

}  // namespace locum::detail
