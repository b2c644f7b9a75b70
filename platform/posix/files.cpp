// Whole files through POSIX calls, which raise no signal and leak no descriptor to a child.
#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "platform/descriptor.hpp"
#include "platform/paths.hpp"

namespace locum::os {

std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit) return std::nullopt;
  std::string contents(size, '\0');
  if (read(file.get(), contents.data(), size) != status.st_size) return std::nullopt;
  return contents;
}

bool replace_file(const std::filesystem::path& path, std::string_view contents) {
  // A write past this limit raises SIGXFSZ, which would end the host.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < contents.size()) {
    return false;
  }
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::string temporary = path.string() + ".XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.get() < 0) return false;
  const bool whole = write(file.get(), contents.data(), contents.size()) == std::ssize(contents) &&
                     rename(temporary.c_str(), path.c_str()) == 0;
  if (!whole) unlink(temporary.c_str());
  return whole;
}

std::vector<ListedFile> list_files(const std::filesystem::path& folder,
                                   const std::function<bool(const std::string&)>& wanted) {
  std::vector<ListedFile> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (!wanted(entry->path().filename())) continue;
    std::error_code unknown;
    const auto written = entry->last_write_time(unknown).time_since_epoch().count();
    const std::uint64_t bytes = entry->file_size(unknown);
    files.push_back({entry->path(), static_cast<std::int64_t>(written), unknown ? 0 : bytes});
  }
  return files;
}

bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

void touch_file(const std::filesystem::path& path) {
  std::error_code read_only;
  last_write_time(path, std::filesystem::file_time_type::clock::now(), read_only);
}

std::error_code remove_file(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove(path, error);
  return error;
}

std::error_code rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  return error;
}

std::error_code link_file(const std::filesystem::path& file, const std::filesystem::path& name) {
  std::error_code error;
  create_hard_link(file, name, error);
  return error;
}

std::filesystem::path to_path(std::string_view text) { return text; }
std::string to_text(const std::filesystem::path& path) { return path.native(); }

std::filesystem::path absolute_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.empty() ? path : absolute(path, ignored);
}

}  // namespace locum::os
