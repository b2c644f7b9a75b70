#include "engine.hpp"

#include "call_watch.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "os/process.hpp"
#include "trail.hpp"

namespace locum {
namespace detail {
namespace {

std::vector<std::filesystem::path> libraries_in(const std::filesystem::path& folder,
                                                std::string_view prefix) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with(prefix) && name.ends_with(".so")) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Engine::Engine(Settings from)
    : settings(std::move(from)), log(settings), proofs(settings.cache_folder) {
  load_backends();
  for (const std::string& entry : split(settings.backend, ',')) {
    if (!folded(entry).empty()) chain.push_back(Selector::parse(folded(entry), backends));
  }
  if (chain.empty()) chain.push_back(Selector::parse("auto", backends));
}

void Engine::load_backends() {
  // The library's own folder may hold anything, so there a plugin is known by its name.
  for (const auto& file : libraries_in(os::module_folder(), "locum-plugin-")) add_backend(file);
  for (const auto& folder : settings.plugin_path) {
    for (const auto& file : libraries_in(folder, "")) add_backend(file);
  }
  // So that a name finds a plugin that works before a broken namesake.
  std::stable_partition(backends.begin(), backends.end(), std::mem_fn(&Backend::loaded));
  for (const auto& backend : backends) {
    if (last_resort || !backend->loaded() || !backend->wants_last_resort()) continue;
    backend->make_last_resort();
    last_resort = Selector{backend->name(), backend.get()};
  }
}

void Engine::add_backend(const std::filesystem::path& file) {
  auto backend = std::make_unique<Backend>(file, settings, log);
  const auto hides = [&](const auto& other) {
    return other->loaded() && backend->loaded() && other->name() == backend->name();
  };
  if (std::ranges::any_of(backends, hides)) {
    log.write(LogLevel::info, concat("ignoring ", file.string(), ": there is a backend named ",
                                     backend->name(), " already"));
  } else {
    backends.push_back(std::move(backend));
  }
}

std::vector<Device*> Engine::all_devices(Watch& watch, const SkipHandler& skip) {
  std::vector<Device*> devices;
  for (const auto& backend : backends) {
    for (std::size_t i = 0; Device* device = backend->device(i, watch, skip); ++i) {
      devices.push_back(device);
    }
  }
  return devices;
}

Engine& Engine::of(Runtime& runtime) {
  if (!runtime.slot_) throw Error(Outcome::bad_argument, "the runtime has been moved from");
  return runtime.slot_->engine();
}

EngineSlot::EngineSlot(Settings settings)
    : entry_(new Entry{os::fork_generation(), Engine(std::move(settings)), nullptr}) {}

EngineSlot::~EngineSlot() {
  // An inherited engine's workers are the parent's, and its locks may be held for ever.
  if (entry_.load()->fork_generation == os::fork_generation()) delete entry_.load();
}

Engine& EngineSlot::engine() {
  Entry* entry = entry_;
  if (entry->fork_generation == os::fork_generation()) return entry->engine;
  Settings settings = entry->engine.settings;
  settings.isolation = true;  // A driver that the parent started hangs in the child.
  std::unique_ptr<Entry> fresh(
      new Entry{os::fork_generation(), Engine(std::move(settings)), entry});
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
  detail::CallWatch watch(control, engine);
  DeviceList list;
  const auto skip = [&](const Attempt& attempt) { detail::add_once(list.skipped, attempt); };
  try {
    for (detail::Device* device : engine.all_devices(watch, skip)) {
      device->health().describe(list.devices.emplace_back(device->info()));
    }
  } catch (const detail::Failure& failure) {
    watch.rethrow_from_callback();
    throw Error(failure.outcome, watch.reason());
  }
  watch.rethrow_from_callback();
  return list;
}

}  // namespace locum
