#pragma once

#include "cache.hpp"
#include "resident/history.hpp"
#include "selector.hpp"

namespace locum::detail {

/// All that a `Runtime` holds in one process. A forked child gets a new one.
class Engine {
 public:
  explicit Engine(Settings from);

  /// Throws `Error` if the runtime has been moved from.
  static Engine& of(Runtime& runtime);
  /// Another owner of the same engine.
  static Runtime share(const Runtime& runtime) { return runtime; }

  /// Every device of every backend.
  std::vector<Device*> all_devices(Watch& watch, const SkipHandler& skip);

  const Settings settings;
  Log log;
  const Cache proofs;
  std::vector<std::unique_ptr<Backend>> backends;
  std::vector<Selector> chain;
  std::optional<Selector> last_resort;
  History history;
  /// Seconds that `auto` has spent on the CPU which a GPU might have saved.
  std::atomic<double> forgone = 0;

 private:
  void load_backends();
  void add_backend(const std::filesystem::path& file);
};

/// Keeps the engine that belongs to the current process.
class EngineSlot {
 public:
  explicit EngineSlot(Settings settings);
  EngineSlot(const EngineSlot&) = delete;
  EngineSlot& operator=(const EngineSlot&) = delete;
  ~EngineSlot();

  Engine& engine();

 private:
  struct Entry {
    std::uint64_t fork_generation;
    Engine engine;
    const Entry* inherited;  ///< Never destroyed. Kept so that leak checkers can reach it.
  };
  std::atomic<Entry*> entry_;
};

}  // namespace locum::detail
