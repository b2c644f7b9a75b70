// Shared libraries: their names, their places, and the loader's traps.
#pragma once

#include <filesystem>
#include <string_view>

namespace locum::os {

/// How the names of this system's loadable libraries end, and those of its programs.
std::string_view library_suffix();
std::string_view program_suffix();

/// The folder of the library or program that holds this code. The loader's path may be relative, so
/// first call this while the library loads, before the host can change directory.
const std::filesystem::path& module_folder();

/// Whether a shared library's segments reach past the end of its file, as after a broken copy. The
/// loader maps such a file without complaint, and the process then dies of SIGBUS.
bool is_truncated_library(const std::filesystem::path& file);

/// How many libraries were loaded before the one that holds `address`; all of them if none does.
int load_order(const void* address);

/// Loads a library, and returns its function `name`. The library stays for good: its threads and
/// exit handlers may outlive any handle. Throws an exception with the system's reason.
void* load_entry_point(const std::filesystem::path& file, const char* name);

/// What the program or a library that it has loaded exports as `name`, or null.
void* find_loaded_symbol(const char* name);

}  // namespace locum::os
