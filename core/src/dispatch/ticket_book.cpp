// Sizes each device's tickets by its speed, and takes them from a device that holds up the end.
#include "dispatch/ticket_book.hpp"

#include <algorithm>
#include <cmath>

#include "transfer/buffer.hpp"

namespace locum::detail {
namespace {

// A shorter ticket would be mostly fixed cost.
constexpr double shortest_ticket_seconds = 0.005;
// How late a ticket may be, beyond twice its expected time, while another device has nothing to do.
constexpr double patience_seconds = 0.1;

}  // namespace

TicketBook::Seat::Seat(TicketBook& book, double speed, bool writes_in_place)
    : book_(book), speed_(speed), writes_in_place_(writes_in_place) {
  if (!book.shared()) return;
  const std::lock_guard lock(book.mutex_);
  book.seats_.push_back(this);
  relieved_ = book.done_ || book.closed_;
}

TicketBook::Seat::~Seat() {
  if (!book_.shared()) return;
  const std::lock_guard lock(book_.mutex_);
  book_.seats_.erase(std::ranges::find(book_.seats_, this));
  ++book_.changes_;
  book_.changed_.notify_all();
}

// Recent tickets count most, since the first may have included a build or a large upload.
void TicketBook::Seat::measure(double operations) {
  recent_operations_ = recent_operations_ / 2 + operations;
  recent_seconds_ = recent_seconds_ / 2 + seconds_since(since_);
  since_ = Clock::now();
  if (recent_seconds_ > 0) speed_ = recent_operations_ / recent_seconds_;
}

TicketBook::TicketBook(TicketStage& stage)
    : stage_(stage), total_(stage.remaining()), done_(stage.done()), remaining_(total_) {}

Work TicketBook::remaining() const {
  const std::lock_guard lock(mutex_);
  return remaining_;
}

void TicketBook::expect(std::size_t devices) { expected_ = devices; }

std::unique_ptr<Ticket> TicketBook::take(Seat& seat, Work limit, const Monitor& monitor) {
  std::unique_lock lock(mutex_);
  seat.ready_ = true;
  while (!done_ && !closed_ && !seat.leaving_ && !seat.relieved_) {
    const double share = shared() ? share_of(seat) : limit.operations;
    auto ticket =
        share < 0 ? nullptr : stage_.take({std::min(share, limit.operations), limit.bytes});
    if (ticket) {
      // A buffer's state is made on first need, which two lanes must not meet at once.
      for (const Operand& operand : ticket->task.operands) {
        if (operand.buffer != nullptr && !std::isinf(limit.bytes)) BufferState::of(*operand.buffer);
      }
      if (seat.tickets_++ == 0 && shared()) seat.since_ = Clock::now();
      seat.operations_out_ += ticket->task.operations;
      return ticket;
    }
    if (shared() && seat.tickets_ == 0) relieve_overdue(seat);
    const auto has_changed = [this, seen = changes_] { return changes_ != seen; };
    if (!monitor.wait(lock, changed_, has_changed)) throw Failure{Outcome::cancelled, "cancelled"};
  }
  return nullptr;
}

// In operations. It is negative if another device could do all the rest in the time.
double TicketBook::share_of(const Seat& seat) const {
  const double left = remaining_.operations;
  if (seat.speed_ == 0) return left / static_cast<double>(2 * expected_);
  double all_speeds = 0;
  double fastest = 0;
  for (const Seat* one : seats_) {
    if (one->leaving_ || one->relieved_) continue;
    all_speeds += one->speed_ > 0 ? one->speed_ : seat.speed_;
    if (one->ready_) fastest = std::max(fastest, one->speed_);
  }
  // A device that is still starting may turn out as fast as this one.
  all_speeds += seat.speed_ * static_cast<double>(expected_ - seats_.size());
  const double share = std::max((left * seat.speed_ / all_speeds - seat.operations_out_) / 2,
                                seat.speed_ * shortest_ticket_seconds);
  return fastest > seat.speed_ && std::min(share, left) / seat.speed_ > left / fastest ? -1 : share;
}

void TicketBook::relieve_overdue(const Seat& idle) {
  for (Seat* busy : seats_) {
    if (busy->tickets_ == 0 || busy->writes_in_place_) continue;
    const auto seconds_at = [&](double speed) {
      return speed > 0 ? busy->operations_out_ / speed : 0;
    };
    const double expected = std::max(seconds_at(busy->speed_), seconds_at(idle.speed_));
    if (seconds_since(busy->since_) > 2 * expected + patience_seconds) busy->relieved_ = true;
  }
}

void TicketBook::count_back(Seat& seat, const Ticket& ticket) {
  --seat.tickets_;
  seat.operations_out_ -= ticket.task.operations;
  ++changes_;
  changed_.notify_all();
}

void TicketBook::finish(Seat& seat, Ticket& ticket) {
  const std::lock_guard lock(mutex_);
  count_back(seat, ticket);
  if (shared()) seat.measure(ticket.task.operations);
  stage_.finish(ticket);
  done_ = stage_.done();
  remaining_ = done_ ? Work() : stage_.remaining();
  if (!done_) return;
  for (Seat* one : seats_) one->relieved_ = true;
}

void TicketBook::hand_back(Seat& seat, Ticket& ticket, bool leave) {
  const std::lock_guard lock(mutex_);
  count_back(seat, ticket);
  seat.leaving_ |= leave;
  stage_.hand_back(ticket);
}

void TicketBook::leave(Seat& seat) {
  const std::lock_guard lock(mutex_);
  seat.leaving_ = true;
  ++changes_;
  changed_.notify_all();
}

void TicketBook::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (Seat* one : seats_) {
    if (one->tickets_ == 0) one->relieved_ = true;
  }
  ++changes_;
  changed_.notify_all();
}

}  // namespace locum::detail
