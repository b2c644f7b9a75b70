#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <optional>
#include <system_error>

#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
constexpr int max_links = 40;  // As in Linux.

[[noreturn]] void refuse(const std::string& name, int error) {
  throw Error(Outcome::bad_argument,
              detail::concat("cannot write ", name.empty() ? "a file with an empty name" : name,
                             ": ", std::generic_category().message(error)));
}

/// The descriptor that a path such as /dev/fd/1 stands for.
std::optional<int> descriptor_named_by(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code absent;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", absent)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

/// Unlike `canonical`, follows a link whose target does not exist yet.
fs::path follow_links(const fs::path& start) {
  fs::path path = start;
  for (int links = 0; links <= max_links; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link || descriptor_named_by(path)) return path;
    path = path.parent_path() / target;
  }
  refuse(start, ELOOP);
}

/// Sharing the descriptor keeps the position of a shell's `>` and `>>`; reopening would not.
Descriptor share_for_writing(const std::string& name, int number) {
  if ((fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY) refuse(name, EBADF);
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(path), target_(follow_links(path)) {
  struct stat existing {};
  if (const std::optional<int> number = descriptor_named_by(target_)) {
    file_ = share_for_writing(name_, *number);
  } else if (stat(target_.c_str(), &existing) != 0) {
    if (errno != ENOENT || !target_.has_filename()) refuse(name_, errno);
    open_temporary();
  } else if (!S_ISREG(existing.st_mode)) {
    file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else if (access(target_.c_str(), W_OK) == 0) {  // A rename alone ignores write protection.
    open_temporary();
    fchmod(file_.get(), existing.st_mode & ACCESSPERMS);
  }
  if (!file_.is_open()) refuse(name_, errno);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::open_temporary() {
  // Not mkstemp, whose files ignore the umask and are private.
  for (std::int64_t attempt = 0; !file_.is_open(); ++attempt) {
    temporary_ = target_.parent_path() / detail::concat(".locum-", getpid(), "-", attempt, ".tmp");
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_.is_open() && errno != EEXIST) refuse(name_, errno);
  }
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > buffer_bytes) {
    write_through(buffer_);
    buffer_.clear();
  }
  if (bytes.size() > buffer_bytes) return write_through(bytes);
  buffer_ += bytes;
}

void OutputFile::commit() {
  write_through(buffer_);
  // Without the sync, a power cut could leave the new name on an empty file.
  if (!temporary_.empty() && fsync(file_.get()) != 0) abandon();
  if (close(file_.release()) != 0) abandon();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) abandon();
  temporary_.clear();
}

void OutputFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) abandon();  // Even on EINTR, which is how Ctrl-C ends a blocked write.
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::abandon() {
  const int error = errno;
  file_ = Descriptor();  // So that a later commit fails, rather than publish a part.
  throw std::system_error(error, std::generic_category(), "cannot write " + name_);
}

bool would_replace(const fs::path& output, const fs::path& other) {
  std::error_code error;
  if (fs::exists(output, error)) {
    return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  }
  const auto place = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(follow_links(path), error), error);
  };
  return !place(output).empty() && place(output) == place(other);
}

}  // namespace locum::cli
