// The tables of known drivers.
#include "known_drivers.hpp"

#include <array>
#include <utility>

namespace locum::opencl {
namespace {

struct KnownDriver {
  std::string_view DriverNames::*name;  ///< The name that gives it away,
  std::string_view part;                ///< by containing this.
  DriverTraits traits;
};

// PoCL's driver that has no threads of its own. It was renamed in PoCL 4.
constexpr DriverTraits minimal_pocl{
    .family = "pocl", .plain_reads = true, .slow_barriers = true, .one_thread = true};

// The first row that matches is used.
constexpr std::array known_drivers{
    KnownDriver{
        &DriverNames::extensions,
        "cl_nv_device_attribute_query",
        {.family = "nvidia", .plain_reads = true, .inline_ptx = true, .gpu_operations = 128}},
    KnownDriver{&DriverNames::device, "llvmpipe", {.family = "llvmpipe", .loop_limit = 65535}},
    KnownDriver{&DriverNames::device,
                "Oclgrind",
                {.family = "oclgrind", .simulator = true, .one_thread = true}},
    KnownDriver{&DriverNames::device, "basic-", minimal_pocl},
    KnownDriver{&DriverNames::device, "cpu-minimal-", minimal_pocl},
    KnownDriver{&DriverNames::driver,
                "Portable Computing Language",
                {.family = "pocl", .plain_reads = true, .slow_barriers = true}},
};

// By part of the library's name, since a driver without a device may have no platform to ask.
constexpr std::pair<std::string_view, std::string_view> idle_driver_advice[] = {
    {"Rusticl", "set RUSTICL_ENABLE to the GPU's Mesa driver, such as radeonsi, iris or llvmpipe"},
    {"MesaOpenCL", "Mesa's Clover serves only some AMD GPUs, and needs access to /dev/dri"},
    {"nvidia", "check that nvidia-smi shows the GPU, and that CUDA_VISIBLE_DEVICES allows it"},
    {"amdocl", "check that you may open /dev/kfd and /dev/dri, as the group render may"},
    {"igdrcl", "check that you may open /dev/dri, as the group render may"},
    {"pocl", "check POCL_DEVICES"},
};

}  // namespace

DriverTraits traits_of(const DriverNames& names) {
  for (const auto& [name, part, traits] : known_drivers) {
    if ((names.*name).find(part) != std::string_view::npos) return traits;
  }
  return {};
}

std::string_view advice_for_idle_driver(std::string_view library) {
  for (const auto& [part, advice] : idle_driver_advice) {
    if (library.find(part) != std::string_view::npos) return advice;
  }
  return "check that its hardware is present, and that you may use it";
}

}  // namespace locum::opencl
