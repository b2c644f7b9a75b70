// Counts the threads inside the module, and parks them when the interpreter exits.
#include "exit.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "platform/process.hpp"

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

void stop_other_threads() {
  is_closer = true;
  closing = true;
  const GilRelease released;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (count > own_count && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
}

void forget_the_parents_threads() {
  count = own_count;
  closing = false;
}

}  // namespace

bool exit_has_begun() { return closing && !is_closer; }

ExitDelay::ExitDelay() {
  ++count;
  ++own_count;
}

ExitDelay::~ExitDelay() {
  --own_count;
  --count;
}

ModuleEntry::ModuleEntry() {
  if (!exit_has_begun()) return;
  PyEval_SaveThread();
  park();
}

GilRelease::~GilRelease() {
  if (exit_has_begun()) park();
  PyEval_RestoreThread(state_);
}

void bind_exit(nanobind::module_& module) {
  os::on_fork_in_child(forget_the_parents_threads);
  module.def("stop_other_threads", stop_other_threads);
}

}  // namespace locum::python
