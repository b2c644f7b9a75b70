// The extension module, which is private: the package's Python files give the API.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "exit.hpp"
#include "locum/locum.hpp"

namespace locum::python {

namespace nb = nanobind;

/// A view of a NumPy array or a `Resident`. The caller keeps the object alive.
Input input_of(nb::handle array);
MutableView output_of(nb::handle array);
/// A NumPy array over the same memory, which keeps `owner` alive.
nb::object to_numpy(const ArrayView& view, nb::handle owner);

template <class T>
nb::object to_numpy(std::vector<T>&& values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  const ArrayView view = *kept;
  const nb::capsule owner(kept.get(),
                          [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  (void)kept.release();
  return to_numpy(view, owner);
}

/// The core ignores what its log throws, but a signal's handler may run there. So what the log
/// raises on this thread is kept in the innermost of these, to end the call and reach its caller.
class LogFailure {
 public:
  /// Keeps the current exception. False if this thread is in no call.
  static bool keep();
  static void rethrow();

  /// Calls `function`. What the log raised meanwhile replaces its result or its exception.
  template <class Function>
  static auto raised_after(const Function& function) {
    LogFailure scope;
    try {
      auto result = function();
      rethrow();
      return result;
    } catch (...) {
      rethrow();
      throw;
    }
  }

 private:
  LogFailure();
  ~LogFailure();

  LogFailure* outer_;
  std::exception_ptr raised_;
};

/// The runtime and control of one call, from the package's `Call`.
class Call {
 public:
  explicit Call(nb::handle call);

  /// Calls `function(runtime, control)` without the GIL.
  template <class Function>
  auto run(const Function& function) const {
    const GilRelease released;
    return LogFailure::raised_after([&] { return function(runtime_, control_); });
  }

 private:
  Runtime& runtime_;
  Control control_;
};

/// Adds a function to the module, such that the interpreter's exit waits for it.
template <class Function, class... Extra>
void define(nb::module_& module, const char* name, Function function, const Extra&... extra) {
  module.def(name, std::move(function), extra..., nb::call_guard<ModuleEntry>());
}

void bind_anomalies(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_mining(nb::module_& module);
void bind_own_kernels(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_time_series(nb::module_& module);

}  // namespace locum::python
