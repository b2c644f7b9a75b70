// Examines every device with every registered kernel's known answers.
#pragma once

#include <string>
#include <vector>

#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/runtime.hpp"

namespace locum {

struct Diagnosis {
  struct Program {
    std::string kernel{};
    std::string key{};
    /// One for each variant of each device, or for a device that offers none.
    std::vector<Attempt> attempts{};
    /// What LOCUM_BACKEND now leads to; under `auto`, for a large job. Empty if nothing works.
    std::string device{};
    std::string variant{};
  };

  DeviceList devices{};
  std::vector<Program> programs{};
  /// No fault was found. Being unsupported is not one.
  bool healthy = true;
};

LOCUM_API std::string to_json(const Diagnosis& diagnosis);

/// Builds afresh and proves every variant on every device, whatever is cached or remembered. A
/// strict runtime examines only its listed devices. The runtime remembers what is found.
LOCUM_API Diagnosis doctor(Runtime& runtime, const Control& control = {});

}  // namespace locum
