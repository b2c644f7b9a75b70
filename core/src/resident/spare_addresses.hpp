// Keeps the host addresses of results that never left their device, for the next such result.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "locum/array.hpp"

namespace locum::detail {

/// They hold no memory, yet mapping and unmapping a large range costs as much as all the rest of a
/// call. Nothing here waits, because a forked child may inherit the mutex locked.
class SpareAddresses {
 public:
  /// Never destroyed, because a host's own static destructors may drop a result.
  static SpareAddresses& shared() {
    static auto& spare = *new SpareAddresses;
    return spare;
  }

  Array take(std::int64_t bytes) {
    if (const std::unique_lock turn(mutex_, std::try_to_lock); turn && bytes >= least_bytes) {
      std::optional<Array> last = std::exchange(kept_, std::nullopt);
      if (last && last->size() == bytes) return std::move(*last);
    }
    return {DType::u8, {bytes}};
  }

  void keep(Array untouched) noexcept {
    const std::unique_lock turn(mutex_, std::try_to_lock);
    if (turn && untouched.size() >= least_bytes) kept_ = std::move(untouched);
  }

  void clear() noexcept {
    if (const std::unique_lock turn(mutex_, std::try_to_lock); turn) kept_.reset();
  }

 private:
  static constexpr std::int64_t least_bytes = 4 << 20;

  std::mutex mutex_;
  std::optional<Array> kept_;
};

}  // namespace locum::detail
