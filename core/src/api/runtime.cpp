// `Runtime`, which keeps one engine for each process that it finds itself in.
#include "devices/engine.hpp"
#include "dispatch/call_monitor.hpp"
#include "dispatch/report_builder.hpp"
#include "locum/error.hpp"
#include "platform/process.hpp"
#include "resident/history.hpp"

namespace locum {
namespace detail {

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
    Entry(Settings settings, const Entry* parents)
        : engine(std::move(settings), history), inherited(parents) {}

    std::uint64_t fork_generation = os::fork_generation();
    History history;
    Engine engine;
    const Entry* inherited;  ///< Never destroyed. Kept so that leak checkers can reach it.
  };
  std::atomic<Entry*> entry_;
};

Engine& Engine::of(Runtime& runtime) {
  if (!runtime.slot_) throw Error(Outcome::bad_argument, "the runtime has been moved from");
  return runtime.slot_->engine();
}

EngineSlot::EngineSlot(Settings settings) : entry_(new Entry(std::move(settings), nullptr)) {}

EngineSlot::~EngineSlot() {
  // An inherited engine's workers are the parent's, and its locks may be held for ever.
  if (entry_.load()->fork_generation == os::fork_generation()) delete entry_.load();
}

Engine& EngineSlot::engine() {
  Entry* entry = entry_;
  if (entry->fork_generation == os::fork_generation()) return entry->engine;
  Settings settings = entry->engine.settings;
  settings.isolation = true;  // A driver that the parent started hangs in the child.
  auto fresh = std::make_unique<Entry>(std::move(settings), entry);
  if (entry_.compare_exchange_strong(entry, fresh.get())) entry = fresh.release();
  return entry->engine;
}

}  // namespace detail

Runtime::Runtime(const RuntimeOptions& options) {
  const os::DefaultFloatMode mode;
  slot_ = std::make_shared<detail::EngineSlot>(detail::Settings(options));
}

Runtime::Runtime(Runtime&&) noexcept = default;
Runtime& Runtime::operator=(Runtime&&) noexcept = default;
Runtime::~Runtime() = default;

DeviceList Runtime::devices(const Control& control) {
  detail::Engine& engine = detail::Engine::of(*this);
  detail::CallMonitor monitor(control, engine);
  DeviceList list;
  const auto skip = [&](const Attempt& attempt) { detail::add_once(list.skipped, attempt); };
  try {
    for (detail::Device* device : engine.all_devices(monitor, skip)) {
      device->health().describe(list.devices.emplace_back(device->info()));
    }
  } catch (const detail::Failure& failure) {
    monitor.rethrow_from_callback();
    throw Error(failure.outcome, monitor.reason());
  }
  monitor.rethrow_from_callback();
  return list;
}

}  // namespace locum
