// Sends one task's steps and data to a worker.
#pragma once

#include "locum/thread_team.hpp"
#include "sessions/worker_link.hpp"

namespace locum::detail {

/// Packs steps into batches, a slot of the ring each, and keeps several in flight. So copying on
/// the host overlaps the worker's transfers, and a small task is one message.
class Pipeline {
 public:
  Pipeline(WorkerLink& link, wire::Shared& shared, int device, ThreadTeam& team, Monitor& monitor)
      : link_(link), shared_(shared), team_(team), device_(device), monitor_(monitor) {
    open_batch();
  }

  void add(const step::Allocate& step) { batch_->put(step); }
  void add(const step::Write& step);
  void add(const step::Read& step);
  void add(const step::Run& step) { batch_->put(step); }

  /// Waits for every reply, so that the link is in step again, and throws the first failure.
  /// Returns the seconds that the task waited for another's launch.
  double finish();

 private:
  struct Delivery {
    std::span<const std::byte> from;
    std::byte* to;
  };

  std::span<std::byte> reserve(std::size_t bytes);
  void add_transfer(wire::StepKind kind, BufferId buffer, std::int64_t offset,
                    std::span<const std::byte> data);
  void open_batch();
  void send_batch();
  void await_oldest();

  WorkerLink& link_;
  wire::Shared& shared_;
  ThreadTeam& team_;
  int device_;
  Monitor& monitor_;
  std::optional<wire::Writer> batch_;
  std::size_t used_ = 0;
  std::size_t sent_ = 0;
  std::array<std::vector<Delivery>, wire::slot_count> deliveries_;
  std::optional<Failure> failure_;
  double waited_ = 0;
};

}  // namespace locum::detail
