// How running work reports progress, and learns that it is no longer wanted.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string_view>

#include "base/failure.hpp"

namespace locum::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The caller's side of a running step. Any thread may call it.
class Monitor {
 public:
  virtual bool cancelled() const noexcept = 0;
  /// Whether it is cancelled only because another device will do the task.
  virtual bool relieved() const noexcept { return false; }
  /// The share of the current task that is done.
  virtual void progress(double fraction) noexcept = 0;
  /// The current task runs this variant's code, and not that of the one asked for.
  virtual void ran_as(std::string_view variant) = 0;

  void throw_if_cancelled() const {
    if (cancelled()) throw Failure{Outcome::cancelled, "cancelled"};
  }

  /// Waits for a lock for as long as the call is wanted.
  std::unique_lock<std::timed_mutex> lock(std::timed_mutex& mutex) const {
    std::unique_lock held(mutex, std::try_to_lock);
    // The system clock, because ThreadSanitizer does not see waits on the steady one.
    while (!held) {
      throw_if_cancelled();
      (void)held.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20));
    }
    return held;
  }

  /// Waits a moment for `ready`, and returns whether the call is still wanted.
  template <class Ready>
  bool wait(std::unique_lock<std::mutex>& lock, std::condition_variable& news,
            const Ready& ready) const {
    const auto until = std::chrono::system_clock::now() + std::chrono::milliseconds(10);
    if (news.wait_until(lock, until, ready)) return true;
    lock.unlock();  // The caller's progress callback may run.
    const bool wanted = !cancelled();
    lock.lock();
    return wanted;
  }

 protected:
  ~Monitor() = default;
};

}  // namespace locum::detail
