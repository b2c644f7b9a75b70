// What a device can do, as fields. Kernels decide by these, and never by a name.
#pragma once

#include <array>
#include <string_view>

#include "known_drivers.hpp"
#include "locum/plugin.hpp"

namespace cl {
class Device;
class Platform;
}  // namespace cl

namespace locum::opencl {

using Triple = std::array<std::int64_t, 3>;

/// What a device says of itself, and what is known of its driver. Any of it may be wrong, which
/// proofs and fallback then catch.
struct Facts : DriverTraits {
  Facts(const cl::Platform& platform, const cl::Device& device);

  bool is_cpu() const { return listed.type == LOCUM_DEVICE_CPU; }
  bool has_f64() const { return why_no_f64.empty(); }
  bool has_extension(std::string_view name) const;
  /// A guess at operations a second, for well-tuned code. It is 0 if the clock is unknown.
  double speed(bool f64) const;
  /// Throws an unsupported `Failure` unless the device can run programs of this precision.
  void require(bool f64) const;
  /// Likewise, unless a kernel can have this many `Arguments`. Ask before building the kernel.
  void require_arguments(std::int64_t count) const;

  plugin::Device listed;
  std::string extensions;
  std::string unusable;    ///< Why it can run nothing; empty if it can.
  std::string why_no_f64;  ///< Empty if its doubles can be used.
  /// For tuning.hpp, the most specific first, such as "nvidia/9", "nvidia" and "gpu". The last is
  /// always "cpu" or "gpu".
  std::vector<std::string> tuning_keys;
  std::int64_t most_items = 1;  ///< In a group,
  Triple item_limits{};         ///< and along each of its dimensions.
  /// For the built-in kernels, whose launches have one dimension.
  std::int64_t group_limit = 1;
  std::int64_t local_bytes = 0;
  std::int64_t constant_bytes = 0;
  std::int64_t parameter_bytes = 0;  ///< The most that a kernel's arguments may take together.
  std::int64_t compute_units = 1;
  double hertz = 0;                ///< 0 if the driver's figure cannot be true.
  bool unified_memory = false;     ///< The device works in the host's memory.
  bool matrix_units = false;       ///< It has f64 matrix units that are as fast as f32 arithmetic.
  bool half_matrix_units = false;  ///< It has NVIDIA's for f16, in the shape of 16 x 16 by 16 x 8.
};

}  // namespace locum::opencl
