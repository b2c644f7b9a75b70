// Starts the threads, keeps the caller's progress callback running, and picks one exception.
#include "dispatch/together.hpp"

#include <algorithm>
#include <exception>
#include <thread>
#include <vector>

#include "platform/float_mode.hpp"
#include "sessions/session.hpp"

namespace locum::detail {
namespace {

int gravity_of(const std::exception_ptr& thrown) try {
  if (thrown) std::rethrow_exception(thrown);
  return 0;
} catch (const SessionEnded&) {
  return 1;
} catch (const Failure& failure) {
  return failure.ends_call() ? 4 : failure.loses_device() ? 3 : 2;
} catch (...) {
  return 5;
}

}  // namespace

void together(std::size_t count, const Monitor& monitor,
              const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
  std::vector<std::exception_ptr> thrown(count);
  std::mutex mutex;
  std::condition_variable one_ended;
  std::size_t ended = 0;
  const auto run = [&](std::size_t index) noexcept {
    try {
      const os::DefaultFloatMode mode;
      body(index);
    } catch (...) {
      thrown[index] = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    ++ended;
    one_ended.notify_all();
  };

  std::vector<std::thread> threads;
  try {
    while (threads.size() + 1 < count) threads.emplace_back(run, threads.size() + 1);
  } catch (const std::exception&) {  // Those that did start will do.
  }
  run(0);
  const auto all_ended = [&] { return ended > threads.size(); };
  for (std::unique_lock lock(mutex); !all_ended();) monitor.wait(lock, one_ended, all_ended);
  for (std::thread& thread : threads) thread.join();
  if (const auto& gravest = *std::ranges::max_element(thrown, {}, gravity_of))
    std::rethrow_exception(gravest);
}

}  // namespace locum::detail
