// Buffers an output file, and commits several so that a failure leaves all as they were.
#include "io/output_file.hpp"

#include <array>
#include <system_error>
#include <utility>
#include <vector>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"

namespace locum::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;

void rename_or_throw(const fs::path& from, const fs::path& to) {
  if (const std::error_code error = os::rename_file(from, to)) throw std::system_error(error);
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  try {
    if (path == "-") {
      output_.file = os::share(os::StandardStream::output);
    } else {
      target_ = os::follow_links(os::to_path(path));
      output_ = os::open_output(target_);
    }
  } catch (const std::system_error& error) {
    throw Error(Outcome::bad_argument,
                detail::concat("cannot write ", name_.empty() ? "a file with an empty name" : name_,
                               ": ", error.code().message()));
  }
  is_direct_ = output_.temporary.empty();
}

OutputFile::~OutputFile() {
  output_.file = {};
  for (const fs::path& left : {output_.temporary, old_file_}) {
    if (!left.empty()) os::remove_file(left);
  }
}

/// Names the file in the error of `step`.
template <class Step>
void OutputFile::guarded(const Step& step) {
  try {
    step();
  } catch (const std::system_error& error) {
    output_.file = {};  // So that a later commit fails, rather than publish a part.
    throw std::system_error(error.code(), "cannot write " + name_);
  }
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > buffer_bytes) {
    guarded([&] { os::write_all(output_.file, buffer_); });
    buffer_.clear();
  }
  if (bytes.size() > buffer_bytes) return guarded([&] { os::write_all(output_.file, bytes); });
  buffer_ += bytes;
}

void OutputFile::finish() {
  if (finished_) return;
  guarded([&] {
    os::write_all(output_.file, buffer_);
    os::close_output(output_);
  });
  finished_ = true;
}

void OutputFile::commit() { commit_together(std::array{this}); }

void OutputFile::commit_together(std::span<OutputFile* const> files) {
  std::vector<OutputFile*> renamed;
  for (OutputFile* file : files) {
    file->finish();
    if (!file->is_direct_) renamed.push_back(file);
  }
  OutputFile* current = nullptr;
  try {
    for (OutputFile* file : renamed) {
      current = file;
      if (file != renamed.back()) file->keep_old_file();  // Nothing can fail after the last.
      rename_or_throw(file->output_.temporary, file->target_);
      file->output_.temporary.clear();
    }
  } catch (const std::system_error& error) {
    std::string message;
    for (OutputFile* file : renamed) message += file->restore_old_file();
    throw std::system_error(error.code(), message + "cannot write " + current->name_);
  }
}

void OutputFile::keep_old_file() {
  if (!os::is_plain_file(target_)) return;
  const fs::path other_name = fs::path(output_.temporary).replace_extension(".old");
  // Where there are no links, as on FAT, the target is absent for a moment.
  if (os::link_file(target_, other_name)) rename_or_throw(target_, other_name);
  old_file_ = other_name;
}

/// Returns what the user must be told if even this fails.
std::string OutputFile::restore_old_file() {
  std::error_code error;
  if (!old_file_.empty()) {
    error = os::rename_file(old_file_, target_);
  } else if (output_.temporary.empty()) {
    error = os::remove_file(target_);
  }
  if (!error) return {};
  if (old_file_.empty()) return name_ + " was written; ";
  return detail::concat("the old ", name_, " is now ", os::to_text(std::exchange(old_file_, {})),
                        "; ");
}

}  // namespace locum::cli
