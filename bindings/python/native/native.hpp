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

/// The runtime and control of one call, from the package's `Call`.
class Call {
 public:
  explicit Call(nb::handle call);

  /// Calls `function(runtime, control)` without the GIL.
  template <class Function>
  auto run(const Function& function) const {
    const Released released;
    return function(runtime_, control_);
  }

 private:
  Runtime& runtime_;
  Control control_;
};

/// Adds a function to the module, such that the interpreter's exit waits for it.
template <class Function, class... Extra>
void define(nb::module_& module, const char* name, Function function, const Extra&... extra) {
  module.def(name, std::move(function), extra..., nb::call_guard<Entered>());
}

void bind_arrays(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_time_series(nb::module_& module);

}  // namespace locum::python
