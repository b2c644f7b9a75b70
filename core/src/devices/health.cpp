// Works out how long a lost device rests.
#include "devices/health.hpp"

#include <algorithm>
#include <cmath>

namespace locum::detail {

void Health::record_loss(Failure failure, double seconds) {
  constexpr double longest_pause = 3600;
  if (failure.outcome == Outcome::cancelled) {
    seconds = silence_ += seconds;
    if (seconds <= timeout_) return;
    failure = {Outcome::timed_out,
               "the worker was silent through one cancelled call after another"};
  }
  const std::lock_guard lock(mutex_);
  const double first = first_pause_ == 0 ? 0 : first_pause_ + seconds;
  pause_ = std::min(std::ldexp(first, std::min(losses_++, 40)), longest_pause);
  lost_at_ = Clock::now();
  last_failure_ = loss_ = std::move(failure);
}

void Health::record_failure(const Failure& failure) {
  const std::lock_guard lock(mutex_);
  last_failure_ = failure;
}

double Health::resting_seconds() const {
  return losses_ == 0 ? 0 : std::max(0.0, pause_ - seconds_since(lost_at_));
}

bool Health::resting() const {
  const std::lock_guard lock(mutex_);
  return resting_seconds() > 0;
}

void Health::throw_if_resting() const {
  if (losses_ == 0) return;
  const std::lock_guard lock(mutex_);
  if (resting_seconds() > 0) throw loss_.recalled();
}

void Health::describe(DeviceInfo& info) const {
  const std::lock_guard lock(mutex_);
  info.resting_seconds = resting_seconds();
  info.losses = losses_;
  if (last_failure_) info.last_failure = last_failure_->attempt(info.id);
}

}  // namespace locum::detail
