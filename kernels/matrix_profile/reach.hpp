// Which windows may be a row's neighbours, and which of them are nearest to it in time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace locum::mp {

/// Row i and column j may be neighbours if j - i <= `up_to` or j - i >= `from`.
struct Reach {
  static constexpr std::int64_t far = std::int64_t{1} << 60;

  /// Every column.
  static Reach all(std::int64_t now) { return {now, now + 1, now}; }

  std::int64_t up_to = -far;
  std::int64_t from = far;
  std::int64_t now = 0;  ///< The j - i of two windows that start at the same time.
};

/// Orders neighbours that are equally near: by time from the row, and then the earlier first.
inline std::pair<std::int64_t, std::int64_t> time_order(std::int64_t row, std::int64_t neighbor) {
  return {neighbor < row ? row - neighbor : neighbor - row, neighbor};
}

/// Those of some rising windows that lie from `first` to before `end`.
inline std::span<const std::int64_t> between(std::span<const std::int64_t> windows,
                                             std::int64_t first, std::int64_t end) {
  return {std::ranges::lower_bound(windows, first), std::ranges::lower_bound(windows, end)};
}

/// Hands out those of some rising windows that are within a row's reach, in `time_order`.
class ByTime {
 public:
  ByTime(std::span<const std::int64_t> windows, std::int64_t row, Reach reach)
      : windows_(windows),
        now_(row + reach.now),
        earlier_(std::ranges::upper_bound(windows, row + reach.up_to) - windows.begin() - 1),
        later_(std::ranges::lower_bound(windows, row + reach.from) - windows.begin()) {}

  /// -1 once there are no more.
  std::int64_t next() {
    const bool any_later = later_ < std::ssize(windows_);
    if (earlier_ >= 0 && (!any_later || now_ - windows_[earlier_] <= windows_[later_] - now_)) {
      return windows_[earlier_--];
    }
    return any_later ? windows_[later_++] : -1;
  }

 private:
  std::span<const std::int64_t> windows_;
  std::int64_t now_;
  std::int64_t earlier_;
  std::int64_t later_;
};

}  // namespace locum::mp
