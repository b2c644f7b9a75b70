// A session that forwards its steps to a worker.
#pragma once

#include "sessions/local_session.hpp"
#include "sessions/worker_link.hpp"

namespace locum::detail {

/// A plugin instance in a worker process.
class RemoteSession final : public Session {
 public:
  /// Starts the worker and lists its devices. Throws `std::system_error` if it cannot start.
  RemoteSession(const WorkerPlan& plan, const std::filesystem::path& plugin,
                const HostServices& services, Monitor& monitor);

  Landing lease_landing() override;

 private:
  std::vector<ListedVariant> list_variants(int device, const char* kernel, const char* program,
                                           Monitor& monitor) override;
  double run_steps(int channel, int device, std::span<const Step> steps, Monitor& monitor,
                   ThreadTeam* team) override;
  void free_buffers(int channel, std::span<const BufferId> buffers) noexcept override;
  void end() noexcept override;

  bool can_queue(std::span<const Step> steps) const override;
  bool backlog_is_full() const override;
  std::shared_ptr<const QueuedTask> queue_steps(int device, std::span<const Step> steps,
                                                double operations) override;
  void settle(Monitor& monitor) override;
  void finish_backlog(Monitor& monitor);

  wire::Reader ask(wire::Writer& request, Monitor& monitor);
  template <class Function>
  void in_step(WorkerLink& link, const Function& function);

  WorkerProcess worker_;
  std::array<WorkerLink, wire::channel_count> links_;
  Turns landings_;
  int threads_;
  int cores_;
  std::vector<std::shared_ptr<QueuedTask>> queued_;
};

}  // namespace locum::detail
