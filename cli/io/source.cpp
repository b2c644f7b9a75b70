// Opens and buffers an input, watching for a request to stop.
#include "io/source.hpp"

#include <algorithm>
#include <cstring>
#include <system_error>
#include <utility>

#include "locum/error.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"

namespace locum::cli {
namespace {

constexpr std::size_t read_bytes = std::size_t{1} << 16;
constexpr std::chrono::milliseconds stop_check_interval{50};

}  // namespace

Source::Source(const std::string& path, std::stop_token stop)
    : name_(path == "-" ? "standard input" : path), stop_(std::move(stop)) {
  try {
    file_ = path == "-" ? os::share(os::StandardStream::input)
                        : os::open_for_reading(os::to_path(path));
    bytes_on_disk_ = os::bytes_left(file_);
  } catch (const std::system_error& error) {
    fail("cannot open: ", error.code().message());
  }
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
  const std::span room(buffer_.data() + end_, read_bytes);
  try {
    while (!stop_.stop_requested()) {
      if (const auto got = os::read_some(file_, room, stop_check_interval)) return *got;
    }
  } catch (const std::system_error& error) {
    fail("cannot read: ", error.code().message());
  }
  throw Error(Outcome::cancelled, name_ + ": reading was cancelled");
}

void Source::throw_bad_input(const std::string& message) const {
  throw Error(Outcome::bad_argument, name_ + ": " + message);
}

}  // namespace locum::cli
