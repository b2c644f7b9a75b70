// The public reductions: their names, and the checks of their arguments.
#include "locum/reduce.hpp"

#include "addresses.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "reduce/reduce_stage.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace reduction;

constexpr std::array<std::string_view, LOCUM_REDUCE_VDOT + 1> names{
    "sum", "prod", "min", "max", "argmin", "argmax", "mean", "var", "norm", "dot", "vdot"};

/// A call whose arguments are good.
struct ReducePlan {
  reduction::Problem problem;
  std::optional<std::size_t> axis;
  bool keep_dims;

  Dims result_shape(const Dims& shape) const {
    Dims result;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const bool reduced = !axis || i == *axis;
      if (!reduced || keep_dims) result.push_back(reduced ? 1 : shape[i]);
    }
    return result;
  }

  /// Without the axes that `keep_dims` left in.
  MutableView squeezed(const MutableView& result) const {
    if (!keep_dims) return result;
    Dims shape;
    Dims strides;
    for (std::size_t i = 0; axis && i < result.rank(); ++i) {
      if (i == *axis) continue;
      shape.push_back(result.shape()[i]);
      strides.push_back(result.strides()[i]);
    }
    return {result.data(), Layout(result.dtype(), shape, strides)};
  }
};

Job start(Runtime& runtime, std::span<const Input> inputs, const ReduceOptions& options) {
  std::vector<Dims> shapes;
  shapes.reserve(inputs.size());
  for (const Input& input : inputs) shapes.push_back(input.shape());
  return {runtime, options.control, LOCUM_REDUCE_KERNEL, inputs[0].dtype(), std::move(shapes)};
}

std::optional<std::size_t> checked_axis(Job& job, const Layout& x, const ReduceOptions& options) {
  if (!options.axis) return std::nullopt;
  const auto rank = static_cast<std::int64_t>(x.rank());
  if (*options.axis < -rank || *options.axis >= rank) {
    job.reject(concat("there is no axis ", *options.axis, " in the shape ", to_string(x.shape())));
  }
  return (*options.axis + rank) % rank;
}

ReducePlan plan(Job& job, Reduction reduction, std::span<const Input> inputs,
                const ReduceOptions& options) {
  if (static_cast<std::size_t>(reduction) >= names.size()) {
    job.reject(concat(static_cast<int>(reduction), " is not a reduction"));
  }
  const std::string_view name = to_string(reduction);
  const Fold fold = fold_of(reduction);
  const Layout& x = inputs.front();
  const Layout& y = inputs.back();
  if ((fold == Fold::dot) != (inputs.size() == 2)) {
    job.reject(concat(name, fold == Fold::dot ? " takes two arrays" : " takes one array"));
  }
  if (x.shape() != y.shape()) {
    job.reject(concat(name, " needs arrays of one shape, and these are ", to_string(x.shape()),
                      " and ", to_string(y.shape())));
  }
  if (options.ddof < 0) job.reject(concat("ddof is ", options.ddof, ", and must not be negative"));
  if (options.ddof != 0 && fold != Fold::moments) job.reject(concat(name, " takes no ddof"));
  const auto axis = checked_axis(job, x, options);
  const std::int64_t length = axis ? x.shape()[*axis] : x.size();
  if (fold == Fold::extreme && is_complex(x.dtype())) {
    job.reject(concat(name, " needs real numbers: ", to_string(x.dtype()), " has no order"));
  }
  if (fold == Fold::extreme && length == 0) {
    job.reject(concat("there is no ", name, " of an empty ", axis ? "axis" : "array",
                      ": the shape is ", to_string(x.shape())));
  }
  const bool one_line = !axis || (length > 0 && length == x.size());
  reduction::Problem problem(reduction, x.dtype(), y.dtype(), length, one_line);
  problem.skip_nan = options.skip_nan && !(is_integer(problem.x) && is_integer(problem.y));
  problem.ddof = options.ddof;
  return {problem, axis, options.keep_dims};
}

bool may_find_nothing(const reduction::Problem& problem) {
  return problem.wants_index() && problem.skip_nan;
}

/// `output` is dense if a line may have nothing to find.
void run(Job& job, const ReducePlan& plan, std::span<const ArrayView> inputs,
         const MutableView& output, bool is_callers) {
  ReduceStage stage(plan.problem, inputs.front(), inputs.back(), plan.squeezed(output), plan.axis);
  job.run(stage, {.writes_callers_memory = is_callers && output.size() > 1});
  if (stage.holds_results() || may_find_nothing(plan.problem)) job.to_host(output);
  stage.write_held_results();
  if (!may_find_nothing(plan.problem)) return;
  const std::span indices(output.data<std::int64_t>(), static_cast<std::size_t>(output.size()));
  if (const auto none = std::ranges::find(indices, -1); none != indices.end()) {
    job.reject(concat("there is no ", to_string(plan.problem.reduction), ": ",
                      plan.axis ? concat("line ", none - indices.begin()) : "the array",
                      " holds nothing but NaN"));
  }
}

Resident reduce_to_new(Runtime& runtime, Reduction reduction, std::span<const Input> inputs,
                       const ReduceOptions& options) {
  Job job = start(runtime, inputs, options);
  const ReducePlan checked = plan(job, reduction, inputs, options);
  return job.produce(inputs, checked.problem.result, checked.result_shape(inputs[0].shape()),
                     [checked](Job& its, std::span<const ArrayView> views, const MutableView& out) {
                       run(its, checked, views, out, false);
                     });
}

void check_output(Job& job, const MutableView& out, DType dtype, const Dims& shape) {
  if (out.dtype() != dtype || out.shape() != shape) {
    job.reject(concat("the output must be ", to_string(dtype), to_string(shape), ", and is ",
                      to_string(out.dtype()), to_string(out.shape())));
  }
  if (out.size() > 0 && out.data() == nullptr) job.reject("the output is a null pointer");
  for (std::size_t i = 0; i < out.rank() && out.size() > 0; ++i) {
    if (shape[i] > 1 && out.strides()[i] == 0) job.reject("the output must not be broadcast");
  }
}

Report reduce_to_view(Runtime& runtime, Reduction reduction, std::span<const Input> inputs,
                      const MutableView& out, const ReduceOptions& options) {
  Job job = start(runtime, inputs, options);
  const ReducePlan checked = plan(job, reduction, inputs, options);
  check_output(job, out, checked.problem.result, checked.result_shape(inputs[0].shape()));
  const ArrayView x = job.use(inputs.front());
  const std::array views{x, inputs.size() == 2 ? job.use(inputs.back()) : x};
  if (address_ranges_meet(out, views[0]) || address_ranges_meet(out, views[1]) ||
      may_find_nothing(checked.problem)) {
    Array apart(out.dtype(), out.shape());
    run(job, checked, views, apart, false);
    copy(apart, out);
  } else {
    run(job, checked, views, out, true);
  }
  return job.finish();
}

}  // namespace

std::string_view to_string(Reduction reduction) {
  return names.at(static_cast<std::size_t>(reduction));
}

Reduction reduction_named(std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Reduction>(found - names.begin());
  std::string message = concat("'", name, "' is not a reduction; choose from ", names.front());
  for (const std::string_view known : std::span(names).subspan(1)) message += concat(", ", known);
  throw Error(Outcome::bad_argument, message);
}

Resident reduce(Runtime& runtime, Reduction reduction, const Input& x,
                const ReduceOptions& options) {
  return reduce_to_new(runtime, reduction, {&x, 1}, options);
}

Resident reduce(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                const ReduceOptions& options) {
  return reduce_to_new(runtime, reduction, std::array{x, y}, options);
}

Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x, const MutableView& out,
                   const ReduceOptions& options) {
  return reduce_to_view(runtime, reduction, {&x, 1}, out, options);
}

Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                   const MutableView& out, const ReduceOptions& options) {
  return reduce_to_view(runtime, reduction, std::array{x, y}, out, options);
}

}  // namespace locum
