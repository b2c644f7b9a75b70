// Keeps daemon threads from aborting the process when the interpreter exits.
//
// Python ends a daemon thread that takes the GIL during finalisation with pthread_exit, and
// unwinding through this module's frames aborts the process. So the threads inside are counted, and
// just before finalisation they are stopped and parked for good.
#pragma once

#include <nanobind/nanobind.h>

namespace locum::python {

/// Whether the interpreter is about to end, on a thread other than this one.
bool exit_has_begun();

/// Makes the exit wait for this thread, which may then take the GIL unless `exit_has_begun`.
struct ExitDelay {
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ~ExitDelay();
};

/// For code that is entered with the GIL and may run Python. It parks once the exit has begun.
struct ModuleEntry : ExitDelay {
  ModuleEntry();
};

/// Releases the GIL, within a `ModuleEntry`. Once the exit has begun, the thread parks instead of
/// retaking it.
class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Function>
auto without_gil(const Function& function) {
  const GilRelease released;
  return function();
}

void bind_exit(nanobind::module_& module);

}  // namespace locum::python
