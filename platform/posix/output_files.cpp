// Output files, by the POSIX rules for links, owners and permissions.
#include "platform/output_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <string>
#include <system_error>

#include "platform/posix/extensions.hpp"
#include "platform/posix/inherited.hpp"

namespace locum::os {
namespace {

[[noreturn]] void fail_output(int error) {
  throw std::system_error(error, std::generic_category());
}

/// The descriptor that a path such as /dev/fd/1 stands for.
std::optional<int> descriptor_named_by(const std::filesystem::path& path) {
  std::error_code absent;
  if (!equivalent(path.parent_path(), descriptor_folder(), absent)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

// Not mkstemp, whose files ignore the umask.
OpenOutput create_beside(const std::filesystem::path& target, mode_t permissions) {
  const std::string stem = ".locum-" + std::to_string(getpid()) + '-';
  for (std::uint64_t attempt = 0;; ++attempt) {
    const auto path = target.parent_path() / (stem + std::to_string(attempt) + ".tmp");
    Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
    if (file.is_open()) return {std::move(file), path};
    if (errno != EEXIST) fail_output(errno);
  }
}

/// A rename ignores write protection; and in a folder such as /tmp, it needs an owner's rights.
void check_replaceable(const std::filesystem::path& target, const struct stat& existing) {
  if (access(target.c_str(), W_OK) != 0) fail_output(errno);
  struct stat folder {};
  const uid_t user = geteuid();
  if (stat((target.parent_path() / ".").c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
      user != 0 && user != existing.st_uid && user != folder.st_uid) {
    fail_output(EPERM);
  }
}

/// Each is tried alone, since a user may often give a file to a group but not to another owner.
/// The owner goes last, after which the file may no longer be ours to change.
void copy_ownership(const struct stat& from, int to) {
  [[maybe_unused]] const int group_result = fchown(to, static_cast<uid_t>(-1), from.st_gid);
  fchmod(to, from.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  [[maybe_unused]] const int owner_result = fchown(to, from.st_uid, static_cast<gid_t>(-1));
}

}  // namespace

std::filesystem::path follow_links(const std::filesystem::path& path) {
  constexpr int most_links = 40;
  std::filesystem::path place = path;
  for (int links = 0; links <= most_links; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path target = read_symlink(place, not_a_link);
    if (not_a_link || descriptor_named_by(place)) return place;
    place = place.parent_path() / target;
  }
  fail_output(ELOOP);
}

OpenOutput open_output(const std::filesystem::path& target) {
  if (const auto number = descriptor_named_by(target)) return {share_inherited(*number, true)};
  struct stat existing {};
  if (stat(target.c_str(), &existing) != 0) {
    if (errno != ENOENT || !target.has_filename()) fail_output(errno);
    return create_beside(target, 0666);
  }
  if (!S_ISREG(existing.st_mode)) {
    Descriptor file(open(target.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!file.is_open()) fail_output(errno);
    return {std::move(file)};
  }
  check_replaceable(target, existing);
  OpenOutput output = create_beside(target, 0600);  // Private, as the old file may be.
  copy_ownership(existing, output.file.get());
  return output;
}

void close_output(OpenOutput& output) {
  Descriptor file = std::move(output.file);
  if (!output.temporary.empty() && fsync(file.get()) != 0) fail_output(errno);
  if (close(file.release()) != 0) fail_output(errno);
}

bool would_replace(const std::filesystem::path& output, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(output, error)) {
    return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  }
  const auto place = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(follow_links(path), error), error);
  };
  try {
    return !place(output).empty() && place(output) == place(other);
  } catch (const std::system_error&) {
    return false;  // A loop of links, which is refused when it is opened.
  }
}

}  // namespace locum::os
