// Whole files through POSIX calls, which raise no signal and leak no descriptor to a child.
#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "platform/descriptor.hpp"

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

}  // namespace locum::os
