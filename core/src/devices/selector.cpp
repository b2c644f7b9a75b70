// Parses an entry of LOCUM_BACKEND, and finds the devices that it names.
#include "devices/selector.hpp"

#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum::detail {
namespace {

Backend& backend_named(const std::string& name,
                       std::span<const std::unique_ptr<Backend>> backends) {
  std::string known = "auto";
  for (const auto& backend : backends) {
    if (backend->name() == name) return *backend;
    known += ", " + backend->name();
  }
  throw Error(Outcome::bad_argument,
              concat("unknown backend '", name, "'; the known ones are ", known));
}

}  // namespace

Selector Selector::parse(const std::string& text,
                         std::span<const std::unique_ptr<Backend>> backends) {
  Selector selector{text};
  if (text == "auto") return selector;
  const std::size_t colon = text.find(':');
  selector.backend = &backend_named(normalised(text.substr(0, colon)), backends);
  const std::string which = colon == std::string::npos ? "" : normalised(text.substr(colon + 1));
  for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu, DeviceType::accelerator}) {
    if (which == to_string(type)) selector.type = type;
  }
  // Longer numbers are parts of names, as in "opencl:4090".
  const bool digits = which.find_first_not_of("0123456789") == std::string::npos;
  if (digits && !which.empty() && which.size() <= 2) {
    selector.index = std::stoul(which);
  } else if (!selector.type) {
    selector.name_part = which;
  }
  return selector;
}

std::vector<Selector> Selector::parse_entry(const std::string& text,
                                            std::span<const std::unique_ptr<Backend>> backends) {
  std::vector<Selector> joined;
  for (const std::string& part : split(text, '+')) {
    const std::string name = normalised(part.substr(0, part.find(':')));
    const bool is_backend =
        name == "auto" || std::ranges::count(backends, name, &Backend::name) > 0;
    if (!joined.empty() && !joined.back().name_part.empty() && !is_backend) {
      // The sign is part of a device's name.
      joined.back() = parse(joined.back().text + '+' + part, backends);
    } else if (!normalised(part).empty()) {
      joined.push_back(parse(normalised(part), backends));
    }
    if (joined.size() > 1) joined.back().joins_previous = true;
  }
  if (joined.size() > 1 && std::ranges::any_of(joined, &Selector::is_auto)) {
    throw Error(Outcome::bad_argument,
                concat("'", text, "' joins auto to a device; name each one, or give auto alone"));
  }
  return joined;
}

Device* Selector::find(const std::function<bool(Device&)>& wanted, Monitor& monitor,
                       const SkipHandler& skip) const {
  const bool bare = !index && !type && name_part.empty() && !backend->last_resort();
  bool matched = false;
  Device* cpu_device = nullptr;
  for (std::size_t i = index.value_or(0); Device* device = backend->device(i, monitor, skip); ++i) {
    const DeviceInfo& info = device->info();
    if (type && info.type != *type) continue;
    if (!name_part.empty() && normalised(info.name).find(name_part) == std::string::npos) continue;
    matched = true;
    if (wanted(*device)) {
      if (!bare || info.type != DeviceType::cpu) return device;
      if (cpu_device == nullptr) cpu_device = device;
    }
    if (index) break;
  }
  if (!matched && backend->loaded()) {
    std::string reason = "no such device";
    for (const std::string& hint : backend->hints()) reason += "; " + hint;
    skip(Failure{Outcome::unsupported, reason}.attempt(text));
  }
  return cpu_device;
}

}  // namespace locum::detail
