#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace locum::cli {

/// A file that appears whole, at `commit`, or not at all. A symbolic link is written through.
/// A device, a FIFO or an open descriptor such as /dev/stdout is written directly.
/// "-" is standard output.
class OutputFile {
 public:
  /// Throws `Error(bad_argument)` if `path` cannot be written, so make it before a long job.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without a commit, leaves any existing file as it was.
  ~OutputFile();

  /// Buffered. Throws `std::system_error`, after which the file cannot be committed.
  void write(std::string_view bytes);
  /// Puts the file in place. Call it once. Throws `std::system_error`.
  void commit();

 private:
  void open_temporary();
  void write_through(std::string_view bytes);
  [[noreturn]] void abandon();

  std::string name_;                 // As the user gave it.
  std::filesystem::path target_;     // With links followed.
  std::filesystem::path temporary_;  // Empty if writing directly, or once committed.
  Descriptor file_;
  std::string buffer_;
};

/// Whether writing `output` would replace the file `other`, which need not exist yet.
bool would_replace(const std::filesystem::path& output, const std::filesystem::path& other);

}  // namespace locum::cli
