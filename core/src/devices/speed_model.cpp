// Learns speeds and task sizes from the tasks that have finished.
#include "devices/speed_model.hpp"

#include <algorithm>
#include <utility>

namespace locum::detail {
namespace {

constexpr double default_guess = 1e9;
// A guess may be far too high, so the first task is this much smaller. Tasks grow as fast.
constexpr double caution = 8;
constexpr double brief_at_home = 200e-6;
constexpr double brief_away = 10e-3;

}  // namespace

SpeedModel::SpeedModel(double guess, bool trusted, double target)
    : trusted_(trusted),
      target_(target),
      speed_(guess > 0 ? guess : default_guess),
      task_operations_((trusted ? speed_ : std::min(speed_, default_guess)) * target / caution) {}

double SpeedModel::seconds_for(double operations) const {
  const std::lock_guard lock(mutex_);
  return fixed_seconds_ + operations / speed_;
}

double SpeedModel::task_operations() const {
  const std::lock_guard lock(mutex_);
  return task_operations_;
}

void SpeedModel::record(double operations, double seconds, double overhead) {
  if (!(operations > 0 && seconds > 0)) return;
  const std::lock_guard lock(mutex_);
  learn_speed(operations, seconds, overhead);
  learn_size(operations, seconds);
  last_operations_ = operations;
  last_seconds_ = seconds;
}

// A first task may include a build, and a brief one is mostly fixed cost: both only show what the
// device can do at least. Judged by the small tasks that it starts with, a GPU would never be used.
void SpeedModel::learn_speed(double operations, double seconds, double overhead) {
  const double busy = std::max(seconds - overhead, seconds / 4);
  const double measured = operations / busy;
  const double brief = trusted_ ? brief_at_home : brief_away;
  const bool telling = last_seconds_ > 0 && busy > std::max(brief, overhead);
  // One slow task among fast ones moves the estimate by half at most.
  const bool slow = telling && measured < speed_ / 2;
  const bool slow_twice = std::exchange(was_slow_, slow) && slow;
  speed_ = std::max(measured, slow_twice ? 0 : telling ? speed_ / 2 : speed_);
  if (trusted_) return;
  const double extra = std::clamp(seconds - overhead - operations / speed_, 0.0, brief);
  fixed_seconds_ = std::min(extra, std::exchange(last_extra_, extra));
}

void SpeedModel::learn_size(double operations, double seconds) {
  // If a much smaller task took as long, the time is latency, and smaller ones would never finish.
  if (seconds > target_ && operations < last_operations_ / 2 && seconds > 0.8 * last_seconds_) {
    latency_ = seconds;
  }
  latency_ = std::min(latency_, seconds);
  const double room = target_ / std::max(seconds - latency_, target_ / caution);
  task_operations_ =
      room < 1 ? operations * std::min(room, 0.45) : std::max(task_operations_, operations * room);
}

}  // namespace locum::detail
