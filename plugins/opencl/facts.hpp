#pragma once

#include <array>
#include <string_view>

#include "locum/plugin.hpp"

namespace cl {
class Device;
class Platform;
}  // namespace cl

namespace locum::opencl {

/// What a device says of itself. Any of it may be a lie, which proofs and fallback then catch.
struct Facts {
  Facts(const cl::Platform& platform, const cl::Device& device);

  bool is_cpu() const { return listed.type == LOCUM_DEVICE_CPU; }
  bool has_f64() const { return (listed.flags & LOCUM_DEVICE_F64) != 0; }
  bool has_extension(std::string_view name) const;
  bool is_nvidia() const { return has_extension("cl_nv_device_attribute_query"); }
  /// Only on this generation are the f64 matrix units as fast as f32 arithmetic.
  bool has_matrix_units() const { return nvidia_generation == 9 && has_f64(); }
  /// A guess at operations a second, for well-tuned code.
  double speed(bool f64) const;
  /// Throws an unsupported `Failure` unless the device can run programs of this precision.
  void require(bool f64) const;

  plugin::Device listed;
  std::string extensions;
  std::string unusable;  ///< Why it can run nothing; empty if it can.
  /// Every launch has one dimension, so this is the lower of the device's limit and that one's.
  std::int64_t group_limit = 1;
  std::int64_t local_bytes = 0;
  std::int64_t compute_units = 1;
  double hertz = 0;
  int nvidia_generation = 0;  ///< The major compute capability; 0 for other vendors.
};

}  // namespace locum::opencl
