// Predicts how long work takes on a device, and how large its tasks should be.
#pragma once

#include <mutex>

namespace locum::detail {

/// How fast a variant runs a program on a device: at first a guess, then as measured.
class SpeedModel {
 public:
  /// `guess` is in operations a second, or 0. Tasks are sized to take `target` seconds.
  /// Unless the guess is `trusted`, the first task is small, for a device may claim anything.
  SpeedModel(double guess, bool trusted, double target);

  /// The expected time, transfers aside.
  double seconds_for(double operations) const;
  /// The most operations that the next task should have.
  double task_operations() const;

  /// `overhead` is the expected part of `seconds` that went on messages and transfers.
  void record(double operations, double seconds, double overhead);

 private:
  void learn_speed(double operations, double seconds, double overhead);
  void learn_size(double operations, double seconds);

  mutable std::mutex mutex_;
  bool trusted_;
  double target_;
  double speed_;
  double task_operations_;
  bool was_slow_ = false;
  double fixed_seconds_ = 0;  ///< What the last two tasks both took beyond their speed's worth.
  double last_extra_ = 0;
  double latency_ = 0;  ///< What a task takes however small it is.
  double last_operations_ = 0;
  double last_seconds_ = 0;
};

}  // namespace locum::detail
