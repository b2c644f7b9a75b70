// Paths and their text, which is UTF-8 on every system.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace locum::os {

/// Use these in place of a path's own constructor and `string()`, which on Windows follow the
/// host's code page, and throw at what it lacks.
std::filesystem::path to_path(std::string_view text);
std::string to_text(const std::filesystem::path& path);

/// An empty path stays empty.
std::filesystem::path absolute_path(const std::filesystem::path& path);

}  // namespace locum::os
