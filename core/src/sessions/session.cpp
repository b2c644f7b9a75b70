// Lets callers take turns at a session, and ends it after a loss.
#include "sessions/session.hpp"

#include <utility>

namespace locum::detail {

template <class Function>
double Session::take_turn(int device, Monitor& monitor, bool suspect, const Function& function) {
  const auto turn = concurrent_ ? std::unique_lock<std::timed_mutex>() : monitor.lock(turn_);
  if (ended()) throw SessionEnded{};
  free_released();
  const auto start = Clock::now();
  try {
    function();
  } catch (const Failure& failure) {
    const bool killed = failure.outcome == Outcome::cancelled && ended();
    if ((failure.loses_device() || killed) && on_loss_) {
      if (!suspect)
        on_loss_(devices_.at(static_cast<std::size_t>(device)), failure, seconds_since(start));
      end();
    }
    throw;
  }
  return seconds_since(start);
}

std::vector<ListedVariant> Session::variants(int device, const char* kernel, const char* program,
                                             Monitor& monitor) {
  std::vector<ListedVariant> listed;
  take_turn(device, monitor, false,
            [&] { listed = list_variants(device, kernel, program, monitor); });
  return listed;
}

double Session::execute(int device, std::span<const Step> steps, Monitor& monitor, bool suspect) {
  return take_turn(device, monitor, suspect, [&] { run_steps(device, steps, monitor); });
}

void Session::discard(Monitor& monitor) {
  const auto turn = monitor.lock(turn_);
  if (!ended()) end();
}

void Session::release(BufferId buffer) {
  const std::lock_guard lock(released_mutex_);
  released_.push_back(buffer);
  any_released_ = true;
}

void Session::tidy() noexcept {
  if (!any_released_) return;
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (turn && !ended()) free_released();
}

void Session::free_released() noexcept {
  if (!any_released_) return;
  std::vector<BufferId> buffers;
  {
    const std::lock_guard lock(released_mutex_);
    buffers.swap(released_);
    any_released_ = false;
  }
  free_buffers(buffers);
}

}  // namespace locum::detail
