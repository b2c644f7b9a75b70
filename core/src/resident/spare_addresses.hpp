// Keeps the host memory of large results that have been dropped, for the next ones.
#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "locum/array.hpp"

namespace locum::detail {

/// Mapping a large range, and having the system clear it, costs as much as all the rest of a call.
/// Nothing here waits, because a forked child may inherit the mutex locked.
class SpareAddresses {
 public:
  /// Never destroyed, because a host's own static destructors may drop a result.
  static SpareAddresses& shared() {
    static auto& spare = *new SpareAddresses;
    return spare;
  }

  Array take(std::int64_t bytes) {
    if (const std::unique_lock turn(mutex_, std::try_to_lock); turn && bytes >= least_bytes) {
      const auto found = std::ranges::find(kept_, bytes, &Array::size);
      if (found != kept_.end()) {
        Array memory = std::move(*found);
        kept_.erase(found);
        return memory;
      }
    }
    return {DType::u8, {bytes}};
  }

  /// Past `most_bytes`, only addresses that were never `written` are kept: they hold no memory.
  void keep(Array memory, bool written) noexcept {
    const std::unique_lock turn(mutex_, std::try_to_lock);
    if (!turn || memory.size() < least_bytes || (written && memory.size() > most_bytes)) return;
    kept_.insert(kept_.begin(), std::move(memory));
    while (kept_.size() > most_blocks || held_bytes() > most_bytes) kept_.pop_back();
  }

  void clear() noexcept {
    if (const std::unique_lock turn(mutex_, std::try_to_lock); turn) kept_.clear();
  }

 private:
  static constexpr std::int64_t least_bytes = 4 << 20;
  static constexpr std::int64_t most_bytes = 256 << 20;
  static constexpr std::size_t most_blocks = 8;

  SpareAddresses() { kept_.reserve(most_blocks + 1); }

  std::int64_t held_bytes() const {
    std::int64_t bytes = 0;
    for (const Array& one : kept_) bytes += one.size() > most_bytes ? 0 : one.size();
    return bytes;
  }

  std::mutex mutex_;
  std::vector<Array> kept_;
};

}  // namespace locum::detail
