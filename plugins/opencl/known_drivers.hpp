// What is known of drivers and cannot be asked of them. Nothing else looks at a name.
#pragma once

#include <cstdint>
#include <string_view>

namespace locum::opencl {

/// The defaults are safe on any driver.
struct DriverTraits {
  std::string_view family{};    ///< Its key in tables of tunings. Empty for an unknown driver.
  std::int64_t loop_limit = 0;  ///< The most loop turns in one work-item, or 0 for no limit.
  /// A plain read of a word that atomics are changing gives its old or its new value. OpenCL leaves
  /// that undefined.
  bool plain_reads = false;
  bool simulator = false;      ///< It is there to check kernels, and its speed does not matter.
  bool inline_ptx = false;     ///< Its compiler takes NVIDIA's assembly language.
  bool slow_barriers = false;  ///< For a CPU, it builds a kernel with barriers much more slowly.
  bool one_thread = false;     ///< Calls from two threads can deadlock, though OpenCL allows them.
  double gpu_operations = 32;  ///< A guess, for one compute unit of a GPU in one cycle.
};

/// What a device and its platform call themselves.
struct DriverNames {
  std::string_view device;
  std::string_view driver;
  std::string_view extensions;
};

DriverTraits traits_of(const DriverNames& names);

/// What to try when the driver in `library` loads, and lists no device.
std::string_view advice_for_idle_driver(std::string_view library);

}  // namespace locum::opencl
