// The CPU plugin's threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "locum/plugin.hpp"

namespace locum::cpu {

/// A private oneTBB arena, started by the first loop that needs it. Loops finish on however many
/// threads the system grants, so no piece may wait for a later one.
class Pool {
 public:
  /// 0 means all that the process may use.
  explicit Pool(int threads);
  ~Pool();

  int threads() const;

  /// Calls `body(i)` for each i below `count`, roughly in order, on the calling thread and others.
  /// Between calls it reports progress and throws if the task is cancelled. A single call runs
  /// directly, so cut work into pieces of at least 20 microseconds, and at most 100 milliseconds.
  template <class Body>
  void for_each(std::int64_t count, const plugin::Control& control, const Body& body) {
    if (count == 1) return body(0);
    if (count > 1) run(count, control, std::cref(body));
  }

 private:
  struct Arena;
  /// Null if no other thread could start.
  Arena* arena();
  void run(std::int64_t count, const plugin::Control& control,
           const std::function<void(std::int64_t)>& body);

  int threads_;
  std::once_flag started_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace locum::cpu
