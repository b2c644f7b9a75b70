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

Expression expression_of(nb::handle operand, bool integers) {
  if (PyBool_Check(operand.ptr())) return nb::cast<bool>(operand);
  if (PyLong_CheckExact(operand.ptr())) {
    std::int64_t number = 0;
    if (nb::try_cast(operand, number)) return number;
    return parse_expression(nb::str(operand).c_str(), {});
  }
  if (PyFloat_CheckExact(operand.ptr())) return nb::cast<double>(operand);
  if (PyComplex_CheckExact(operand.ptr())) return nb::cast<std::complex<double>>(operand);
  return integers ? input_of(operand) : detail::widening(input_of(operand));
}

std::vector<NamedOperand> named_operands(const nb::dict& operands, bool integers) {
  std::vector<NamedOperand> named;
  for (const auto& [name, value] : operands)
    named.push_back({nb::cast<std::string>(name), expression_of(value, integers)});
  return named;
}

nb::object run_reduce_expression(nb::handle call, nb::handle out, const std::string& name,
                                 const std::string& text, const nb::dict& operands, bool integers,
                                 const std::optional<std::vector<std::int64_t>>& axes,
                                 bool skip_nan, bool keep_dims, std::int64_t ddof) {
  const Reduction which = reduction_named(name);
  const Expression x = parse_expression(text, named_operands(operands, integers));
  const auto dims = axes ? std::optional(Dims(*axes)) : std::nullopt;
  const auto options = [&](const Control& control) {
    return ReduceOptions{
        .skip_nan = skip_nan, .keep_dims = keep_dims, .ddof = ddof, .control = control};
  };
  return make_or_write(
      call, out,
      [&](Runtime& runtime, const Control& control) {
        return reduce_expression(runtime, which, x, options(control), dims);
      },
      [&](Runtime& runtime, const Control& control, const MutableView& output) {
        return reduce_expression_into(runtime, which, x, output, options(control), dims);
      });
}

nb::object run_evaluate(nb::handle call, nb::handle out, const std::string& text,
                        const nb::dict& operands, bool integers) {
  const std::vector<NamedOperand> named = named_operands(operands, integers);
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
  define(module, "evaluate", run_evaluate, any, any, any, any, any);
  define(module, "reduce_expression", run_reduce_expression, any, any, any, any, any, any, any, any,
         any, any);
  define(module, "gemm", run_gemm, any, any, any, any, any, any, any, any, any);
}

}  // namespace locum::python
