// A stage whose work is a run of like items.
#pragma once

#include "runs.hpp"

namespace locum::detail {

/// A stage of like items that own disjoint outputs, cut into runs.
class RangeStage : public TicketStage {
 public:
  const Program& program() const final { return program_; }
  bool done() const final { return runs_.done(); }
  Work remaining() const final {
    const auto left = static_cast<double>(runs_.unfinished());
    return {left * each_.operations, left * each_.bytes};
  }

  std::unique_ptr<Ticket> take(const Work& limit) final {
    if (!runs_.any_free()) return nullptr;
    auto ticket = std::make_unique<RunTicket>();
    const Run most{runs_.next().first, items_that_fit(runs_.next(), each_, limit)};
    ticket->run = runs_.take(describe(most, ticket->task));
    ticket->task.operations = static_cast<double>(ticket->run.count) * each_.operations;
    return ticket;
  }

  Fault check_ticket(const Ticket& ticket, const Sample& sample, ThreadTeam&) const final {
    return check_task(ticket.task, sample);
  }
  void finish(Ticket& ticket) final { runs_.finish(RunTicket::of(ticket)); }
  void hand_back(Ticket& ticket) final { runs_.hand_back(RunTicket::of(ticket)); }

 protected:
  /// `each` is the work of one item.
  RangeStage(const Program& program, std::int64_t items, const Work& each)
      : program_(program), runs_(items), each_(each) {}

 private:
  /// Makes a task of the run or of its beginning, and returns how many items that has.
  virtual std::int64_t describe(const Run& run, Task& task) = 0;
  virtual Fault check_task(const Task& task, const Sample& sample) const = 0;

  const Program& program_;
  Runs runs_;
  Work each_;
};

}  // namespace locum::detail
