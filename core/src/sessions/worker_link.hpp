// One channel to a worker process.
#pragma once

#include "sessions/worker_process.hpp"

namespace locum::detail {

/// The host's end of a channel, for one thread at a time. No function waits past the timeout or a
/// cancellation. Each throws a `Failure` if the worker crashes or falls silent, or `SessionEnded`
/// if another channel has seen that first.
class WorkerLink {
 public:
  WorkerLink(WorkerProcess& worker, int channel)
      : worker_(worker), socket_(worker.socket(channel)), channel_(channel) {}

  wire::Signals& signals() const { return worker_.shared().signals[channel_]; }
  std::byte* ring() const { return worker_.shared().rings[channel_]; }
  /// Requests that have had no reply.
  std::size_t owed() const { return owed_; }

  /// Starts an exchange: the silence, and what the worker prints, count from here.
  void begin();
  /// Queues a frame and sends what fits. The rest goes while waiting for a reply.
  void send(wire::Writer& message);
  /// The same, for a frame that gets a reply.
  void ask(wire::Writer& request);
  /// The next reply, at its outcome. If the call is cancelled and the worker does not answer soon,
  /// the worker is killed, unless it may be `left` to answer a later caller.
  wire::Reader await_reply(Monitor& monitor, bool left = false);

 private:
  std::optional<wire::Reader> next_reply(Monitor& monitor);
  bool exchange();
  void check_liveness(Monitor& monitor, bool left);
  [[noreturn]] void give_up(Failure failure);

  WorkerProcess& worker_;
  int socket_;
  int channel_;
  std::size_t owed_ = 0;
  bool was_left_ = false;  ///< The last wait was given up, and its silence still counts.
  std::string unsent_;
  std::string received_;
  std::uint64_t heartbeat_ = 0;
  Clock::time_point awake_until_;  ///< For the next wait.
  Clock::time_point last_sign_of_life_;
  std::optional<Clock::time_point> cancelled_at_;
};

}  // namespace locum::detail
