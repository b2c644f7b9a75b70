// Runs one task on one variant, with its checks.
#pragma once

#include "devices/engine.hpp"
#include "internal/tickets.hpp"
#include "internal/users_code.hpp"
#include "transfer/transfer.hpp"

namespace locum::detail {

/// A variant of a program on a connected device.
struct Target {
  Device& device;
  const Connection& connection;
  const Program& program;
  VariantRecord& variant;
  const UsersStage* users = nullptr;  ///< The stage, if its code is the user's.
};

/// Said of a variant that `lacks_cases`.
inline constexpr std::string_view not_proved = "not proved: the program has no known answers";

/// Said of a task that was not waited for, until it has finished.
inline constexpr std::string_view still_queued =
    "queued: the device has not been seen to finish it";

/// Whether the variant writes straight to the operands. An untrusted result must first be checked.
bool writes_in_place(const Target& target);

/// The most bytes that one task may have on the device.
double task_bytes_limit(const Device& device, const Session& session);

/// Samples results that took `seconds` to get. Throws a `Failure` if they are wrong.
void spot_check(const Stage& stage, const Task& task, std::span<const ArrayView> results,
                double seconds);

/// Takes single tasks through run, spot check and commit. Functions throw `Failure`.
class Runner {
 public:
  Runner(Engine& engine, Monitor& monitor, ThreadTeam& team)
      : engine_(engine), monitor_(monitor), staging_(team) {}

  struct Cost {
    double seconds = 0;
    double bytes_moved = 0;
    bool sent_part_of_a_buffer = false;
    std::shared_ptr<const QueuedTask> queued{};  ///< If it was not waited for.
  };

  Cost run(const Target& target, const TicketStage& stage, const Ticket& ticket,
           Transfer::Rules rules);
  /// Whether the last task that was run changed its operands, even in part.
  bool wrote() const { return wrote_; }

  /// Proves the variant unless it is trusted, or has been proved by this or an earlier process.
  void ensure_proved(const Target& target);
  void prove(const Target& target);
  /// Remembers what the failure shows about the variant or the device.
  void blame(const Target& target, ProgramRecord& record, const Failure& failure);

 private:
  Cost run(const Target& target, const TicketStage& stage, const Ticket& ticket,
           Transfer::Rules rules, bool proving);
  void prove_users_code(const Target& target);
  void drop_shape(const Target& target, const Failure& failure);
  void run_case(const Target& target, const Case& known);

  Engine& engine_;
  Monitor& monitor_;
  Staging staging_;
  bool wrote_ = false;
};

}  // namespace locum::detail
