// What a search for faster shapes needs of the core. plugin.h says what a shape is.
// It is not installed, and what it exports is for the tests.
#pragma once

#include <span>

#include "locum/kernel.hpp"

namespace locum::detail {

/// A program's best variant that has shapes, on one device.
struct Tunable {
  DeviceInfo device;
  std::string device_key;
  Program program;
  std::vector<std::string> shapes;  ///< The first is the variant's usual one.
  std::string cache_key;
};

struct Tunables {
  DeviceList devices;
  std::vector<Tunable> found;  ///< By device, and then in the order of the programs.
};

/// Asks the devices that `tune` covers. Throws `Error`, also if the cache cannot be written.
LOCUM_API Tunables find_tunables(Runtime& runtime, std::span<const Program> programs,
                                 const Control& control);

/// A strict, silent runtime for one device, with workers of its own and without a cache. Its device
/// never rests, and may be silent for at most `timeout` seconds.
Runtime runtime_for_trials(Runtime& runtime, const std::string& device, double timeout);

/// Makes such a runtime run the program in this shape or not at all. In the usual shape it runs as
/// an untuned one does, with every variant to fall back on. Throws `Error`.
void try_shape(Runtime& trials, const Tunable& tunable, const std::string& shape,
               const Control& control);

/// The shape that calls use now.
std::string shape_in_use(Runtime& runtime, const Tunable& tunable);

/// Makes this runtime, and every later one with its cache, use the shape. Throws `Error`.
LOCUM_API void keep_shape(Runtime& runtime, const Tunable& tunable, const std::string& shape);

void log_info(Runtime& runtime, std::string_view message);

}  // namespace locum::detail
