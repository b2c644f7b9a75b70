// Reductions, expressions and GEMM. Each gives a `Resident` or, with an output, its report.
#include "native.hpp"

namespace locum::python {
namespace {

std::optional<Input> optional_input(nb::handle array) {
  return array.is_none() ? std::nullopt : std::optional(input_of(array));
}

template <class Make, class Write>
nb::object make_or_write(nb::handle call, nb::handle out, const Make& make, const Write& write) {
  if (out.is_none()) return nb::cast(Call(call).run(make));
  const MutableView output = output_of(out);
  return nb::cast(Call(call).run([&](Runtime& runtime, const Control& control) {
    return to_json(write(runtime, control, output));
  }));
}

nb::object run_reduce(nb::handle call, nb::handle out, const std::string& name, nb::handle first,
                      nb::handle second, std::optional<std::int64_t> axis, bool skip_nan,
                      bool keep_dims, std::int64_t ddof) {
  const Reduction which = reduction_named(name);
  const Input x = input_of(first);
  const auto y = optional_input(second);
  const auto options = [&](const Control& control) {
    return ReduceOptions{.axis = axis,
                         .skip_nan = skip_nan,
                         .keep_dims = keep_dims,
                         .ddof = ddof,
                         .control = control};
  };
  return make_or_write(
      call, out,
      [&](Runtime& runtime, const Control& control) {
        return y ? reduce(runtime, which, x, *y, options(control))
                 : reduce(runtime, which, x, options(control));
      },
      [&](Runtime& runtime, const Control& control, const MutableView& output) {
        return y ? reduce_into(runtime, which, x, *y, output, options(control))
                 : reduce_into(runtime, which, x, output, options(control));
      });
}

Expression expression_of(nb::handle operand) {
  if (PyFloat_CheckExact(operand.ptr())) return nb::cast<double>(operand);
  if (PyComplex_CheckExact(operand.ptr())) return nb::cast<std::complex<double>>(operand);
  return input_of(operand);
}

nb::object run_evaluate(nb::handle call, nb::handle out, const std::string& text,
                        const nb::dict& operands) {
  std::vector<NamedOperand> named;
  for (const auto& [name, value] : operands)
    named.push_back({nb::cast<std::string>(name), expression_of(value)});
  return make_or_write(
      call, out,
      [&](Runtime& runtime, const Control& control) {
        return evaluate(runtime, text, named, {control});
      },
      [&](Runtime& runtime, const Control& control, const MutableView& output) {
        return evaluate_into(runtime, text, named, output, {control});
      });
}

nb::object run_gemm(nb::handle call, nb::handle out, nb::handle left, nb::handle right,
                    nb::handle addend, int trans_a, int trans_b, std::complex<double> alpha,
                    std::complex<double> beta) {
  const Input a = input_of(left);
  const Input b = input_of(right);
  const auto c = optional_input(addend);
  const auto options = [&](const Control& control) {
    return GemmOptions{.trans_a = static_cast<Transpose>(trans_a),
                       .trans_b = static_cast<Transpose>(trans_b),
                       .alpha = alpha,
                       .beta = beta,
                       .control = control};
  };
  return make_or_write(
      call, out,
      [&](Runtime& runtime, const Control& control) {
        return c ? gemm(runtime, a, b, *c, options(control))
                 : gemm(runtime, a, b, options(control));
      },
      [&](Runtime& runtime, const Control& control, const MutableView& output) {
        return gemm_into(runtime, a, b, output, options(control));
      });
}

}  // namespace

void bind_kernels(nb::module_& module) {
  const auto any = nb::arg().none();
  define(module, "reduce", run_reduce, any, any, any, any, any, any, any, any, any);
  define(module, "evaluate", run_evaluate, any, any, any, any);
  define(module, "gemm", run_gemm, any, any, any, any, any, any, any, any, any);
}

}  // namespace locum::python
