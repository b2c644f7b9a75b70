// The connection to one worker process.
#pragma once

#include <filesystem>
#include <optional>

#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "sessions/local_session.hpp"
#include "sessions/wire.hpp"

namespace locum::detail {

struct WorkerPlan {
  std::filesystem::path program;
  std::vector<std::string> environment;
  double timeout = 0;
  std::string name;  ///< Of its unit, for the log.
};

/// The host's end of a worker process. No function waits past the timeout or a cancellation, and
/// each throws a `Failure` if the worker crashes or falls silent.
class WorkerLink {
 public:
  /// Throws `std::system_error` if the worker cannot start.
  WorkerLink(const WorkerPlan& plan, std::function<void(LogLevel, std::string_view)> log);

  wire::Ring& ring() const { return *static_cast<wire::Ring*>(memory_->data()); }
  bool killed() const { return killed_; }

  /// Starts an exchange: the silence, and what the worker prints, count from here.
  void begin();
  /// Queues a frame and sends what fits. The rest goes while waiting for a reply.
  void send(wire::Writer& message);
  /// The next reply, at its outcome. If the call is cancelled and the worker does not answer soon,
  /// the worker is killed.
  wire::Reader await_reply(Monitor& monitor);
  void kill() noexcept;

 private:
  std::optional<wire::Reader> next_reply(Monitor& monitor);
  bool exchange();
  void log_output(bool to_the_end);
  void check_liveness(Monitor& monitor);
  [[noreturn]] void give_up(Outcome outcome, const std::string& message, int code = 0);

  std::string name_;
  double timeout_;
  std::function<void(LogLevel, std::string_view)> log_;
  os::Descriptor socket_;
  os::Descriptor output_;
  std::optional<os::SharedMemory> memory_;
  std::optional<os::Process> process_;
  bool killed_ = false;

  std::string unsent_;
  std::string received_;
  std::string printed_;     ///< Not yet logged.
  std::string last_words_;  ///< The end of what was printed in this exchange.
  std::uint64_t heartbeat_ = 0;
  Clock::time_point awake_until_;  ///< For the next wait.
  Clock::time_point last_sign_of_life_;
  std::optional<Clock::time_point> cancelled_at_;
};

}  // namespace locum::detail
