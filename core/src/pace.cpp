#include "pace.hpp"

#include <algorithm>

namespace locum::detail {
namespace {

constexpr double default_guess = 1e9;
// A guess may be far too high, so the first task is this much smaller. Tasks grow as fast.
constexpr double caution = 8;
constexpr double shortest_telling_time = 200e-6;

}  // namespace

Pace::Pace(double guess, bool trusted, double target)
    : target_(target),
      speed_(guess > 0 ? guess : default_guess),
      task_operations_((trusted ? speed_ : std::min(speed_, default_guess)) * target / caution) {}

double Pace::speed() const {
  const std::lock_guard lock(mutex_);
  return speed_;
}

double Pace::task_operations() const {
  const std::lock_guard lock(mutex_);
  return task_operations_;
}

void Pace::record(double operations, double seconds, double overhead) {
  if (!(operations > 0 && seconds > 0)) return;
  const std::lock_guard lock(mutex_);
  learn_speed(operations, std::max(seconds - overhead, seconds / 4));
  learn_size(operations, seconds);
  last_operations_ = operations;
  last_seconds_ = seconds;
}

void Pace::learn_speed(double operations, double seconds) {
  const double measured = operations / seconds;
  // A first task may include a build, and a brief one is mostly fixed cost: both only show what the
  // device can do at least. One slow task among fast ones moves the estimate by half at most.
  const bool telling = last_seconds_ > 0 && seconds > shortest_telling_time;
  const bool slow_twice = telling && last_operations_ / last_seconds_ < speed_ / 2;
  speed_ = std::max(measured, slow_twice ? 0 : telling ? speed_ / 2 : speed_);
}

void Pace::learn_size(double operations, double seconds) {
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
