// Reads and writes files, pipes and the standard streams from front to back.
// Functions throw `std::system_error`.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/descriptor.hpp"

namespace locum::os {

enum class StandardStream { input, output, error };

/// For a program, before it opens anything. Returns its arguments, which on Windows `main` gets
/// only in a code page. A file would take the number of a standard stream that is closed, and get
/// its text, so each is replaced by one that can be neither read nor written.
std::vector<std::string> start_program(int argc, char** argv);

bool is_terminal(StandardStream stream);

/// A path that leads to whatever the stream is connected to.
std::filesystem::path path_of(StandardStream stream);

/// A descriptor that shares the stream's position. Throws if the stream is closed.
Descriptor share(StandardStream stream);

/// Returns at once, even for a FIFO that has no writer yet.
Descriptor open_for_reading(const std::filesystem::path& path);

/// The bytes from the position to the end of a regular file. Nothing for a pipe or a device.
std::optional<std::int64_t> bytes_left(const Descriptor& file);

/// Returns the count of bytes read, which is 0 at the end, or nothing if none came in time.
std::optional<std::size_t> read_some(const Descriptor& file, std::span<char> room,
                                     std::chrono::milliseconds wait);

/// A write that is blocked fails once the program is interrupted. See interrupts.hpp.
void write_all(const Descriptor& file, std::string_view bytes);
void write_all(StandardStream stream, std::string_view bytes);

}  // namespace locum::os
