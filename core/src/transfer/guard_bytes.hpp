// A cheap check on results that cannot be recomputed.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/failure.hpp"
#include "sessions/session.hpp"

namespace locum::detail {

/// Known bytes after a result in device memory, and read back with it. They show a garbled read,
/// or a launch that overran, where the result itself cannot be checked.
class GuardBytes {
 public:
  static constexpr std::int64_t size = 16;

  static step::Write write(BufferId buffer, std::int64_t offset) {
    return {buffer, offset, std::as_bytes(std::span(text))};
  }
  /// `place` is where the read will put it.
  static GuardBytes expect_at(std::byte* place) {
    std::fill_n(place, size, std::byte{0});
    return GuardBytes(place);
  }

  void check() const {
    if (std::memcmp(place_, text.data(), size) != 0) {
      throw Failure{.outcome = Outcome::wrong_result,
                    .message = "known bytes after the result came back changed",
                    .overran = true};
    }
  }

 private:
  explicit GuardBytes(const std::byte* place) : place_(place) {}

  static constexpr std::string_view text = "locum\x01\xFE\x80\x7F-intact";
  static_assert(text.size() == size);

  const std::byte* place_;
};

}  // namespace locum::detail
