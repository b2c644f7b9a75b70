// Environment variables, and the conventions for what they hold.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace locum::os {

/// An environment variable, or null. A set-user-ID program sees none.
const char* variable(const char* name);

/// A copy of the environment, as "NAME=value".
std::vector<std::string> environment();

/// The entries of a list of paths, such as PATH holds. Empty ones are left out, since they would
/// mean the working directory.
std::vector<std::filesystem::path> split_paths(std::string_view list);

/// The user's cache folder, or an empty path.
std::filesystem::path user_cache_folder();

}  // namespace locum::os
