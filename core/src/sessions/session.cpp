// Lets callers take turns at a session, and ends it after a loss.
#include "sessions/session.hpp"

#include <thread>
#include <utility>

namespace locum::detail {

template <class Function>
double Session::take_turn(int device, Monitor& monitor, Need need, const Function& function) {
  const auto must_settle = [&] { return unanswered_ || (need != Need::queue && backlog_); };
  Turns::Turn turn(nullptr, {0});
  if (!concurrent_) turn = turns_.take(need != Need::channel || must_settle(), monitor);
  if (!turns_.is_all(turn) && must_settle()) {
    turn.reset();
    turn = turns_.take(true, monitor);
  }
  if (ended()) throw SessionEnded{};
  if (turns_.is_all(turn) && (must_settle() || (need == Need::queue && backlog_is_full())))
    settle_or_end(device, monitor);
  free_released(Turns::channel_of(turn));
  const auto start = Clock::now();
  try {
    function(Turns::channel_of(turn));
  } catch (const Failure& failure) {
    if ((failure.loses_device() || failure.killed_worker) && on_loss_)
      lose(need == Need::suspect ? nullptr : &failure, device, seconds_since(start));
    throw;
  } catch (const SessionEnded&) {
    // Whoever killed the worker is about to say why, and the device must rest before a retry.
    while (!ended()) std::this_thread::yield();
    throw;
  }
  return seconds_since(start);
}

void Session::settle_or_end(int device, Monitor& monitor) {
  const auto start = Clock::now();
  try {
    settle(monitor);
  } catch (const Failure& failure) {
    if (failure.outcome == Outcome::cancelled) throw;
    // Any queued task may have written nonsense, which later ones have read.
    lose(&failure, device, seconds_since(start));
    if (failure.loses_device()) throw;
    throw SessionEnded{};
  }
}

void Session::lose(const Failure* blamed, int device, double seconds) {
  const std::lock_guard lock(losing_);
  if (ended()) return;
  if (blamed != nullptr) on_loss_(devices_.at(static_cast<std::size_t>(device)), *blamed, seconds);
  end();
}

std::vector<ListedVariant> Session::variants(int device, const char* kernel, const char* program,
                                             Monitor& monitor) {
  std::vector<ListedVariant> listed;
  take_turn(device, monitor, Need::all,
            [&](int) { listed = list_variants(device, kernel, program, monitor); });
  return listed;
}

double Session::execute(int device, std::span<const Step> steps, Monitor& monitor, ThreadTeam* team,
                        bool suspect) {
  double waited = 0;
  const double seconds =
      take_turn(device, monitor, suspect ? Need::suspect : Need::channel,
                [&](int channel) { waited = run_steps(channel, device, steps, monitor, team); });
  return seconds - std::min(waited, seconds);
}

std::shared_ptr<const QueuedTask> Session::enqueue(int device, std::span<const Step> steps,
                                                   double operations, Monitor& monitor) {
  std::shared_ptr<const QueuedTask> queued;
  if (!can_queue(steps)) return nullptr;
  take_turn(device, monitor, Need::queue,
            [&](int) { queued = queue_steps(device, steps, operations); });
  return queued;
}

void Session::catch_up(int device, Monitor& monitor) {
  if (unanswered_ || backlog_) take_turn(device, monitor, Need::all, [](int) {});
}

void Session::discard(Monitor& monitor) {
  const auto turn = turns_.take(true, monitor);
  if (!ended()) end();
}

void Session::release(BufferId buffer) {
  const std::lock_guard lock(released_mutex_);
  released_.push_back(buffer);
  any_released_ = true;
}

void Session::tidy() noexcept {
  if (!any_released_) return;
  const Turns::Turn turn = turns_.try_take();
  if ((turn || concurrent_) && !ended()) free_released(Turns::channel_of(turn));
}

void Session::free_released(int channel) noexcept {
  if (!any_released_) return;
  std::vector<BufferId> buffers;
  {
    const std::lock_guard lock(released_mutex_);
    // The worker may still be using them, and only the first channel is in order with the backlog.
    if (unanswered_ || (backlog_ && channel != 0)) return;
    buffers.swap(released_);
    any_released_ = false;
  }
  free_buffers(channel, buffers);
}

}  // namespace locum::detail
