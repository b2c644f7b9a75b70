// `Runtime`, which keeps one engine for each process that it finds itself in.
#include "api/under_control.hpp"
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

namespace {

std::shared_ptr<detail::EngineSlot> make_slot(const RuntimeOptions& options, bool deferred) {
  const os::DefaultFloatMode mode;
  detail::Settings settings(options);
  settings.deferred = deferred;
  return std::make_shared<detail::EngineSlot>(std::move(settings));
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) : slot_(make_slot(options, false)) {}
Runtime::Runtime(const RuntimeOptions& options, Deferred) : slot_(make_slot(options, true)) {}
Runtime::Runtime(Runtime&&) noexcept = default;
Runtime& Runtime::operator=(Runtime&&) noexcept = default;
Runtime::~Runtime() = default;

DeviceList Runtime::devices(const Control& control) {
  DeviceList list;
  const auto skip = [&](const Attempt& attempt) { detail::add_once(list.skipped, attempt); };
  detail::under_control(*this, control, [&](detail::Engine& engine, detail::Monitor& monitor) {
    for (detail::Device* device : engine.all_devices(monitor, skip)) {
      device->health().describe(list.devices.emplace_back(device->info()));
    }
  });
  return list;
}

void Runtime::wait(const Control& control) {
  detail::under_control(*this, control, [](detail::Engine& engine, detail::Monitor& monitor) {
    for (const auto& backend : engine.backends) {
      for (std::size_t i = 0; detail::Device* device = backend->listed_device(i); ++i) {
        if (device->may_queue()) device->await_queue(monitor);
      }
    }
  });
}

}  // namespace locum
