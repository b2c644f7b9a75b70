// Opens and buffers an input, watching for a request to stop.
#include "io/source.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <system_error>
#include <thread>

#include "io/utf8.hpp"
#include "locum/error.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"

namespace locum::cli {

Source::Source(const std::string& path, std::stop_token stop, bool follow)
    : name_(path == "-" ? "standard input" : path), stop_(std::move(stop)) {
  try {
    file_ = path == "-" ? os::share(os::StandardStream::input)
                        : os::open_for_reading(os::to_path(path));
    size_is_known_ = os::bytes_left(file_).has_value();
  } catch (const std::system_error& error) {
    fail("cannot open: ", error.code().message());
  }
  follow = follow && size_is_known_ && path != "-";
  buffer_.read = [this, follow](std::span<char> room) { return read_file(room, follow); };
}

std::int64_t Source::available(std::int64_t wanted) {
  if (size_is_known_) return std::min(wanted, std::ssize(peek(0)) + *os::bytes_left(file_));
  return std::min<std::int64_t>(wanted, std::ssize(peek(static_cast<std::size_t>(wanted))));
}

void Source::add_filter(Filter filter) {
  size_is_known_ = false;
  const auto under = std::make_shared<Buffer>(std::move(buffer_));
  buffer_ = {[under, filter = std::move(filter)](std::span<char> room) {
    // It waits for input only when the filter is stuck, so a slow pipe holds nothing back.
    for (std::size_t wanted = 0;;) {
      const std::string_view in = under->peek(wanted);
      const os::Converted step = filter(in, room, in.size() < wanted);
      under->begin += step.read;
      if (step.written > 0 || in.size() < wanted) return step.written;
      wanted = step.read > 0 ? 0 : in.size() + 1;
    }
  }};
}

void Source::Buffer::fill(std::size_t count) {
  constexpr std::size_t read_bytes = std::size_t{1} << 16;
  if (begin > 0) std::memmove(bytes.data(), bytes.data() + begin, end - begin);
  end -= std::exchange(begin, 0);
  while (end < count && !ended) {
    // Grow with what has arrived, because `count` may come from a header that lies.
    if (bytes.size() < end + read_bytes) bytes.resize(end + read_bytes);
    const std::size_t got = read({bytes.data() + end, read_bytes});
    end += got;
    ended = got == 0;
  }
}

std::size_t Source::read_file(std::span<char> room, bool follow) {
  constexpr std::chrono::milliseconds stop_check_interval{50};
  try {
    while (!stop_.stop_requested()) {
      const std::optional<std::size_t> got = os::read_some(file_, room, stop_check_interval);
      if (!got) continue;
      if (*got > 0 || !follow) return *got;
      if (os::bytes_left(file_) < 0) fail("has shrunk since it was read");
      std::this_thread::sleep_for(stop_check_interval);
    }
  } catch (const std::system_error& error) {
    fail("cannot read: ", error.code().message());
  }
  throw Error(Outcome::cancelled, name_ + ": reading was cancelled");
}

void Source::throw_bad_input(const std::string& message) const {
  throw Error(Outcome::bad_argument, name_ + ": " + message + encoding_advice(message));
}

}  // namespace locum::cli
