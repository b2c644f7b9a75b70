// Where the system keeps OpenCL drivers, and how the ICD loader is made to use just one.
#pragma once

#include <string>
#include <vector>

namespace locum::os {

struct OpenClDriver {
  std::string name;     ///< For people: that of the file which names it, or of its library.
  std::string library;  ///< A path, or a name for the system to look up.
  /// "NAME=value" settings under which the loader, and a search, find this driver and no other.
  std::vector<std::string> environment;
};

struct OpenClDrivers {
  std::vector<OpenClDriver> found;    ///< In the same order from run to run.
  std::vector<std::string> searched;  ///< Each place, in words for a message.
  std::string advice;                 ///< What to try if none was found.
};

/// Finds each distinct driver, and loads none. `loader` is an address inside the ICD loader.
OpenClDrivers find_opencl_drivers(const void* loader);

/// Loads a driver for good, and returns its clGetExtensionFunctionAddress; or null if the process
/// has the driver already. Throws `std::runtime_error` with the system's reason.
void* load_opencl_driver(const OpenClDriver& driver);

/// Where the plugin is not linked to a loader: a function of the system's OpenCL library. It is
/// null if there is none or this process does without, and each call then goes straight to its
/// driver.
void* opencl_library_function(const char* name);

}  // namespace locum::os
