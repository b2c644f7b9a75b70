// Deals a stage's tickets out among the threads and devices that work on it.
#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>

#include "base/monitor.hpp"
#include "internal/tickets.hpp"

namespace locum::detail {

/// Any thread may use it. Where devices share, each ticket is half of what its device's measured
/// speed entitles it to of the rest, so tickets shrink and all devices end together.
class TicketBook {
 public:
  /// A device's place among those that take tickets. All of its lanes share it.
  class Seat {
   public:
    /// `speed` is in operations a second, or 0 if unknown. A device that `writes_in_place` cannot
    /// be relieved of a ticket.
    Seat(TicketBook& book, double speed, bool writes_in_place);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat();

    /// Whether the device should stop what it is doing, because the others will finish sooner.
    bool relieved() const { return relieved_; }

   private:
    friend class TicketBook;
    void measure(double operations);

    TicketBook& book_;
    double speed_;
    bool writes_in_place_;
    std::atomic<bool> relieved_ = false;
    bool ready_ = false;  ///< It has asked for a ticket.
    bool leaving_ = false;
    int tickets_ = 0;  ///< That are out.
    double operations_out_ = 0;
    Clock::time_point since_;  ///< Its last finish, or the start of its work if that is later.
    double recent_operations_ = 0;
    double recent_seconds_ = 0;
  };

  explicit TicketBook(TicketStage& stage);

  const Work& total() const { return total_; }
  bool done() const { return done_; }
  Work remaining() const;
  /// Says how many devices are about to work. Some may take long to reach their seats.
  void expect(std::size_t devices);

  /// Waits until there is a ticket for the seat. Null if there will be no more.
  std::unique_ptr<Ticket> take(Seat& seat, Work limit, const Monitor& monitor);
  void finish(Seat& seat, Ticket& ticket);
  /// With `leave`, the seat's other lanes get no more tickets.
  void hand_back(Seat& seat, Ticket& ticket, bool leave);
  void leave(Seat& seat);
  /// Nobody gets another ticket.
  void close();

 private:
  bool shared() const { return expected_ > 1; }
  double share_of(const Seat& seat) const;
  void relieve_overdue(const Seat& idle);
  void count_back(Seat& seat, const Ticket& ticket);

  TicketStage& stage_;
  const Work total_;
  std::atomic<bool> done_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Work remaining_;
  bool closed_ = false;
  std::uint64_t changes_ = 0;
  std::size_t expected_ = 1;
  boost::container::small_vector<Seat*, 4> seats_;
};

}  // namespace locum::detail
