// The table of known drivers.
#include "known_drivers.hpp"

#include <array>

namespace locum::opencl {
namespace {

struct KnownDriver {
  std::string_view DriverNames::*name;  ///< The name that gives it away,
  std::string_view part;                ///< by containing this.
  DriverTraits traits;
};

// The first row that matches is used.
constexpr std::array known_drivers{
    KnownDriver{
        &DriverNames::extensions,
        "cl_nv_device_attribute_query",
        {.family = "nvidia", .plain_reads = true, .inline_ptx = true, .gpu_operations = 128}},
    KnownDriver{&DriverNames::device, "llvmpipe", {.family = "llvmpipe", .loop_limit = 65535}},
    KnownDriver{&DriverNames::device, "Oclgrind", {.family = "oclgrind", .simulator = true}},
    KnownDriver{&DriverNames::driver,
                "Portable Computing Language",
                {.family = "pocl", .plain_reads = true, .slow_barriers = true}},
};

}  // namespace

DriverTraits traits_of(const DriverNames& names) {
  for (const auto& [name, part, traits] : known_drivers) {
    if ((names.*name).find(part) != std::string_view::npos) return traits;
  }
  return {};
}

}  // namespace locum::opencl
