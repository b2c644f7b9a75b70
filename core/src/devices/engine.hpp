// A runtime's plugins, and its order of preference among their devices.
#pragma once

#include "base/cache.hpp"
#include "devices/barred_kernels.hpp"
#include "devices/selector.hpp"

namespace locum::detail {

class History;

/// All that a `Runtime` holds in one process. A forked child gets a new one.
class Engine {
 public:
  Engine(Settings from, History& results);

  /// Throws `Error` if the runtime has been moved from.
  static Engine& of(Runtime& runtime);
  /// Another owner of the same engine.
  static Runtime share(const Runtime& runtime) { return runtime; }

  /// Every device of every backend.
  std::vector<Device*> all_devices(Monitor& monitor, const SkipHandler& skip);
  /// Every device that an entry of the chain matches. `auto` matches them all.
  std::vector<Device*> named_devices(Monitor& monitor, const SkipHandler& skip);

  const Settings settings;
  Log log;
  const Cache proofs;
  std::vector<std::unique_ptr<Backend>> backends;
  std::vector<Selector> chain;
  std::optional<Selector> last_resort;
  BarredKernels barred_kernels;
  History& history;  ///< Only carried here, for the resident arrays.
  /// Seconds that `auto` has spent on the CPU which a GPU might have saved.
  std::atomic<double> missed_seconds = 0;

 private:
  void load_backends();
  void add_if_absent(const std::string& name);
  void add_backend(const std::filesystem::path& file);
};

}  // namespace locum::detail
