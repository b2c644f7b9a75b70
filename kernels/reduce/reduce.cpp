// The public reductions: their names, and the way from a request to its result.
#include "locum/reduce.hpp"

#include "addresses.hpp"
#include "internal/layouts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "reduce/request.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace reduction;

constexpr std::array<std::string_view, static_cast<int>(Reduction::all) + 1> names{
    "sum", "prod", "min", "max",  "argmin", "argmax", "mean",
    "var", "norm", "dot", "vdot", "std",    "any",    "all"};

using Views = boost::container::small_vector<ArrayView, 2>;

/// A call whose arguments are good.
class ReduceCall {
 public:
  /// `given` makes a `ReduceSubject`.
  template <class Given>
  ReduceCall(Runtime& runtime, Reduction reduction, const Given& given,
             const ReduceOptions& options, const std::optional<Dims>& axes) try
      : subject(given), request(check_request(runtime, reduction, subject, options, axes)) {
  } catch (const Error& error) {
    if (error.outcome() != Outcome::bad_argument) throw;
    start(runtime, given, options).reject(error.what());
  }

  static Job start(Runtime& runtime, std::span<const Input> inputs, const ReduceOptions& options) {
    std::vector<Dims> shapes;
    shapes.reserve(inputs.size());
    for (const Input& input : inputs) shapes.push_back(input.shape());
    return {runtime, options.control, LOCUM_REDUCE_KERNEL, inputs[0].dtype(), std::move(shapes)};
  }
  static Job start(Runtime& runtime, const Expression& x, const ReduceOptions& options) {
    return {runtime, options.control, LOCUM_REDUCE_KERNEL, x.dtype(), {x.shape()}};
  }

  ReduceSubject subject;
  Request request;
};

bool may_find_nothing(const reduction::Problem& problem) {
  return problem.wants_index() && problem.skip_nan;
}

/// `output` is dense if a line may have nothing to find.
void run(Job& job, const Request& request, std::span<const ArrayView> inputs,
         const MutableView& output, bool is_callers) {
  std::optional<FusedProgram> fused;
  if (!request.steps.empty()) fused.emplace(request.problem, request.steps, request.scattered);
  Views views;
  for (const ArrayView& input : inputs) {
    views.push_back(fused ? detail::broadcast_to(input, request.shape) : input);
  }
  ReduceStage stage(request.problem, {views.data(), views.size()}, request.as_written(output),
                    request.reduced, fused ? &*fused : nullptr);
  job.run(stage, {.writes_callers_memory = is_callers && output.size() > 1});
  if (stage.holds_results() || may_find_nothing(request.problem)) job.to_host(output);
  stage.write_held_results();
  if (!may_find_nothing(request.problem)) return;
  const std::span indices(output.data<std::int64_t>(), static_cast<std::size_t>(output.size()));
  if (const auto none = std::ranges::find(indices, -1); none != indices.end()) {
    job.reject(concat("there is no ", to_string(request.asked), ": ",
                      request.reduced.all() ? "the array" : concat("line ", none - indices.begin()),
                      " holds nothing but NaN"));
  }
}

template <class Given>
Resident reduce_to_new(Runtime& runtime, Reduction reduction, const Given& given,
                       const ReduceOptions& options, const std::optional<Dims>& axes = {}) {
  const ReduceCall call(runtime, reduction, given, options, axes);
  const Request& request = call.request;
  const auto& arrays = call.subject.arrays;
  return ReduceCall::start(runtime, given, options)
      .produce({arrays.data(), arrays.size()}, request.result_type, request.result_shape(),
               [request](Job& job, std::span<const ArrayView> views, const MutableView& out) {
                 run(job, request, views, out, false);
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

template <class Given>
Report reduce_to_view(Runtime& runtime, Reduction reduction, const Given& given,
                      const MutableView& out, const ReduceOptions& options,
                      const std::optional<Dims>& axes = {}) {
  const ReduceCall call(runtime, reduction, given, options, axes);
  const Request& request = call.request;
  Job job = ReduceCall::start(runtime, given, options);
  check_output(job, out, request.result_type, request.result_shape());
  Views used;
  for (const Input& array : call.subject.arrays) used.push_back(job.use(array));
  const std::span views(used.data(), used.size());
  const auto meets_out = [&](const ArrayView& view) { return address_ranges_meet(out, view); };
  if (std::ranges::any_of(views, meets_out) || may_find_nothing(request.problem)) {
    Array apart(out.dtype(), out.shape());
    run(job, request, views, apart, false);
    copy(apart, out);
  } else {
    run(job, request, views, out, true);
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
  return reduce_to_new(runtime, reduction, std::span(&x, 1), options);
}

Resident reduce(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                const ReduceOptions& options) {
  return reduce_to_new(runtime, reduction, std::array{x, y}, options);
}

Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x, const MutableView& out,
                   const ReduceOptions& options) {
  return reduce_to_view(runtime, reduction, std::span(&x, 1), out, options);
}

Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                   const MutableView& out, const ReduceOptions& options) {
  return reduce_to_view(runtime, reduction, std::array{x, y}, out, options);
}

Resident reduce_expression(Runtime& runtime, Reduction reduction, const Expression& x,
                           const ReduceOptions& options, const std::optional<Dims>& axes) {
  return reduce_to_new(runtime, reduction, x, options, axes);
}

Report reduce_expression_into(Runtime& runtime, Reduction reduction, const Expression& x,
                              const MutableView& out, const ReduceOptions& options,
                              const std::optional<Dims>& axes) {
  return reduce_to_view(runtime, reduction, x, out, options, axes);
}

}  // namespace locum
