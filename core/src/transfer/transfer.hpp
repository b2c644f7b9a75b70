// Moves one task's operands and results between the host and a device.
#pragma once

#include "arrays/packing.hpp"
#include "sessions/session.hpp"
#include "transfer/guard_bytes.hpp"

namespace locum::detail {

/// Host memory for results that are not yet committed. It is reused, because fresh pages are slow.
class Staging {
 public:
  explicit Staging(ThreadTeam& team) : team_(team) {}

  /// Valid until the same slot is asked for again.
  MutableView get(std::size_t slot, const Layout& layout);
  void copy(const ArrayView& from, const MutableView& to) const { copy_distinct(from, to, team_); }
  ThreadTeam& team() const { return team_; }

 private:
  ThreadTeam& team_;
  std::vector<Array> slots_;
};

/// Where an operand lies in a resident array's device memory. Without a buffer, it is on the host.
struct Place {
  std::shared_ptr<DeviceBuffer> buffer;
  std::int64_t offset = 0;  ///< In elements.
};

/// Brings one task's operands to a device and its results back, without touching the operands.
class Transfer {
 public:
  struct Rules {
    bool in_place = false;            ///< The variant may write straight to the operands.
    double whole_bytes = 0;           ///< A `Buffer` up to this size goes to the device whole.
    std::span<const Place> places{};  ///< For each operand, or empty.
    bool unchecked = false;  ///< An operand is not on the host, so there can be no spot check.
    /// A new array that nobody has seen yet. Results may land in it before they are checked.
    const ArrayView* fresh = nullptr;
    /// Users' code in a worker: it may overrun any result, and may be why the worker is lost.
    bool suspect = false;
    bool may_queue = false;  ///< If nothing comes back, the task need not be waited for.
  };

  Transfer(const Connection& connection, const Task& task, Staging& staging, const Rules& rules);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// Runs the task, and returns the seconds that it took. `run` lacks its operands.
  double execute(step::Run run, Monitor& monitor);
  /// For each operand: what came back, or the operand itself.
  std::vector<ArrayView> results() const;
  /// Copies what came back to the operands.
  void commit() const;

  double bytes_moved() const { return bytes_moved_; }
  bool sent_part_of_a_buffer() const { return sent_part_of_a_buffer_; }
  const std::shared_ptr<const QueuedTask>& queued() const { return queued_; }

 private:
  BoundOperand bind_to_resident(std::size_t index, const Place& place);
  BoundOperand bind_in_host(std::size_t index);
  BoundOperand bind_to_copy(std::size_t index);
  BoundOperand bind_to_whole(const Operand& operand);
  MutableView place_for_result(std::size_t index, const Layout& layout);
  bool lands_directly(const Operand& operand) const;
  bool goes_whole(const Operand& operand) const;
  std::shared_ptr<DeviceBuffer> allocate(std::int64_t bytes);
  void upload(const DeviceBuffer& buffer, const void* data, std::int64_t bytes);

  const Connection& connection_;
  const Task& task_;
  Staging& staging_;
  Rules rules_;
  std::vector<BoundOperand> bound_;
  std::vector<Step> before_;
  std::vector<Step> after_;
  std::vector<std::pair<std::size_t, ArrayView>> staged_;
  std::vector<std::shared_ptr<DeviceBuffer>> buffers_;
  std::vector<std::pair<const Buffer*, std::shared_ptr<DeviceBuffer>>> new_copies_;
  std::vector<GuardBytes> guards_;
  Session::Landing landing_;
  double bytes_moved_ = 0;
  bool sent_part_of_a_buffer_ = false;
  std::shared_ptr<const QueuedTask> queued_;
};

}  // namespace locum::detail
