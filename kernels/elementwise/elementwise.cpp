// The public calls that evaluate an expression, and their checks of the output.
#include "locum/elementwise.hpp"

#include <utility>

#include "addresses.hpp"
#include "elementwise/stage.hpp"
#include "internal/layouts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace ew;

/// Runs a part of the argument checks. A mistake then carries a report, as in any other kernel.
template <class Function>
auto checked(Runtime& runtime, const Control& control, DType type, const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    Job(runtime, control, LOCUM_EW_KERNEL, type, {}).reject(error.what());
  }
}

Expression parsed(Runtime& runtime, const Control& control, std::string_view text,
                  const std::vector<NamedOperand>& operands) {
  const DType type = operands.empty() ? DType::f64 : operands.front().value.dtype();
  return checked(runtime, control, type, [&] { return parse_expression(text, operands); });
}

std::vector<Dims> shapes_of(const Code& code) {
  std::vector<Dims> shapes;
  shapes.reserve(code.arrays.size());
  for (const Input& array : code.arrays) shapes.push_back(array.shape());
  return shapes;
}

/// Never misses an overlap. It is also true of axes that only interleave, which no slice has.
bool may_overlap_itself(const Layout& layout) {
  const auto step = [&](std::size_t axis) { return std::abs(layout.strides()[axis]); };
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    std::int64_t inner_reach = 0;
    for (std::size_t other = 0; other < layout.rank() && layout.shape()[axis] > 1; ++other) {
      if (other != axis && layout.shape()[other] > 1 && step(other) <= step(axis)) {
        inner_reach += step(other) * (layout.shape()[other] - 1);
      }
    }
    if (layout.shape()[axis] > 1 && inner_reach >= step(axis)) return layout.size() > 0;
  }
  return false;
}

void check_output(const Expression& expression, const MutableView& output) {
  const DType type = output.dtype();
  const Node& root = *Node::of(expression);
  if (kind_of(root.is_number() ? root.common : root.dtype) > kind_of(type)) {
    refuse(concat("a result of ", to_string(expression.dtype()), " cannot go in an output of ",
                  to_string(type), is_complex(root.dtype) ? "" : " without a cast"));
  }
  if (root.is_number() && !is_floating(type) && !fits(root, type))
    refuse(concat("the number ", root.number.real(), " is out of the range of ", to_string(type)));
  if (detail::broadcast(expression.shape(), output.shape()) != output.shape()) {
    refuse(concat("a result of shape ", to_string(expression.shape()),
                  " does not fit an output of shape ", to_string(output.shape())));
  }
  if (output.data() == nullptr && output.size() > 0) refuse("the output is a null pointer");
  if (may_overlap_itself(output)) {
    refuse(concat("the output's elements overlap: its shape is ", to_string(output.shape()),
                  " and its strides ", to_string(output.strides())));
  }
}

/// Whether writing one element of the output might change another element of the input.
bool overwrites_input(const ArrayView& input, const ArrayView& output) {
  if (!address_ranges_meet(input, output)) return false;
  const ArrayView seen = detail::broadcast_to(input, output.shape());
  for (std::size_t axis = 0; axis < output.rank(); ++axis) {
    if (output.shape()[axis] > 1 && seen.strides()[axis] != output.strides()[axis]) return true;
  }
  return input.data() != output.data() || size_of(input.dtype()) != size_of(output.dtype());
}

}  // namespace

Resident evaluate(Runtime& runtime, const Expression& expression, const EvaluateOptions& options) {
  const Node& root = *Node::of(expression);
  const DType type = root.widens && root.array ? DType::f64 : root.dtype;
  Code code = checked(runtime, options.control, type, [&] { return compile(expression, type); });
  Job job(runtime, options.control, LOCUM_EW_KERNEL, type, shapes_of(code));
  const auto recipe = [steps = std::move(code.steps)](Job& in, std::span<const ArrayView> inputs,
                                                      const MutableView& output) {
    EvaluationStage stage(steps, inputs, output);
    in.run(stage);
  };
  return job.produce(code.arrays, type, expression.shape(), recipe);
}

Resident evaluate(Runtime& runtime, std::string_view text,
                  const std::vector<NamedOperand>& operands, const EvaluateOptions& options) {
  return evaluate(runtime, parsed(runtime, options.control, text, operands), options);
}

Report evaluate_into(Runtime& runtime, const Expression& expression, const MutableView& output,
                     const EvaluateOptions& options) {
  const Code code = checked(runtime, options.control, expression.dtype(), [&] {
    check_output(expression, output);
    return compile(expression, output.dtype());
  });
  Job job(runtime, options.control, LOCUM_EW_KERNEL, expression.dtype(), shapes_of(code));
  std::vector<ArrayView> inputs;
  std::vector<Array> copies;
  inputs.reserve(code.arrays.size());
  for (const Input& array : code.arrays) {
    ArrayView& view = inputs.emplace_back(job.use(array));
    if (array.resident() || !overwrites_input(view, output)) continue;
    Array& saved = copies.emplace_back(view.dtype(), view.shape());
    copy(view, saved);
    view = std::as_const(saved).view();
  }
  EvaluationStage stage(code.steps, inputs, output);
  job.run(stage, {.writes_callers_memory = true});
  return job.finish();
}

Report evaluate_into(Runtime& runtime, std::string_view text,
                     const std::vector<NamedOperand>& operands, const MutableView& output,
                     const EvaluateOptions& options) {
  return evaluate_into(runtime, parsed(runtime, options.control, text, operands), output, options);
}

}  // namespace locum
