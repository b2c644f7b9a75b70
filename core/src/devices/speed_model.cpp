// Learns speeds and task sizes from the tasks that have finished.
#include "devices/speed_model.hpp"

#include <algorithm>
#include <utility>

namespace locum::detail {
namespace {

constexpr double default_guess = 1e9;
// A guess may be far too high, so the first task is this much smaller. Tasks grow as fast.
constexpr double caution = 8;
// A task shorter than this is mostly fixed cost, in the host's process or in a worker.
constexpr double brief_at_home = 200e-6;
constexpr double brief_away = 10e-3;
// Intel's driver resets a GPU after 0.64 s, and hard data can make a task over three times as slow.
constexpr double seconds_under_a_watchdog = 0.1;
// By then, tasks that are still brief are as large as the caller's work is.
constexpr int tasks_to_measure = 6;
// An H200 stalled for 0.1 s in all, over the first product of 4096 x 4096.
constexpr double most_forgiven_seconds = 0.25;

}  // namespace

SpeedModel::SpeedModel(const Plan& plan)
    : trusted_(plan.trusted),
      watchdog_(plan.watchdog),
      target_(watchdog_ ? std::min(plan.task_seconds, seconds_under_a_watchdog)
                        : plan.task_seconds),
      speed_(plan.guess > 0 ? plan.guess : default_guess),
      first_operations_((trusted_ ? speed_ : std::min(speed_, default_guess)) * plan.task_seconds /
                        caution),
      task_operations_(first_operations_) {}

bool SpeedModel::measured() const {
  const std::lock_guard lock(mutex_);
  return measured_;
}

double SpeedModel::seconds_for(double operations) const {
  const std::lock_guard lock(mutex_);
  return fixed_seconds_ + operations / speed_;
}

double SpeedModel::task_operations(bool first_of_stage) const {
  const std::lock_guard lock(mutex_);
  if (!watchdog_ || !first_of_stage) return task_operations_;
  // The size was learned on other shapes and data, whose operations may have been far cheaper.
  return std::max(task_operations_ / 4, std::min(task_operations_, first_operations_));
}

void SpeedModel::record(double operations, double seconds, double overhead, bool whole_stage) {
  if (!(operations > 0 && seconds > 0)) return;
  const std::lock_guard lock(mutex_);
  if (whole_stage || !forgives(operations, seconds - overhead))
    learn_speed(operations, seconds, overhead);
  // The host's tasks report progress and can be cancelled, and each cut of a product packs its
  // operands again. They stay short only until `auto` knows whether to move the work.
  if (trusted_ && measured_ && !std::exchange(lengthened_, true)) target_ *= 4;
  learn_latency(operations, seconds);
  learn_size(operations, seconds);
}

// While a device's tasks grow, each new size stalls as memory is allocated and pinned. Judged by a
// few such tasks, a GPU would seem a thousand times too slow, and never be tried again.
bool SpeedModel::forgives(double operations, double busy) {
  const bool stalled = !trusted_ && tasks_ > 0 && busy > 2 * operations / speed_;
  if (!stalled || forgiven_seconds_ + busy > most_forgiven_seconds) return false;
  forgiven_seconds_ += busy;
  return true;
}

// A first task may include a build, and a brief one is mostly fixed cost: both only show what the
// device can do at least. Judged by the small tasks that it starts with, a GPU would never be used.
void SpeedModel::learn_speed(double operations, double seconds, double overhead) {
  const double busy = std::max(seconds - overhead, seconds / 4);
  const double measured = operations / busy;
  const double brief = trusted_ ? brief_at_home : brief_away;
  const bool telling = tasks_ > 0 && busy > std::max(brief, overhead);
  measured_ = measured_ || telling || ++tasks_ == tasks_to_measure;
  // One slow task among fast ones moves the estimate by half at most.
  const bool slow = telling && measured < speed_ / 2;
  const bool slow_twice = std::exchange(was_slow_, slow) && slow;
  speed_ = std::max(measured, slow_twice ? 0 : telling ? speed_ / 2 : speed_);
  if (trusted_) return;
  const double extra = std::clamp(seconds - overhead - operations / speed_, 0.0, brief);
  fixed_seconds_ = std::min(extra, std::exchange(last_extra_, extra));
}

// If a far smaller task takes as long, the time is latency, and ever smaller ones would never
// finish. One that is only somewhat smaller may just have met harder data.
void SpeedModel::learn_latency(double operations, double seconds) {
  latency_ = std::min(latency_, seconds);
  if (seconds - latency_ <= target_) {
    overrun_operations_ = overrun_seconds_ = 0;
  } else if (seconds < 0.8 * overrun_seconds_ || overrun_seconds_ == 0) {
    overrun_operations_ = operations;
    overrun_seconds_ = seconds;
  } else if (operations < overrun_operations_ / 16) {
    latency_ = seconds;
  }
}

void SpeedModel::learn_size(double operations, double seconds) {
  const double room = target_ / std::max(seconds - latency_, target_ / caution);
  const double size = operations * (room < 1 ? std::min(room, 0.45) : room);
  // A brief task shows only that a somewhat larger one fits, and so never lowers the size.
  const bool brief = seconds - latency_ <= target_ / caution;
  task_operations_ = brief ? std::max(task_operations_, size) : size;
}

}  // namespace locum::detail
