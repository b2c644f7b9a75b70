// Files that appear whole and together, or not at all.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "platform/output_files.hpp"

namespace locum::cli {

/// A file is written beside its place, and renamed by a commit. A symbolic link is written through.
/// A device, a FIFO or an open descriptor such as /dev/stdout is written directly.
/// "-" is standard output.
class OutputFile {
 public:
  /// Throws `Error(bad_argument)` if `path` cannot be written, so make it before a long job.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without a commit, leaves any existing file as it was.
  ~OutputFile();

  /// Whether what is written goes straight to its reader, and cannot be taken back.
  bool is_direct() const { return is_direct_; }

  /// Buffered. Throws `std::system_error`, after which the file cannot be committed.
  void write(std::string_view bytes);
  /// Writes what is left, and closes the file without renaming it. Throws `std::system_error`.
  void finish();

  /// Finishes every file, and then renames them in order. If that fails, the old files are put
  /// back. Call it once. Throws `std::system_error`.
  static void commit_together(std::span<OutputFile* const> files);
  void commit();

 private:
  template <class Step>
  void guarded(const Step& step);
  void keep_old_file();
  std::string restore_old_file();

  std::string name_;              // As the user gave it.
  std::filesystem::path target_;  // With links followed.
  os::OpenOutput output_;
  std::filesystem::path old_file_;  // Another name for the replaced file, during a commit.
  bool is_direct_ = false;
  bool finished_ = false;
  std::string buffer_;
};

}  // namespace locum::cli
