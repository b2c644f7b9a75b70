// Joins the system's search for drivers to the ICD loader's list of platforms.
#include "discovery.hpp"

#include "known_drivers.hpp"
#include "locum/text.hpp"
#include "platform/opencl_drivers.hpp"

namespace locum::opencl {
namespace {

os::OpenClDrivers find_drivers() {
  return os::find_opencl_drivers(reinterpret_cast<const void*>(&clGetPlatformIDs));
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : separator).append(part);
  return text;
}

plugin::Failure no_drivers(const os::OpenClDrivers& drivers) {
  return {LOCUM_UNSUPPORTED, detail::concat("no OpenCL driver was found (searched: ",
                                            joined(drivers.searched, ", "), "); ", drivers.advice)};
}

/// Having no platform, or a platform having no device, is a normal state.
template <class Item, class Query>
std::vector<Item> listed(cl_int none, const Query& query) {
  std::vector<Item> items;
  try {
    query(&items);
  } catch (const cl::Error& error) {
    if (error.err() != none) throw;
  }
  return items;
}

/// Asks a driver for its platforms as a loader does (cl_khr_icd). Each object that they make
/// carries the driver's table of functions, so the loader passes calls on though it has never seen
/// them.
std::vector<cl_platform_id> platforms_in(const os::OpenClDriver& driver) {
  const auto address_of = reinterpret_cast<void* (*)(const char*)>(os::load_opencl_driver(driver));
  if (address_of == nullptr) return {};
  const auto list =
      reinterpret_cast<decltype(&clGetPlatformIDs)>(address_of("clIcdGetPlatformIDsKHR"));
  if (list == nullptr) throw std::runtime_error(driver.library + " is not an OpenCL driver");
  // In the extension's second version, a loader expects to have supplied that table.
  if (LOCUM_LINKS_LOADER && address_of("clIcdSetPlatformDispatchDataKHR") != nullptr) {
    throw std::runtime_error("only the ICD loader can start " + driver.library);
  }
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

/// A worker's environment points the loader at its driver. The host's environment is not ours to
/// change, so without isolation the loader may overlook some. Like the loader, this looks once.
struct OverlookedDrivers {
  OverlookedDrivers() {
    for (const os::OpenClDriver& driver : drivers.found) {
      try {
        std::ranges::copy(platforms_in(driver), std::back_inserter(platforms));
      } catch (const std::runtime_error& error) {
        errors.emplace_back(error.what());
      }
    }
  }

  static const OverlookedDrivers& once() {
    // Never destroyed, because a host's own static destructors may make a runtime.
    static const auto& overlooked = *new OverlookedDrivers;
    return overlooked;
  }

  os::OpenClDrivers drivers = find_drivers();
  std::vector<cl_platform_id> platforms;
  std::vector<std::string> errors;
};

}  // namespace

std::vector<plugin::Unit> installed_drivers() {
  const os::OpenClDrivers drivers = find_drivers();
  if (drivers.found.empty()) throw no_drivers(drivers);
  std::vector<plugin::Unit> units;
  units.reserve(drivers.found.size());
  for (const os::OpenClDriver& driver : drivers.found) {
    units.push_back({driver.name, driver.environment});
  }
  return units;
}

std::vector<cl::Platform> all_platforms() {
  auto platforms =
      listed<cl::Platform>(CL_PLATFORM_NOT_FOUND_KHR, [](auto* list) { cl::Platform::get(list); });
  for (cl_platform_id platform : OverlookedDrivers::once().platforms) {
    platforms.emplace_back(platform);
  }
  return platforms;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  return listed<cl::Device>(CL_DEVICE_NOT_FOUND,
                            [&](auto* list) { platform.getDevices(CL_DEVICE_TYPE_ALL, list); });
}

plugin::Failure no_devices(const std::vector<cl::Platform>& platforms) {
  const OverlookedDrivers& overlooked = OverlookedDrivers::once();
  std::vector<std::string> libraries;
  libraries.reserve(overlooked.drivers.found.size());
  for (const os::OpenClDriver& driver : overlooked.drivers.found) {
    libraries.push_back(driver.library);
  }
  if (libraries.empty()) return no_drivers(overlooked.drivers);
  std::vector<std::string> sentences{"no device is listed by " + joined(libraries, ", ")};
  for (const std::string& error : overlooked.errors) sentences.push_back(error);
  if (platforms.empty() && overlooked.errors.size() == libraries.size()) {
    sentences.emplace_back("install the driver again, or remove the entry that names it");
  } else {
    for (const std::string& library : libraries) {
      const std::string advice(advice_for_idle_driver(library));
      if (std::ranges::count(sentences, advice) == 0) sentences.push_back(advice);
    }
  }
  return {LOCUM_UNSUPPORTED, joined(sentences, "; ")};
}

}  // namespace locum::opencl
