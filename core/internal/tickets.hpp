// Stages that have several tasks out at once. It is not installed.
#pragma once

#include <memory>

#include "locum/kernel.hpp"

namespace locum::detail {

/// A task, which belongs to whoever holds this. Each stage adds what it must remember of it.
struct Ticket {
  Ticket() = default;
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  virtual ~Ticket() = default;

  Task task;
};

/// Hands out tickets, each of which is finished or handed back, in any order. Tasks that are out
/// together write nothing that another of them uses. `remaining` counts them.
///
/// Any thread may call `check_ticket` at any time. The other functions get one thread at a time.
class TicketStage : public Stage {
 public:
  /// The next piece, as `cut` makes it. Null if all that is left is out, or waits for what is.
  virtual std::unique_ptr<Ticket> take(const Work& limit) = 0;
  /// As `spot_check`. The team is the calling thread's.
  virtual Fault check_ticket(const Ticket& ticket, const Sample& sample,
                             ThreadTeam& team) const = 0;
  /// Its results are in its operands.
  virtual void finish(Ticket& ticket) = 0;
  /// Its operands are as they were, and its work is to be cut again.
  virtual void hand_back(Ticket& ticket) = 0;

  void cut(const Work& limit, Task& task) final;
  Fault spot_check(const Task& task, const Sample& sample) const final;
  void advance() final;

 private:
  std::unique_ptr<Ticket> last_cut_;
};

}  // namespace locum::detail
