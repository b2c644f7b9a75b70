// Small files that are read and written whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace locum::os {

/// A regular file of at most `limit` bytes, or nothing.
std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit);

/// Writes a private file, whole or not at all, making its folder if need be.
bool replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace locum::os
