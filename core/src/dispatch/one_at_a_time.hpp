// Lets dispatch treat every stage as one with tickets.
#pragma once

#include "internal/tickets.hpp"

namespace locum::detail {

/// A stage that knows nothing of tickets. Only one may be out.
class OneAtATime final : public TicketStage {
 public:
  explicit OneAtATime(Stage& stage) : stage_(stage) {}

  const Program& program() const override { return stage_.program(); }
  bool done() const override { return stage_.done(); }
  Work remaining() const override { return stage_.remaining(); }
  std::unique_ptr<Ticket> take(const Work& limit) override;
  Fault check_ticket(const Ticket& ticket, const Sample& sample, ThreadTeam&) const override {
    return stage_.spot_check(ticket.task, sample);
  }
  void finish(Ticket&) override { stage_.advance(); }
  void hand_back(Ticket&) override {}

 private:
  Stage& stage_;
};

}  // namespace locum::detail
