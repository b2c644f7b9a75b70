// Loading DLLs, for plugins and for OpenCL drivers.
#pragma once

#include "platform/windows/system.hpp"

namespace locum::os {

/// Loads a DLL for good, without a dialog. What it needs is looked for in its own folder, the
/// program's and the system's, and never in the working directory. Throws `std::system_error`.
HMODULE load_module(const std::filesystem::path& file);

/// Null if there is no such export.
inline void* export_of(HMODULE module, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(module, name));
}

}  // namespace locum::os
