#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "failure.hpp"
#include "session.hpp"

namespace locum::detail {

/// Known bytes after a result in device memory, and read back with it. They show a garbled read,
/// or a launch that overran, where the result itself cannot be checked.
class Canary {
 public:
  static constexpr std::int64_t size = 16;

  static step::Write write(BufferId buffer, std::int64_t offset) {
    return {buffer, offset, std::as_bytes(std::span(text))};
  }
  /// `place` is where the read will put it.
  static Canary expect_at(std::byte* place) {
    std::fill_n(place, size, std::byte{0});
    return Canary(place);
  }

  void check() const {
    if (std::memcmp(place_, text.data(), size) != 0) {
      throw Failure{Outcome::wrong_result, "known bytes after the result came back changed"};
    }
  }

 private:
  explicit Canary(const std::byte* place) : place_(place) {}

  static constexpr std::string_view text = "locum\x01\xFE\x80\x7F-intact";
  static_assert(text.size() == size);

  const std::byte* place_;
};

}  // namespace locum::detail
