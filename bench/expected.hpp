// Checks that a timed call ran on the device and with the variant that its figure is said to be
// for.
#pragma once

#include <hwy/targets.h>

#include <algorithm>
#include <stdexcept>

#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "platform/processor.hpp"

namespace locum::bench {

/// Marks the benchmark as failed.
struct Wrong : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Expected {
  std::string backend;              ///< One entry of LOCUM_BACKEND, or "auto".
  std::string variant{};            ///< If empty, the best that the device should have.
  bool suits_matrix_units = false;  ///< Whether the work should use them where there are any.

  /// Throws `Wrong` unless every attempt succeeded, on the right device with the right variant.
  void check(const Report& report) const {
    if (report.attempts.empty()) throw Wrong("the report names no device");
    const std::string prefix = backend.substr(0, backend.find(':')) + ':';
    for (const Attempt& attempt : report.attempts) {
      if (attempt.outcome != Outcome::ok) throw Wrong("an attempt failed: " + attempt.message);
      // Only `auto` may move a call from one device to another.
      const bool right_device =
          attempt.device == report.device && report.device.starts_with(prefix);
      if (backend != "auto" && !right_device) {
        throw Wrong(detail::concat("it ran on ", attempt.device, ", not on ", backend));
      }
      const auto device = std::ranges::find(report.devices, attempt.device, &Report::Device::id);
      const std::string wanted = variant.empty() ? best_variant(*device) : variant;
      // A screen uses the matrix units even where a sweep cannot.
      const bool screened = variant.empty() && attempt.variant == "mma" &&
                            std::ranges::count(report.stages, "screen", &Report::Stage::name) > 0;
      if (attempt.variant != wanted && !screened) {
        throw Wrong(detail::concat(attempt.device, " ran ", attempt.variant, ", not ", wanted));
      }
    }
  }

  /// Throws `Wrong` if a GPU was asked for, and the device is none. This starts every driver.
  void check_type(Runtime& runtime, const Report& report) const {
    if (!backend.ends_with(":gpu")) return;
    const DeviceList list = runtime.devices();
    if (std::ranges::find(list.devices, report.device, &DeviceInfo::id)->type != DeviceType::gpu) {
      throw Wrong(report.device + " is not a GPU");
    }
  }

 private:
  /// Worked out apart from the plugins, so that one which stops offering its best is noticed.
  std::string best_variant(const Report::Device& device) const {
    if (device.id.starts_with("cpu:")) {
      static const auto targets = hwy::SupportedTargets();
      return (targets & HWY_AVX3) != 0      ? "avx512"
             : (targets & HWY_AVX2) != 0    ? "avx2"
             : (targets & HWY_SSE4) != 0    ? "sse4"
             : HWY_ARCH_ARM_A64 == 0        ? "portable"
             : os::sve_vector_bytes() == 32 ? "sve256"
                                            : "neon";
    }
    const bool hopper = device.name.starts_with("NVIDIA H") || device.name.starts_with("NVIDIA GH");
    return hopper && suits_matrix_units ? "mma" : "tuned";
  }
};

}  // namespace locum::bench
