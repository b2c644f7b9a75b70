// Limits what is kept to rebuild unread results.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "resident/spare_addresses.hpp"

namespace locum::detail {

class JobState;
class Value;

/// At most what a result's history has, as far as was known when `orphaned` bytes had been dropped.
struct HistorySize {
  std::size_t calls = 0;
  std::int64_t bytes = 0;  ///< Of the host's memory, held for its sake alone.
  std::int64_t orphaned = 0;
};

/// Bounds what a runtime's unread results keep for a rebuild, by copying them to the host.
/// Functions throw `Failure`.
class History {
 public:
  History() = default;
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History() { SpareAddresses::shared().clear(); }

  /// Takes on a result that was left on its device.
  void add(const std::shared_ptr<Value>& result, JobState& job);
  /// The host has dropped an array whose memory some result still holds.
  static void note_orphan(std::int64_t bytes) { orphaned_bytes_ += bytes; }
  /// Looks at every result again, if enough has been orphaned since the last time.
  void trim(JobState& job);

 private:
  static inline std::atomic<std::int64_t> orphaned_bytes_ = 0;  ///< By any runtime. It only grows.
  std::atomic<std::int64_t> trimmed_at_ = orphaned_bytes_.load();
  std::mutex mutex_;
  std::vector<std::weak_ptr<Value>> unread_;
};

}  // namespace locum::detail
