// Finds and loads the plugins, and reads LOCUM_BACKEND.
#include "devices/engine.hpp"

#include "locum/text.hpp"
#include "platform/files.hpp"
#include "platform/library.hpp"
#include "platform/paths.hpp"

namespace locum::detail {
namespace {

constexpr std::string_view plugin_prefix = "locum-plugin-";

std::vector<std::filesystem::path> libraries_in(const std::filesystem::path& folder,
                                                std::string_view prefix) {
  std::vector<std::filesystem::path> files;
  const auto is_library = [&](const std::string& name) {
    return name.starts_with(prefix) && name.ends_with(os::library_suffix());
  };
  for (const os::ListedFile& file : os::list_files(folder, is_library)) files.push_back(file.path);
  std::ranges::sort(files);
  return files;
}

}  // namespace

Engine::Engine(Settings from, History& results)
    : settings(std::move(from)), log(settings), proofs(settings.cache_folder), history(results) {
  load_backends();
  for (const std::string& entry : split(settings.backend, ',')) {
    const std::vector<Selector> joined = Selector::parse_entry(normalised(entry), backends);
    chain.insert(chain.end(), joined.begin(), joined.end());
  }
  if (chain.empty()) chain.push_back(Selector::parse("auto", backends));
}

void Engine::load_backends() {
  // The library's own folder may hold anything, so there a plugin is known by its name.
  for (const auto& file : libraries_in(os::module_folder(), plugin_prefix)) add_backend(file);
  for (const auto& folder : settings.plugin_path) {
    for (const auto& file : libraries_in(folder, "")) add_backend(file);
  }
  for (const std::string& name : split(LOCUM_OWN_BACKENDS, ',')) add_if_absent(name);
  // So that a name finds a plugin that works before a broken namesake.
  std::stable_partition(backends.begin(), backends.end(), std::mem_fn(&Backend::loaded));
  for (const auto& backend : backends) {
    if (last_resort || !backend->loaded() || !backend->wants_last_resort()) continue;
    backend->make_last_resort();
    last_resort = Selector{backend->name(), backend.get()};
  }
}

// A host may ship only some of locum's plugins. To name another is then no misspelling.
void Engine::add_if_absent(const std::string& name) {
  if (std::ranges::count(backends, name, &Backend::name) > 0) return;
  std::string searched = os::to_text(os::module_folder());
  for (const auto& folder : settings.plugin_path) searched += ", " + os::to_text(folder);
  const std::string reason =
      concat(plugin_prefix, name, os::library_suffix(), " was not found in ", searched,
             "; put it beside the library, or name its folder in LOCUM_PLUGIN_PATH");
  backends.push_back(std::make_unique<Backend>(name, reason, settings, log));
}

void Engine::add_backend(const std::filesystem::path& file) {
  auto backend = std::make_unique<Backend>(file, settings, log);
  const auto hides = [&](const auto& other) {
    return other->loaded() && backend->loaded() && other->name() == backend->name();
  };
  if (std::ranges::any_of(backends, hides)) {
    log.write(LogLevel::info, concat("ignoring ", os::to_text(file), ": there is a backend named ",
                                     backend->name(), " already"));
  } else {
    backends.push_back(std::move(backend));
  }
}

std::vector<Device*> Engine::all_devices(Monitor& monitor, const SkipHandler& skip) {
  std::vector<Device*> devices;
  for (const auto& backend : backends) {
    for (std::size_t i = 0; Device* device = backend->device(i, monitor, skip); ++i) {
      devices.push_back(device);
    }
    for (const std::string& hint : backend->hints()) {
      skip(Failure{Outcome::unsupported, hint}.attempt(backend->name()));
    }
  }
  return devices;
}

std::vector<Device*> Engine::named_devices(Monitor& monitor, const SkipHandler& skip) {
  if (std::ranges::any_of(chain, &Selector::is_auto)) return all_devices(monitor, skip);
  std::vector<Device*> devices;
  const auto is_new = [&](Device& one) { return std::ranges::count(devices, &one) == 0; };
  for (const Selector& selector : chain) {
    while (Device* device = selector.find(is_new, monitor, skip)) devices.push_back(device);
  }
  return devices;
}

}  // namespace locum::detail
