// One worker process, as all of its channels share it.
#pragma once

#include <filesystem>
#include <optional>

#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "sessions/wire.hpp"

namespace locum::detail {

struct WorkerPlan {
  std::filesystem::path program;
  std::vector<std::string> environment;
  double timeout = 0;
  std::string name;  ///< Of its unit, for the log.
};

/// Any thread may use it.
class WorkerProcess {
 public:
  using Logger = std::function<void(LogLevel, std::string_view)>;

  /// Throws `std::system_error` if the worker cannot start.
  WorkerProcess(const WorkerPlan& plan, Logger log);

  double timeout() const { return timeout_; }
  int socket(int channel) const { return sockets_.at(channel).get(); }
  wire::Shared& shared() const { return *static_cast<wire::Shared*>(memory_->data()); }
  void log(LogLevel level, std::string_view text) const { log_(level, text); }

  /// Waits a moment for a socket to receive or to send, and logs what the worker prints meanwhile.
  void wait(os::Interest& receiving, os::Interest& sending, std::chrono::microseconds awake);
  void forget_last_words();

  bool running();
  /// What to say of a worker that has hung up.
  Failure fate();
  /// Kills the worker, and returns whether it was the first to.
  bool kill() noexcept;
  /// The end of what was printed since `forget_last_words`.
  std::string last_words();

 private:
  void log_output(bool to_the_end);

  std::string name_;
  double timeout_;
  Logger log_;
  std::array<os::Descriptor, wire::channel_count> sockets_;
  std::optional<os::SharedMemory> memory_;

  std::mutex listening_;  ///< Guards these two.
  os::Descriptor output_;
  std::string printed_;  ///< Not yet logged.

  std::mutex mutex_;  ///< Guards the rest.
  std::optional<os::Process> process_;
  bool killed_ = false;
  std::string last_words_;
};

}  // namespace locum::detail
