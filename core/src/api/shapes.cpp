// Lists the shapes that devices offer, tries one, and keeps one.
#include "internal/shapes.hpp"

#include "api/under_control.hpp"
#include "dispatch/report_builder.hpp"
#include "locum/text.hpp"
#include "platform/paths.hpp"

namespace locum::detail {
namespace {

void require_writable(const Cache& cache) {
  if (cache.folder().empty()) {
    throw Error(Outcome::bad_argument, "tuned shapes are kept in the cache, which is off");
  }
  const std::string key = concat("probe ", Clock::now().time_since_epoch().count());
  cache.store(key, "ok");
  if (!cache.load(key)) {
    throw Error(Outcome::bad_argument,
                concat("tuned shapes are kept in ", os::to_text(cache.folder()),
                       ", which cannot be written; set LOCUM_CACHE_DIR to another folder"));
  }
  cache.erase(key);
}

void add_tunable(Device& device, const Program& program, Monitor& monitor, Tunables& into) try {
  const auto record = device.record(program, monitor);
  for (const VariantRecord& variant : record->variants) {
    const ListedVariant& listed = variant.listed;
    if (listed.shapes.empty()) continue;
    into.found.push_back({device.info(), device.key(), program, split(listed.shapes, ' '),
                          device.shape_key(listed)});
    return;
  }
} catch (const Failure& failure) {
  if (failure.outcome == Outcome::cancelled) throw;
  if (failure.outcome == Outcome::unsupported) return;
  add_once(into.devices.skipped, failure.attempt(device.id()));
}

Tunables tunables_of(Engine& engine, std::span<const Program> programs, Monitor& monitor) {
  Tunables all;
  const auto skip = [&](const Attempt& one) { add_once(all.devices.skipped, one); };
  for (Device* device : engine.named_devices(monitor, skip)) {
    all.devices.devices.push_back(device->info());
    for (const Program& program : programs) add_tunable(*device, program, monitor, all);
  }
  // `auto` makes no use of a device that is the CPU under another name.
  const auto on_cpu = [](const Tunable& one) { return one.device.type == DeviceType::cpu; };
  if (std::ranges::any_of(engine.chain, &Selector::is_auto) &&
      !std::ranges::all_of(all.found, on_cpu)) {
    std::erase_if(all.found, on_cpu);
  }
  return all;
}

}  // namespace

Tunables find_tunables(Runtime& runtime, std::span<const Program> programs,
                       const Control& control) {
  const Engine& own = Engine::of(runtime);
  require_writable(own.proofs);
  // Devices are numbered there as the trials will number them.
  Runtime listing = runtime_for_trials(runtime, own.settings.backend, own.settings.timeout);
  Tunables all;
  under_control(listing, control, [&](Engine& engine, Monitor& monitor) {
    all = tunables_of(engine, programs, monitor);
  });
  if (!all.devices.devices.empty()) return all;
  std::string message = "there is no device to tune";
  for (const Attempt& skip : all.devices.skipped) {
    message += concat("; ", skip.device, ": ", skip.message);
  }
  throw Error(Outcome::unsupported, message, {.kernel = "tune", .attempts = all.devices.skipped});
}

Runtime runtime_for_trials(Runtime& runtime, const std::string& device, double timeout) {
  const Settings& settings = Engine::of(runtime).settings;
  return Runtime({.backend = device,
                  .strict = true,
                  .plugin_path = settings.plugin_path,
                  .threads = settings.threads,
                  .timeout = std::min(timeout, settings.timeout),
                  .isolation = true,
                  .log_level = LogLevel::off,
                  .use_environment = false,
                  .cache = false,
                  .worker_path = settings.worker,
                  .rest = 0,
                  .variant = settings.variant});
}

void try_shape(Runtime& trials, const Tunable& tunable, const std::string& shape,
               const Control& control) {
  under_control(trials, control, [&](Engine& engine, Monitor& monitor) {
    const auto is_it = [&](Device& one) { return one.key() == tunable.device_key; };
    Device* device = engine.chain.front().find(is_it, monitor, [](const Attempt&) {});
    if (device == nullptr) throw Error(Outcome::unsupported, "the device did not start again");
    device->reshape(tunable.cache_key, shape == tunable.shapes.front() ? "" : shape);
  });
}

std::string shape_in_use(Runtime& runtime, const Tunable& tunable) {
  const std::string kept = Engine::of(runtime).proofs.load(tunable.cache_key).value_or("");
  return std::ranges::count(tunable.shapes, kept) > 0 ? kept : tunable.shapes.front();
}

void keep_shape(Runtime& runtime, const Tunable& tunable, const std::string& shape) {
  Engine& engine = Engine::of(runtime);
  if (shape == tunable.shapes.front()) {
    engine.proofs.erase(tunable.cache_key);
  } else {
    engine.proofs.store(tunable.cache_key, shape);
  }
  if (shape_in_use(runtime, tunable) != shape) {
    throw Error(Outcome::bad_argument,
                concat("a shape could not be written to ", os::to_text(engine.proofs.folder())));
  }
  for (const auto& backend : engine.backends) {
    for (std::size_t i = 0; Device* device = backend->listed_device(i); ++i) {
      device->reshape(tunable.cache_key);
    }
  }
}

void log_info(Runtime& runtime, std::string_view message) {
  Engine::of(runtime).log.write(LogLevel::info, message);
}

}  // namespace locum::detail
