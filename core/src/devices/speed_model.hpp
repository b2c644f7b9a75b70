// Predicts how long work takes on a device, and how large its tasks should be.
#pragma once

#include <mutex>

namespace locum::detail {

/// How fast a variant runs a program on a device: at first a guess, then as measured.
class SpeedModel {
 public:
  struct Plan {
    double guess = 0;      ///< In operations a second, or 0 if there is none.
    bool trusted = false;  ///< If not, the first task is small, for a device may claim anything.
    double task_seconds = 0;
    /// The device may be reset during a long launch, so its tasks are shorter than `task_seconds`.
    bool watchdog = false;
  };

  explicit SpeedModel(const Plan& plan);

  /// The expected time, transfers aside.
  double seconds_for(double operations) const;
  /// Whether that rests on measurements, and no longer on the guess.
  bool measured() const;
  /// The most operations that the next task should have.
  double task_operations(bool first_of_stage) const;

  /// `overhead` is the expected part of `seconds` that went on messages and transfers.
  void record(double operations, double seconds, double overhead, bool whole_stage = true);

 private:
  bool forgives(double operations, double busy);
  void learn_speed(double operations, double seconds, double overhead);
  void learn_latency(double operations, double seconds);
  void learn_size(double operations, double seconds);

  mutable std::mutex mutex_;
  bool trusted_;
  bool watchdog_;
  double target_;  ///< Seconds for a task.
  double speed_;
  double first_operations_;
  double task_operations_;
  int tasks_ = 0;  ///< Counted only until the speed is measured.
  bool measured_ = false;
  bool lengthened_ = false;
  bool was_slow_ = false;
  double forgiven_seconds_ = 0;
  double fixed_seconds_ = 0;  ///< What the last two tasks both took beyond their speed's worth.
  double last_extra_ = 0;
  double latency_ = 0;  ///< What a task takes however small it is.
  /// The first of the latest tasks that all overran the target; zeros if the last one did not.
  double overrun_operations_ = 0;
  double overrun_seconds_ = 0;
};

}  // namespace locum::detail
