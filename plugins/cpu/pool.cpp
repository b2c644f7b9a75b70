// Runs loops under oneTBB's scheduler, on threads that the pool starts itself.
#include "pool.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <future>
#include <list>
#include <thread>

#include "platform/process.hpp"
#include "platform/processor.hpp"

namespace locum::cpu {
namespace {

// Threads do not survive a fork, and oneTBB's locks may have been held across it.
std::atomic<bool> pool_inherited = false;

int usable_threads(int wanted) {
  const int available = os::usable_cores();
  return wanted > 0 ? std::min(wanted, available) : available;
}

/// A thread that runs an arena's tasks for as long as this object lives.
class Helper {
 public:
  /// Throws if the thread cannot start. It returns once the thread has its place in the arena:
  /// otherwise a caller might take that place, and be handed the thread's endless wait to run.
  explicit Helper(tbb::task_arena& arena) : unfinished_(group_.defer([] {})) {
    std::future<void> joined = joined_.get_future();
    thread_ = std::jthread([this, &arena] { serve(arena); });
    joined.get();
  }

 private:
  void serve(tbb::task_arena& arena) {
    bool inside = false;
    try {
      arena.execute([&] {
        joined_.set_value();
        inside = true;
        group_.wait();
      });
    } catch (...) {
      if (!inside) joined_.set_exception(std::current_exception());
    }
  }

  std::promise<void> joined_;
  tbb::task_group group_;
  std::jthread thread_;
  tbb::task_handle unfinished_;  ///< Destroyed first, which ends the thread's wait.
};

}  // namespace

// oneTBB starts its own workers from one another, and aborts the process if the system refuses one.
// So every place in the arena is reserved for other threads, and a refusal only leaves one empty.
struct Pool::Arena {
  explicit Arena(int threads) : arena(threads, threads) {
    arena.initialize();
    using Limit = tbb::global_control;  // A host that uses oneTBB itself may have set one.
    const std::size_t wanted =
        std::min<std::size_t>(threads, Limit::active_value(Limit::max_allowed_parallelism));
    try {
      while (helpers.size() + 1 < wanted) helpers.emplace_back(arena);
    } catch (const std::exception&) {  // Those that did start will do.
    }
  }

  tbb::task_arena arena;
  std::list<Helper> helpers;
};

Pool::Pool(int threads) : threads_(usable_threads(threads)) {}

Pool::~Pool() = default;

int Pool::threads() const { return pool_inherited ? 1 : threads_; }

Pool::Arena* Pool::arena() {
  // The arena keeps the floating-point mode of this thread, which locum has made the default.
  std::call_once(started_, [this] {
    [[maybe_unused]] static const bool registered =
        (os::on_fork_in_child([] { pool_inherited = true; }), true);
    try {
      arena_ = std::make_unique<Arena>(threads_);
    } catch (const std::bad_alloc&) {  // The calling thread alone will do.
    }
  });
  return arena_ && !arena_->helpers.empty() ? arena_.get() : nullptr;
}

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
  const int sharers = static_cast<int>(std::min<std::int64_t>(threads(), count));
  Arena* const shared = sharers > 1 ? arena() : nullptr;
  if (shared == nullptr) return work(0);
  shared->arena.execute([&] {
    // Isolated from the host's own tasks, with this thread's floating-point mode.
    tbb::task_group_context context(tbb::task_group_context::isolated,
                                    tbb::task_group_context::fp_settings);
    tbb::parallel_for(0, sharers, work, tbb::simple_partitioner(), context);
  });
}

}  // namespace locum::cpu
