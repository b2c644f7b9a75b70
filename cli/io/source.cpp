#include "io/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "locum/error.hpp"

namespace locum::cli {
namespace {

constexpr std::size_t read_bytes = std::size_t{1} << 16;
constexpr int stop_check_milliseconds = 50;

Descriptor open_input(const std::string& path) {
  if (path == "-") return Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  // A blocking open of a FIFO would wait for its writer, deaf to a stop request.
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

Source::Source(const std::string& path, std::stop_token stop)
    : name_(path == "-" ? "standard input" : path),
      stop_(std::move(stop)),
      file_(open_input(path)) {
  struct stat status {};
  if (!file_.is_open() || fstat(file_.get(), &status) != 0) fail("cannot open: ", last_error());
  if (S_ISREG(status.st_mode)) bytes_on_disk_ = status.st_size - lseek(file_.get(), 0, SEEK_CUR);
}

std::int64_t Source::available(std::int64_t wanted) {
  if (!bytes_on_disk_) peek(static_cast<std::size_t>(wanted));
  return std::min(wanted, static_cast<std::int64_t>(end_ - begin_) + bytes_on_disk_.value_or(0));
}

void Source::fill(std::size_t count) {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < count && !ended_) {
    // Grow with what has arrived, because `count` may come from a header that lies.
    if (buffer_.size() < end_ + read_bytes) buffer_.resize(end_ + read_bytes);
    const std::size_t got = read_some();
    end_ += got;
    ended_ = got == 0;
    if (bytes_on_disk_) *bytes_on_disk_ -= static_cast<std::int64_t>(got);
  }
}

std::size_t Source::read_some() {
  while (!stop_.stop_requested()) {
    pollfd request{.fd = file_.get(), .events = POLLIN, .revents = 0};
    const int ready = poll(&request, 1, stop_check_milliseconds);
    if (ready == 0) continue;
    const ssize_t got = ready < 0 ? -1 : read(file_.get(), buffer_.data() + end_, read_bytes);
    if (got >= 0) return static_cast<std::size_t>(got);
    if (errno != EINTR && errno != EAGAIN) fail("cannot read: ", last_error());
  }
  throw Error(Outcome::cancelled, name_ + ": reading was cancelled");
}

void Source::throw_bad_input(const std::string& message) const {
  throw Error(Outcome::bad_argument, name_ + ": " + message);
}

}  // namespace locum::cli
