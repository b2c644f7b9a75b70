// In a worker: the tasks that its host has not waited for.
#pragma once

#include <map>
#include <optional>

#include "sessions/local_session.hpp"
#include "sessions/wire.hpp"

namespace locum::detail {

/// Runs queued tasks in batches, and waits for the device only at the end of each. That wait is
/// silent, so a batch is as long as its programs have been seen to take little time.
class Backlog {
 public:
  /// `monitor` is the channel's.
  Backlog(LocalSession& session, Monitor& monitor) : session_(session), monitor_(monitor) {}

  /// Does nothing once a task has failed.
  void run(wire::Reader& message);
  void end_batch() noexcept;
  /// Throws the failure, or else lists the tasks that ran another variant's code.
  void finish(wire::Writer& reply);

  bool is_running_a_task() const { return running_; }
  void note_variant(std::string_view variant) { ran_as_[count_] = variant; }

 private:
  struct Pace {
    double seconds_each = 0;  ///< At most, for an operation. 0 until it is known.
    double operations = 0;    ///< In this batch.
  };

  void launch(const step::Run& step, double operations);
  void await_batch();
  template <class Function>
  void unless_failed(const Function& function) noexcept;

  LocalSession& session_;
  Monitor& monitor_;
  int device_ = 0;
  bool running_ = false;
  std::size_t count_ = 0;
  std::map<std::size_t, std::string> ran_as_;
  std::optional<Failure> failure_;

  std::map<std::string, Pace, std::less<>> paces_;  ///< By program.
  std::vector<Pace*> batch_;
  double expected_seconds_ = 0;
  Clock::time_point batch_start_;
};

}  // namespace locum::detail
