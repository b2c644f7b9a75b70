#pragma once

#include <filesystem>

namespace locum::os {

/// Whether a shared library's segments reach past the end of its file, as after a broken copy. The
/// loader maps such a file without complaint, and the process then dies of SIGBUS.
bool is_truncated_library(const std::filesystem::path& file);

/// How many libraries were loaded before the one that holds `address`; all of them if none does.
int load_order(const void* address);

/// Keeps a loaded library for good: its threads and exit handlers may outlive any handle.
void pin_library(const std::filesystem::path& file);

}  // namespace locum::os
