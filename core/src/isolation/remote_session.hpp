#pragma once

#include "isolation/worker_link.hpp"

namespace locum::detail {

/// A plugin instance in a worker process.
class RemoteSession final : public Session {
 public:
  /// Starts the worker and lists its devices. Throws `std::system_error` if it cannot start.
  RemoteSession(const WorkerPlan& plan, const std::filesystem::path& plugin,
                const HostServices& services, Watch& watch);

 private:
  std::vector<ListedVariant> list_variants(int device, const char* kernel, const char* program,
                                           Watch& watch) override;
  void run_steps(int device, std::span<const Step> steps, Watch& watch) override;
  void free_buffers(std::span<const BufferId> buffers) noexcept override;
  void end() noexcept override;

  wire::Reader ask(wire::Writer& request, Watch& watch);
  template <class Function>
  void in_step(const Function& function);

  WorkerLink link_;
  int threads_;
};

}  // namespace locum::detail
