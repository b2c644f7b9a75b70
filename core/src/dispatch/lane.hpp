// One thread's work on one device: take a ticket, run it, check it, and commit it.
#pragma once

#include "dispatch/stage_run.hpp"

namespace locum::detail {

/// It is the monitor of its own tasks, and passes their progress on to the call.
class Lane final : public Monitor {
 public:
  /// It copies with threads for half of `cores`.
  Lane(StageRun& run, int cores)
      : run_(run),
        team_(run.call.engine.settings.threads, cores),
        runner_(run.call.engine, *this, team_) {}

  Runner& runner() { return runner_; }
  /// The variant that the plugin said it ran in place of the one asked for, if it has just failed.
  const std::string& variant_named() const { return ran_as_; }

  /// Starts on a variant. Both must last until `end`.
  void begin(const Target& target, TicketBook::Seat& seat);
  /// Goes on from where another lane's first task has left off.
  void follow(const Lane& first);
  void end() noexcept { seat_ = nullptr; }

  /// Returns false once there is no ticket for it. Throws a `Failure`, having handed its own back.
  bool run_task();
  /// Whether more lanes would keep the device busier.
  bool could_overlap() const;

  bool cancelled() const noexcept override { return run_.call.monitor.cancelled() || relieved(); }
  bool relieved() const noexcept override { return seat_ != nullptr && seat_->relieved(); }
  void progress(double fraction) noexcept override;
  void ran_as(std::string_view variant) override { ran_as_ = variant; }

 private:
  Work next_limit() const;
  bool overlaps() const;
  Runner::Cost run_ticket(const Ticket& ticket);
  void after_success(Ticket& ticket, const Runner::Cost& cost);
  bool after_failure(Ticket& ticket, Failure& failure);
  bool shrink_tasks(const Task& task);
  const std::string& variant_run() const;

  StageRun& run_;
  ThreadTeam team_;
  Runner runner_;
  const Target* target_ = nullptr;
  TicketBook::Seat* seat_ = nullptr;

  Work limit_;  ///< Lowered when the device runs out of memory.
  double whole_bytes_ = 0;
  double operations_to_overlap_ = 0;
  int shrinks_ = 0;
  bool first_task_ = true;

  std::string ran_as_;
  Clock::time_point task_start_;
  double done_before_task_ = 0;
  double share_of_task_ = 0;
};

}  // namespace locum::detail
