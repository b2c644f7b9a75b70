// Each kind of stage, seen as the other.
#include "dispatch/one_at_a_time.hpp"
#include "locum/thread_team.hpp"

namespace locum::detail {

void TicketStage::cut(const Work& limit, Task& task) {
  if (last_cut_) hand_back(*last_cut_);
  last_cut_ = take(limit);
  task = last_cut_->task;
}

Fault TicketStage::spot_check(const Task&, const Sample& sample) const {
  ThreadTeam alone(1);
  return check_ticket(*last_cut_, sample, alone);
}

void TicketStage::advance() {
  finish(*last_cut_);
  last_cut_.reset();
}

std::unique_ptr<Ticket> OneAtATime::take(const Work& limit) {
  auto ticket = std::make_unique<Ticket>();
  stage_.cut(limit, ticket->task);
  return ticket;
}

}  // namespace locum::detail
