// A buffered input file or pipe.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "locum/text.hpp"
#include "platform/decoder.hpp"
#include "platform/descriptor.hpp"

namespace locum::cli {

/// The bytes of a file or pipe, read once from front to back, and the messages that name it.
class Source {
 public:
  /// Converts the start of `in` into `out`. With `last`, it is stuck and no more will come.
  using Filter = std::function<os::Converted(std::string_view in, std::span<char> out, bool last)>;

  /// "-" is standard input. With `follow`, the end of a named file is where it has yet to grow.
  Source(const std::string& path, std::stop_token stop, bool follow = false);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// The unread bytes at hand: at least `count`, unless the input ends first. The view lasts
  /// until the next `peek` or `available`.
  std::string_view peek(std::size_t count) { return buffer_.peek(count); }
  /// Passes over `count` of the bytes that `peek` gave.
  void consume(std::size_t count) { buffer_.begin += count; }
  /// How many of the next `wanted` bytes exist. A pipe has to be buffered that far to tell.
  std::int64_t available(std::int64_t wanted);
  /// Passes all the unread bytes through `filter`.
  void add_filter(Filter filter);

  /// Throws `Error(bad_argument)` with the file's name before the joined parts.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    throw_bad_input(detail::concat(parts...));
  }
  template <class... Parts>
  [[noreturn]] void fail_at(std::int64_t line, const Parts&... parts) const {
    fail("line ", line, ": ", parts...);
  }
  template <class... Parts>
  void warn(const Parts&... parts) {
    warnings_.push_back(detail::concat(name_, ": ", parts...));
  }
  std::vector<std::string>& warnings() { return warnings_; }

 private:
  struct Buffer {
    std::string_view peek(std::size_t count) {
      if (end - begin < count) fill(count);
      return {bytes.data() + begin, end - begin};
    }
    void fill(std::size_t count);

    std::function<std::size_t(std::span<char>)> read;  // Gives 0 only at the end.
    std::string bytes{};
    std::size_t begin = 0;
    std::size_t end = 0;
    bool ended = false;
  };

  std::size_t read_file(std::span<char> room, bool follow);
  [[noreturn]] void throw_bad_input(const std::string& message) const;

  std::string name_;
  std::stop_token stop_;
  os::Descriptor file_;
  bool size_is_known_ = false;
  Buffer buffer_;
  std::vector<std::string> warnings_;
};

}  // namespace locum::cli
