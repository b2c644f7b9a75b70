// A session that forwards its steps to a worker.
#pragma once

#include "sessions/worker_link.hpp"

namespace locum::detail {

/// A plugin instance in a worker process.
class RemoteSession final : public Session {
 public:
  /// Starts the worker and lists its devices. Throws `std::system_error` if it cannot start.
  RemoteSession(const WorkerPlan& plan, const std::filesystem::path& plugin,
                const HostServices& services, Monitor& monitor);

 private:
  std::vector<ListedVariant> list_variants(int device, const char* kernel, const char* program,
                                           Monitor& monitor) override;
  void run_steps(int device, std::span<const Step> steps, Monitor& monitor) override;
  void free_buffers(std::span<const BufferId> buffers) noexcept override;
  void end() noexcept override;

  wire::Reader ask(wire::Writer& request, Monitor& monitor);
  template <class Function>
  void in_step(const Function& function);

  WorkerLink link_;
  int threads_;
  int cores_;
};

}  // namespace locum::detail
