#include "pool.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>

namespace locum::cpu {
namespace {

// oneTBB's threads do not survive a fork, and its locks may have been held across it.
std::atomic<bool> pool_inherited = false;

int usable_threads(int wanted) {
  if (pool_inherited) return 1;
  // oneTBB prints a warning if it is asked for more than this.
  const int available = tbb::info::default_concurrency();
  return wanted > 0 ? std::min(wanted, available) : available;
}

}  // namespace

struct Pool::Arena {
  tbb::task_arena arena;
};

Pool::Pool(int threads) : threads_(usable_threads(threads)) {}

Pool::~Pool() = default;

int Pool::threads() const { return pool_inherited ? 1 : threads_; }

void Pool::run(std::int64_t count, const plugin::Control& control,
               const std::function<void(std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  const auto work = [&](int) {
    for (std::int64_t i = next++; i < count; i = next++) {
      control.throw_if_cancelled();
      control.progress(static_cast<double>(i) / static_cast<double>(count));
      body(i);
    }
  };
  const int helpers = static_cast<int>(std::min<std::int64_t>(threads(), count));
  if (helpers == 1) return work(0);
  // The arena keeps the floating-point mode of this thread, which locum has made the default.
  std::call_once(started_, [this] {
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { pool_inherited = true; });
    arena_ = std::make_unique<Arena>(Arena{tbb::task_arena(threads_)});
    arena_->arena.initialize();
  });
  arena_->arena.execute([&] {
    // Isolated from the host's own tasks, with this thread's floating-point mode.
    tbb::task_group_context context(tbb::task_group_context::isolated,
                                    tbb::task_group_context::fp_settings);
    tbb::parallel_for(0, helpers, work, tbb::simple_partitioner(), context);
  });
}

}  // namespace locum::cpu
