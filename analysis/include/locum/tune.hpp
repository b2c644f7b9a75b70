// Finds the tile shapes that are fastest on this machine's devices, and keeps them in the cache.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "locum/export.hpp"
#include "locum/runtime.hpp"

namespace locum {

struct TuneOptions {
  double seconds = 60;  ///< For all the devices together. It ends sooner if nothing is left to try.
  /// To test the search: start from the smallest shapes, and keep what is found from there even if
  /// the shapes in use are faster.
  bool from_scratch = false;
  Control control{};
};

struct Tuning {
  /// One program on one device.
  struct Result {
    std::string device{};
    std::string kernel{};
    std::string program{};
    std::string before{};  ///< The shape that the search started from, such as "64,64,8,4,4,2".
    std::string after{};   ///< The shape that calls now use.
    double speed_up = 1;
    std::int64_t tried = 0;   ///< Other shapes. It is 0 if the time ran out first.
    std::int64_t failed = 0;  ///< Those of them that did not run, or gave a wrong answer.
    std::string problem{};    ///< What ended the search, if that was a failure.
  };

  DeviceList devices{};
  std::vector<Result> results{};  ///< A device whose backend has no shapes to try has none.
};

/// Tunes the devices that the runtime lists. Under `auto` those are the GPUs and accelerators or,
/// without any, the others. Each winner is kept at once, for this runtime and every later one with
/// the same cache, even if the call is then cancelled. Throws `Error`.
LOCUM_API Tuning tune(Runtime& runtime, const TuneOptions& options = {});

}  // namespace locum
