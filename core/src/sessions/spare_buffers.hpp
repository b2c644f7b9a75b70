// Keeps the device memory of dropped results for the next ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace locum::detail {

class DeviceBuffer;

/// To allocate a result, and write its guard bytes, takes a round trip to the worker, or ends a
/// batch of queued tasks.
class SpareBuffers {
 public:
  /// The latest of exactly that size, or null.
  std::shared_ptr<DeviceBuffer> take(std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(kept_, bytes, &Kept::first);
    if (found == kept_.end()) return nullptr;
    auto buffer = std::move(found->second);
    kept_.erase(found);
    return buffer;
  }

  /// A larger result takes long enough to make for its allocation not to matter.
  void keep(std::int64_t bytes, std::shared_ptr<DeviceBuffer> buffer) {
    if (bytes > largest) return;
    const std::lock_guard lock(mutex_);
    if (kept_.size() == most) kept_.pop_back();
    kept_.emplace(kept_.begin(), bytes, std::move(buffer));
  }

 private:
  static constexpr std::size_t most = 8;
  static constexpr std::int64_t largest = 16 << 20;
  using Kept = std::pair<std::int64_t, std::shared_ptr<DeviceBuffer>>;

  std::mutex mutex_;
  std::vector<Kept> kept_;
};

}  // namespace locum::detail
