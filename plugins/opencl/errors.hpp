// Turns OpenCL's error codes into the plugin interface's failures.
#pragma once

#include <string_view>

#include "locum/plugin.hpp"

namespace locum::opencl {

/// The failure that `code` from the OpenCL function `call` means.
plugin::Failure failure_from(int code, std::string_view call, std::string_view detail = {});

}  // namespace locum::opencl
