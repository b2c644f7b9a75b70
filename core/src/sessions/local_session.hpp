// A session that calls its plugin directly.
#pragma once

#include <map>
#include <optional>

#include "base/cache.hpp"
#include "locum/plugin.h"
#include "sessions/session.hpp"

namespace locum::detail {

/// What an instance is given.
struct HostServices {
  std::filesystem::path cache_folder;
  int threads = 0;
  std::function<void(LogLevel, std::string_view)> log;
  std::span<std::byte> transfer_memory{};
};

/// A plugin instance in this process: the host's, or a worker's.
class LocalSession final : public Session {
 public:
  enum class Place { host, worker };

  /// Creates the instance and lists its devices.
  LocalSession(const locum_plugin& plugin, HostServices services, Place place);
  ~LocalSession() override;

  /// For a worker. Runs the step, and need not wait for the device until `finish_launches`.
  void launch(int device, const step::Run& step, Monitor& monitor);
  void finish_launches(int device);

 private:
  struct Allocation {
    int device = 0;
    void* handle = nullptr;
    std::optional<Array> stand_in;  ///< For a plugin without device memory.
  };

  std::vector<ListedVariant> list_variants(int device, const char* kernel, const char* program,
                                           Monitor& monitor) override;
  double run_steps(int channel, int device, std::span<const Step> steps, Monitor& monitor,
                   ThreadTeam* team) override;
  void free_buffers(int channel, std::span<const BufferId> buffers) noexcept override;

  void perform(int device, const step::Allocate& step, Monitor& monitor);
  void perform(int device, const step::Write& step, Monitor& monitor);
  void perform(int device, const step::Read& step, Monitor& monitor);
  void perform(int device, const step::Run& step, Monitor& monitor, std::uint32_t flags = 0);

  locum_host make_host();
  void list_devices();
  void* handle_of(BufferId buffer);
  template <class Function>
  void guarded(const Function& function);

  locum_plugin plugin_;
  HostServices services_;
  Cache cache_;
  std::string cache_folder_;
  locum_host host_;
  bool guard_host_;
  std::unique_ptr<void, void (*)(void*)> instance_;
  std::mutex allocations_mutex_;
  std::map<BufferId, Allocation> allocations_;
};

}  // namespace locum::detail
