// Sizes a lane's tasks, and accounts for each one's end.
#include "dispatch/lane.hpp"

#include <limits>

namespace locum::detail {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();
// Transfers can overlap only if the work is cut. This much takes a bus a millisecond or more.
constexpr double bytes_to_overlap = 48 << 20;

}  // namespace

void Lane::begin(const Target& target, TicketBook::Seat& seat) {
  target_ = &target;
  seat_ = &seat;
  whole_bytes_ = task_bytes_limit(target.device, *target.connection.session);
  limit_ = {no_limit, whole_bytes_};
  shrinks_ = 0;
  first_task_ = true;
  const Work& total = run_.book.total();
  // Each cut costs a GPU some time to drain, so it must have a part worth hiding.
  const bool streams =
      overlaps() && total.bytes >= 2 * bytes_to_overlap &&
      16 * transfer_seconds(total.bytes) > target.variant.speed.seconds_for(total.operations);
  operations_to_overlap_ = streams ? total.operations * bytes_to_overlap / total.bytes : no_limit;
}

void Lane::follow(const Lane& first) {
  begin(*first.target_, *first.seat_);
  operations_to_overlap_ = first.operations_to_overlap_;
  first_task_ = false;
}

bool Lane::overlaps() const {
  return run_.allows_several && target_->connection.session->overlaps();
}

bool Lane::could_overlap() const {
  if (!overlaps() || shrinks_ > 0) return false;
  const Work left = run_.book.remaining();
  const Work limit = next_limit();
  return left.operations > limit.operations || left.bytes > limit.bytes;
}

Work Lane::next_limit() const {
  const double by_time = target_->variant.speed.task_operations(first_task_);
  return {std::min({limit_.operations, by_time, operations_to_overlap_}), limit_.bytes};
}

void Lane::progress(double fraction) noexcept {
  run_.call.monitor.reach(done_before_task_ + share_of_task_ * std::clamp(fraction, 0.0, 1.0));
}

bool Lane::run_task() {
  ran_as_.clear();
  const auto ticket = run_.book.take(*seat_, next_limit(), run_.call.monitor);
  if (!ticket) return false;
  Runner::Cost cost;
  try {
    cost = run_ticket(*ticket);
  } catch (Failure& failure) {
    return after_failure(*ticket, failure);
  } catch (...) {
    run_.book.hand_back(*seat_, *ticket, true);
    throw;
  }
  after_success(*ticket, cost);
  return true;
}

Runner::Cost Lane::run_ticket(const Ticket& ticket) {
  const Task& task = ticket.task;
  if (run_.call.monitor.wants_progress()) {
    done_before_task_ = run_.fraction_done();
    share_of_task_ = run_.fraction_of(task);
  }
  if (run_.allows_several && !target_->connection.session->shares_memory())
    task_start_ = Clock::now();
  Transfer::Rules rules = run_.placer.place(*target_, task, whole_bytes_);
  // A stage of several tasks is waited for, which is how their size is learned.
  const bool whole_stage = first_task_ && task.operations >= run_.book.total().operations;
  rules.may_queue = whole_stage && target_->device.may_queue() && run_.users == nullptr &&
                    !target_->variant.lacks_cases;
  first_task_ = false;
  return runner_.run(*target_, run_.stage, ticket, rules);
}

void Lane::after_success(Ticket& ticket, const Runner::Cost& cost) {
  const Target& target = *target_;
  run_.succeeded(target, variant_run(), ticket.task, cost);
  if (!cost.queued) {
    target.device.health().record_success();
    const bool moved = !target.connection.session->shares_memory();
    target.variant.speed.record(ticket.task.operations, cost.seconds,
                                moved ? transfer_seconds(cost.bytes_moved) : 0,
                                ticket.task.operations >= run_.book.total().operations);
  }
  // Smaller tasks would then only send the same data more often.
  if (cost.sent_part_of_a_buffer) operations_to_overlap_ = no_limit;
  run_.book.finish(*seat_, ticket);
  ran_as_.clear();
  share_of_task_ = 0;
  if (!run_.call.monitor.wants_progress()) return;
  if (const double done = run_.fraction_done(); done < 1) run_.call.monitor.reach(done);
}

// Returns whether to go on, unless it throws the failure again.
bool Lane::after_failure(Ticket& ticket, Failure& failure) {
  if (runner_.wrote()) run_.note_written_output();
  const bool too_slow =
      failure.outcome == Outcome::cancelled && relieved() && !run_.call.monitor.cancelled();
  const bool again = failure.outcome == Outcome::out_of_memory && shrink_tasks(ticket.task);
  run_.book.hand_back(*seat_, ticket, !again);
  failure.ran_as = ran_as_;
  if (too_slow) {
    target_->variant.speed.record(ticket.task.operations, seconds_since(task_start_), 0);
    failure = {Outcome::timed_out, "its task was overdue, and another device took it over"};
  } else if (!again) {
    throw;
  }
  run_.failed(target_->device, variant_run(), failure);
  return again;
}

// After running out of memory. Returns false if smaller tasks are not to be had.
bool Lane::shrink_tasks(const Task& task) {
  constexpr int most_shrinks = 8;
  const double bytes = bytes_of(task);
  const bool was_smallest = task.operations > limit_.operations && bytes > limit_.bytes;
  limit_ = {task.operations / 2, bytes / 2};
  whole_bytes_ = 0;
  return !was_smallest && ++shrinks_ <= most_shrinks;
}

const std::string& Lane::variant_run() const {
  return ran_as_.empty() ? target_->variant.listed.name : ran_as_;
}

}  // namespace locum::detail
