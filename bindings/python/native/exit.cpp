#include "exit.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace locum::python {
namespace {

using namespace std::chrono_literals;

// A call stops within a second, but a callback may block for ever.
constexpr auto longest_wait = 3s;

// Atomics, because a fork could leave a mutex locked.
std::atomic<bool> closing = false;
std::atomic<int> count = 0;
thread_local int own_count = 0;
thread_local bool is_closer = false;

[[noreturn]] void park() {
  count -= own_count;
  for (;;) std::this_thread::sleep_for(1h);
}

void shut_others_out() {
  is_closer = true;
  closing = true;
  const Released released;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (count > own_count && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
}

void forget_the_parents_threads() {
  count = own_count;
  closing = false;
}

}  // namespace

bool shut_out() { return closing && !is_closer; }

Counted::Counted() {
  ++count;
  ++own_count;
}

Counted::~Counted() {
  --own_count;
  --count;
}

Entered::Entered() {
  if (!shut_out()) return;
  PyEval_SaveThread();
  park();
}

Released::~Released() {
  if (shut_out()) park();
  PyEval_RestoreThread(state_);
}

void bind_exit(nanobind::module_& module) {
  pthread_atfork(nullptr, nullptr, forget_the_parents_threads);
  module.def("shut_others_out", shut_others_out);
}

}  // namespace locum::python
