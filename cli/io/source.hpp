// A buffered input file or pipe.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "locum/text.hpp"
#include "platform/descriptor.hpp"

namespace locum::cli {

/// The bytes of a file or pipe, read once from front to back, and the messages that name it.
class Source {
 public:
  /// "-" is standard input.
  Source(const std::string& path, std::stop_token stop);

  /// The unread bytes at hand: at least `count`, unless the input ends first. The view lasts
  /// until the next `peek` or `available`.
  std::string_view peek(std::size_t count) {
    if (end_ - begin_ < count) fill(count);
    return {buffer_.data() + begin_, end_ - begin_};
  }
  /// Passes over `count` of the bytes that `peek` gave.
  void consume(std::size_t count) { begin_ += count; }
  /// How many of the next `wanted` bytes exist. A pipe has to be buffered that far to tell.
  std::int64_t available(std::int64_t wanted);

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
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void fill(std::size_t count);
  std::size_t read_some();
  [[noreturn]] void throw_bad_input(const std::string& message) const;

  std::string name_;
  std::stop_token stop_;
  os::Descriptor file_;
  std::optional<std::int64_t> bytes_on_disk_;  // Not yet buffered. Unknown for a pipe.
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace locum::cli
