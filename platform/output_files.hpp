// Opens what a user named as an output, without yet changing an existing file.
// Functions throw `std::system_error`.
#pragma once

#include <filesystem>

#include "platform/descriptor.hpp"

namespace locum::os {

/// Where `path` leads. Unlike `canonical`, it follows a link whose target does not exist yet.
std::filesystem::path follow_links(const std::filesystem::path& path);

struct OpenOutput {
  Descriptor file{};
  /// The new file beside the target, which the caller renames or removes. Empty for a device, a
  /// FIFO or an open descriptor such as /dev/stdout, which is written directly.
  std::filesystem::path temporary{};
};

/// `target` has its links followed. The temporary file gets the permissions of an existing target
/// and, where that is allowed, its owner and group.
OpenOutput open_output(const std::filesystem::path& target);

/// Closes the file. A temporary one is first sent to the disk, or else a power cut could leave the
/// target's name on an empty file.
void close_output(OpenOutput& output);

/// Whether to write `output` would replace the file `other`, which need not exist yet.
bool would_replace(const std::filesystem::path& output, const std::filesystem::path& other);

}  // namespace locum::os
