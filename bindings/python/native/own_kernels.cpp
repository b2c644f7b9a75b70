// Users' own kernels, and their stand-ins in Python.
#include <nanobind/stl/map.h>

#include "native.hpp"

namespace locum::python {
namespace {

using Sizes = std::vector<std::int64_t>;

DType dtype_named(const std::string& name) {
  for (int code = 0; code <= static_cast<int>(DType::boolean); ++code) {
    if (to_string(static_cast<DType>(code)) == name) return static_cast<DType>(code);
  }
  throw nb::type_error("locum has no such dtype");
}

/// From a tuple of the package's, whose first item says what the rest are.
Argument argument_of(nb::handle given) {
  const auto kind = nb::cast<std::string>(given[0]);
  if (kind == "local")
    return Local{nb::cast<std::int64_t>(given[1]), nb::cast<std::int64_t>(given[2])};
  if (kind == "output")
    return Output(Dims(nb::cast<Sizes>(given[1])), dtype_named(nb::cast<std::string>(given[2])));
  if (kind == "written") return output_of(given[1]);
  if (kind == "signed") return nb::cast<std::int64_t>(given[1]);
  if (kind == "unsigned") return nb::cast<std::uint64_t>(given[1]);
  if (kind == "real") return nb::cast<double>(given[1]);
  if (kind == "complex") return nb::cast<std::complex<double>>(given[1]);
  const Input input = input_of(given[1]);
  return input.resident() != nullptr ? Argument(*input.resident()) : Argument(input.view());
}

/// From (global size, group size, separable, arguments).
KernelOptions::Example launch_of(nb::handle given) {
  KernelOptions::Example launch{
      {Dims(nb::cast<Sizes>(given[0])), Dims(nb::cast<Sizes>(given[1])), nb::cast<bool>(given[2])}};
  for (const nb::handle argument : nb::handle(given[3]))
    launch.arguments.push_back(argument_of(argument));
  return launch;
}

/// Any thread may call or destroy it, with or without the GIL.
class PythonStandIn {
 public:
  explicit PythonStandIn(nb::handle function) : function_(function.inc_ref().ptr(), release) {}

  // Python gets copies, because a traceback or the function itself may keep them after the call.
  void operator()(const Dims&, std::span<const MutableView> views) const {
    const ExitDelay delay;
    if (exit_has_begun()) throw Error(Outcome::cancelled, "the interpreter is exiting");
    const nb::gil_scoped_acquire held;
    nb::list borrowed;
    for (const MutableView& view : views) borrowed.append(to_numpy(view, nb::none()));
    const nb::object written = nb::handle(function_.get())(borrowed);
    for (const auto [index, array] : nb::cast<nb::dict>(written)) {
      copy(input_of(array).view(), views[nb::cast<std::size_t>(index)]);
    }
  }

 private:
  static void release(PyObject* function) {
    const ExitDelay delay;
    if (exit_has_begun() || !nb::is_alive()) return;
    const nb::gil_scoped_acquire held;
    nb::handle(function).dec_ref();
  }

  std::shared_ptr<PyObject> function_;
};

Kernel make_kernel(const std::string& source, const std::string& name, nb::handle stand_in,
                   std::map<std::string, std::string> defines, std::optional<double> tolerance,
                   nb::handle example) {
  KernelOptions options{.defines = std::move(defines), .tolerance = tolerance};
  if (!stand_in.is_none()) options.stand_in = PythonStandIn(stand_in);
  if (!example.is_none()) options.example = launch_of(example);
  const GilRelease released;
  return {source, name, options};
}

nb::list parameters(const Kernel& kernel) {
  nb::list all;
  for (const detail::ParameterUse& one : detail::parameters_of(kernel)) {
    const char* const use = one.by_value  ? "value"
                            : one.written ? "written"
                            : one.local   ? "local"
                                          : "read";
    all.append(nb::make_tuple(one.name, use, std::string(one.dtype ? to_string(*one.dtype) : "")));
  }
  return all;
}

auto run_launch(nb::handle call, const Kernel& kernel, nb::handle given) {
  const KernelOptions::Example launch = launch_of(given);
  return Call(call).run([&](Runtime& runtime, const Control& control) {
    Launch done = kernel(runtime, launch.size, launch.arguments, control);
    return std::pair(to_json(done.report), std::move(done.outputs));
  });
}

}  // namespace

void bind_own_kernels(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Kernel>(module, "Kernel").def("parameters", parameters);
  define(module, "kernel", make_kernel, any, any, any, any, any, any);
  define(module, "launch", run_launch);
}

}  // namespace locum::python
