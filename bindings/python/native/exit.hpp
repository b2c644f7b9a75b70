// Python ends a daemon thread that takes the GIL during finalisation with pthread_exit, and
// unwinding through this module's frames aborts the process. So the threads inside are counted, and
// just before finalisation they are stopped and parked for good.
#pragma once

#include <nanobind/nanobind.h>

namespace locum::python {

/// Whether the interpreter is about to end, on a thread other than this one.
bool shut_out();

/// Makes the exit wait for this thread, which may take the GIL if it then is not `shut_out`.
struct Counted {
  Counted();
  Counted(const Counted&) = delete;
  ~Counted();
};

/// For code that is entered with the GIL and may run Python. Parks a thread that is shut out.
struct Entered : Counted {
  Entered();
};

/// Releases the GIL, within an `Entered`. A thread that is shut out parks instead of retaking it.
class Released {
 public:
  Released() = default;
  Released(const Released&) = delete;
  ~Released();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

void bind_exit(nanobind::module_& module);

}  // namespace locum::python
