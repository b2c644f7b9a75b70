// What a call did: which device finished it, and what was tried first.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"

namespace locum {

/// How an attempt ended. The values are those of `LOCUM_OK` and its fellows in plugin.h.
enum class Outcome : std::int32_t {
  ok,
  bad_argument,
  cancelled,
  unsupported,
  launch_refused,
  build_failed,
  wrong_result,
  out_of_memory,
  device_lost,
  crashed,
  timed_out,
};

LOCUM_API std::string_view to_string(Outcome outcome);

/// locum's version, such as "0.1.0".
LOCUM_API std::string_view version();

/// One or more like tries of a variant on a device.
struct Attempt {
  std::string device{};   ///< An id such as "opencl:0"; for a skip, whatever was looked for.
  std::string variant{};  ///< Empty if no variant was reached.
  Outcome outcome = Outcome::ok;
  std::int32_t code = 0;  ///< The driver's own code.
  std::string message{};
  double seconds = 0;
  std::int64_t count = 1;   ///< How many like attempts are folded into this one.
  bool remembered = false;  ///< Not tried again: this is what an earlier call met.
  float share = 0;          ///< What `shares` adds up.
};

struct Report {
  struct Stage {
    std::string name{};
    std::string device{};
    std::string variant{};
    double seconds = 0;
  };
  struct Device {
    std::string id{};
    std::string name{};
    std::string driver{};
  };

  std::string kernel{};
  /// The device that finished the main stage or, if several shared it, the one that did most.
  /// Empty if none did.
  std::string device{};
  std::string variant{};  ///< The variant that it used.
  double seconds = 0;     ///< The whole call.
  DType dtype = DType::f64;
  std::vector<Dims> shapes{};
  /// In order: every attempt at the main stage, and every failed attempt at another.
  std::vector<Attempt> attempts{};
  std::vector<Stage> stages{};    ///< Each finished stage, and where it finished.
  std::vector<Device> devices{};  ///< The devices that are named above.
};

/// For each device's id, the fraction of the main stage that it finished.
LOCUM_API std::map<std::string, double> shares(const Report& report);

/// The report as a JSON object, with locum's version.
LOCUM_API std::string to_json(const Report& report);

}  // namespace locum
