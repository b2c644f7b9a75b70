// Streams, as POSIX descriptors.
#include "platform/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "platform/posix/inherited.hpp"

namespace locum::os {
namespace {

[[noreturn]] void fail_stream(int error) {
  throw std::system_error(error, std::generic_category());
}

// POSIX numbers the standard streams in the order of the enum.
int number_of(StandardStream stream) { return static_cast<int>(stream); }

void write_to_number(int number, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(number, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
      continue;
    }
    // Another process may have made a shared pipe non-blocking. EINTR is an interruption.
    pollfd request{.fd = number, .events = POLLOUT, .revents = 0};
    if (errno != EAGAIN || poll(&request, 1, -1) < 0) fail_stream(errno);
  }
}

/// Returns as `poll` does. On macOS that never tells of a FIFO's end, and refuses terminals.
int await_input(int number, int milliseconds) {
  if (number >= FD_SETSIZE) {
    pollfd request{.fd = number, .events = POLLIN, .revents = 0};
    return poll(&request, 1, milliseconds);
  }
  fd_set numbers;
  FD_ZERO(&numbers);
  FD_SET(number, &numbers);
  const int microseconds = milliseconds % 1000 * 1000;
  timeval time{milliseconds / 1000, microseconds};
  return select(number + 1, &numbers, nullptr, nullptr, &time);
}

}  // namespace

std::vector<std::string> start_program(int argc, char** argv) {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) >= 0) continue;
    // `open` takes the lowest free number. Opened the wrong way round, it fails as a closed one.
    if (open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY) >= 0) continue;
    if (open("/", O_RDONLY) < 0) fail_stream(errno);  // A bare container may have no /dev.
  }
  return {argv, argv + argc};
}

bool is_terminal(StandardStream stream) { return isatty(number_of(stream)) != 0; }

std::filesystem::path path_of(StandardStream stream) {
  constexpr std::array paths{"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  return paths.at(static_cast<std::size_t>(stream));
}

Descriptor share_inherited(int number, bool for_writing) {
  // Whatever this program opens closes on exec, and nothing that it inherited can.
  const int flags = fcntl(number, F_GETFD);
  const int access = fcntl(number, F_GETFL) & O_ACCMODE;
  if (flags < 0 || (flags & FD_CLOEXEC) != 0 || access == (for_writing ? O_RDONLY : O_WRONLY)) {
    fail_stream(EBADF);
  }
  Descriptor copy(fcntl(number, F_DUPFD_CLOEXEC, 0));
  if (!copy.is_open()) fail_stream(errno);
  return copy;
}

Descriptor share(StandardStream stream) {
  return share_inherited(number_of(stream), stream != StandardStream::input);
}

Descriptor open_for_reading(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open()) fail_stream(errno);
  return file;
}

std::optional<std::int64_t> bytes_left(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) fail_stream(errno);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size - lseek(file.get(), 0, SEEK_CUR);
}

std::optional<std::size_t> read_some(const Descriptor& file, std::span<char> room,
                                     std::chrono::milliseconds wait) {
  const int ready = await_input(file.get(), static_cast<int>(wait.count()));
  if (ready == 0) return std::nullopt;
  const ssize_t got = ready < 0 ? -1 : read(file.get(), room.data(), room.size());
  if (got >= 0) return static_cast<std::size_t>(got);
  if (errno != EINTR && errno != EAGAIN) fail_stream(errno);
  return std::nullopt;
}

void write_all(const Descriptor& file, std::string_view bytes) {
  write_to_number(file.get(), bytes);
}

void write_all(StandardStream stream, std::string_view bytes) {
  write_to_number(number_of(stream), bytes);
}

}  // namespace locum::os
