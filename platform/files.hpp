// Small files that are read and written whole, and their names in folders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace locum::os {

/// A regular file of at most `limit` bytes, or nothing.
std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit);

/// Writes a private file, whole or not at all, making its folder if need be.
bool replace_file(const std::filesystem::path& path, std::string_view contents);

// Use the rest in place of std::filesystem's functions, which on Windows fail at long paths.

struct ListedFile {
  std::filesystem::path path;
  std::int64_t written;  ///< In ticks of some clock, so only for comparing.
  std::uint64_t bytes;
};

/// The files of a folder whose names are `wanted`; none if it cannot be read.
std::vector<ListedFile> list_files(const std::filesystem::path& folder,
                                   const std::function<bool(const std::string&)>& wanted);

/// Whether it exists, and is neither a folder, a device nor a pipe.
bool is_plain_file(const std::filesystem::path& path);

/// Marks a file as written just now, if that is allowed.
void touch_file(const std::filesystem::path& path);

/// An absent file is no error.
std::error_code remove_file(const std::filesystem::path& path);

/// Replaces what `to` named, in one step.
std::error_code rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Gives a file a second name.
std::error_code link_file(const std::filesystem::path& file, const std::filesystem::path& name);

}  // namespace locum::os
