// Threads for plain loops over memory, of which one core moves a tenth of what a GPU's bus can.
// It is header-only so that locum's own plugins can use it, and is not part of the interface.
#pragma once

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace locum::detail {

/// Those that this thread may run on, which in a container may be few of the machine's.
inline int usable_cores() {
  std::array<cpu_set_t, 8> sets{};  // One has room for only 1024.
  sched_getaffinity(0, sizeof sets, sets.data());
  return std::max(1, CPU_COUNT_S(sizeof sets, sets.data()));
}

/// The calling thread and some helpers, which the first long loop starts. They end with the crew,
/// so one that lasts for a call leaves nothing to idle, or to lose in a fork.
class Crew {
 public:
  /// The least memory that is worth handing to a helper.
  static constexpr std::int64_t least_bytes = 1 << 18;

  /// `threads` is a limit, or 0. The usable `cores` are asked for if they are not given.
  explicit Crew(int threads, int cores = 0) : threads_(threads), cores_(cores) {}

  /// Calls `body(first, count)` for parts that together make `total`, each of about `least` or
  /// more. `body` must not throw. One thread at a time may call this.
  template <class Body>
  void share(std::int64_t total, std::int64_t least, const Body& body) {
    const std::int64_t parts =
        total < (helpers_ ? 2 : 8) * least ? 1 : std::min(total / least, 2 * size());
    if (parts == 1 || size() == 1) return body(0, total);
    const std::int64_t each = (total + parts - 1) / parts;
    const auto part = [&](std::int64_t i) { body(i * each, std::min(each, total - i * each)); };
    if (!helpers_) helpers_ = std::make_unique<Helpers>(size() - 1);
    helpers_->run((total + each - 1) / each, std::cref(part));
  }

  void copy(const std::byte* from, std::byte* to, std::int64_t bytes) {
    share(bytes, least_bytes, [=](std::int64_t first, std::int64_t count) {
      std::memcpy(to + first, from + first, static_cast<std::size_t>(count));
    });
  }

 private:
  /// Parts are numbered on from one loop to the next, so a late helper cannot take a stale one.
  class Helpers {
   public:
    explicit Helpers(std::int64_t count) {
      try {
        while (std::ssize(threads_) < count) threads_.emplace_back([this] { help(); });
      } catch (const std::exception&) {  // Those that did start will do.
      }
    }
    Helpers(const Helpers&) = delete;
    Helpers& operator=(const Helpers&) = delete;
    ~Helpers() {
      announce(dismissed);
      for (std::thread& thread : threads_) thread.join();
    }

    /// Waits only for parts that have been taken, so a helper that is slow to wake costs nothing.
    void run(std::int64_t count, std::function<void(std::int64_t)> part) {
      part_ = std::move(part);
      first_ = end_;
      announce(first_ + count);
      take_parts();
      while (done_ < end_) std::this_thread::yield();
    }

   private:
    static constexpr std::int64_t dismissed = -1;

    void announce(std::int64_t end) {
      const std::lock_guard lock(mutex_);
      end_ = end;
      news_.notify_all();
    }

    void take_parts() {
      for (std::int64_t number = next_; number < end_;) {
        if (!next_.compare_exchange_weak(number, number + 1)) continue;
        part_(number - first_);
        ++done_;
      }
    }

    // A transfer is a quick series of short loops, and waking a thread takes as long as one.
    void help() {
      const auto has_news = [this] { return next_ != end_; };
      while (end_ != dismissed) {
        take_parts();
        const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
        while (!has_news() && std::chrono::steady_clock::now() < sleep_at) {
          std::this_thread::yield();
        }
        if (has_news()) continue;
        std::unique_lock lock(mutex_);
        news_.wait(lock, has_news);
      }
    }

    std::function<void(std::int64_t)> part_;
    std::int64_t first_ = 0;
    std::atomic<std::int64_t> next_ = 0;
    std::atomic<std::int64_t> done_ = 0;
    std::atomic<std::int64_t> end_ = 0;
    std::mutex mutex_;
    std::condition_variable news_;
    std::vector<std::thread> threads_;
  };

  // The other half of the cores are for the other end of a transfer.
  std::int64_t size() {
    constexpr int most = 8;
    if (cores_ == 0) cores_ = usable_cores();
    return std::clamp(cores_ / 2, 1, threads_ > 0 ? std::min(threads_, most) : most);
  }

  int threads_;
  int cores_;
  std::unique_ptr<Helpers> helpers_;
};

}  // namespace locum::detail
