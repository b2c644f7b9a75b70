// Lets callers take turns at the channels of a session.
#pragma once

#include <bit>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/monitor.hpp"

namespace locum::detail {

/// Gives each caller one channel, or all of them. One who waits for all is not overtaken.
class Turns {
  struct GiveBack {
    unsigned channels;
    void operator()(Turns* turns) const {
      const std::lock_guard lock(turns->mutex_);
      turns->busy_ &= ~channels;
      turns->freed_.notify_all();
    }
  };

 public:
  using Turn = std::unique_ptr<Turns, GiveBack>;

  /// The first channel of a turn.
  static int channel_of(const Turn& turn) {
    return turn ? std::countr_zero(turn.get_deleter().channels) : 0;
  }
  bool is_all(const Turn& turn) const { return !turn || turn.get_deleter().channels == all_; }

  /// Only before the first turn.
  void set_channels(int count) { all_ = (1U << count) - 1; }
  int channels() const { return std::popcount(all_); }

  /// Waits for as long as the call is wanted.
  Turn take(bool all, const Monitor& monitor) {
    std::unique_lock lock(mutex_);
    const auto free = [&] { return all ? busy_ == 0 : busy_ != all_ && waiting_for_all_ == 0; };
    while (!free()) {
      waiting_for_all_ += all;
      const bool cancelled = !monitor.wait(lock, freed_, free);
      waiting_for_all_ -= all;
      if (cancelled) throw Failure{Outcome::cancelled, "cancelled"};
    }
    return claim(all ? all_ : 1U << std::countr_one(busy_));
  }

  /// One channel, or none if all are busy.
  Turn try_take() {
    const std::lock_guard lock(mutex_);
    return busy_ == all_ ? Turn(nullptr, {0}) : claim(1U << std::countr_one(busy_));
  }

 private:
  Turn claim(unsigned channels) {
    busy_ |= channels;
    return {this, {channels}};
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  unsigned all_ = 1;
  unsigned busy_ = 0;
  int waiting_for_all_ = 0;
};

}  // namespace locum::detail
