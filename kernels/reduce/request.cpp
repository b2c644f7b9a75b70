// Checks a reduction's arguments, and decides whether it needs an expression's program.
#include "reduce/request.hpp"

#include "internal/layouts.hpp"
#include "locum/text.hpp"

namespace locum::reduction {
namespace {

using detail::concat;
using ew::refuse;

AxisSet checked_axes(const Dims& shape, const ReduceOptions& options,
                     const std::optional<Dims>& axes) {
  if (axes && options.axis) refuse("give axis or axes, and not both");
  if (!axes && !options.axis) return AxisSet().set();
  const auto rank = static_cast<std::int64_t>(shape.size());
  AxisSet reduced;
  for (const std::int64_t axis : axes ? *axes : Dims{options.axis.value_or(0)}) {
    if (axis < -rank || axis >= rank)
      refuse(concat("there is no axis ", axis, " in the shape ", to_string(shape)));
    const auto index = static_cast<std::size_t>((axis + rank) % rank);
    if (reduced[index]) refuse(concat("axis ", index, " is named twice"));
    reduced.set(index);
  }
  return reduced;
}

void check_operands(Reduction reduction, const ReduceSubject& subject,
                    const ReduceOptions& options) {
  const std::string_view name = to_string(reduction);
  const bool takes_two = reduction == Reduction::dot || reduction == Reduction::vdot;
  const bool has_two = !subject.formula && subject.arrays.size() == 2;
  if (takes_two != has_two)
    refuse(concat(name, takes_two ? " takes two arrays" : " takes one array"));
  if (has_two && subject.shape != subject.arrays[1].shape()) {
    refuse(concat(name, " needs arrays of one shape, and these are ", to_string(subject.shape),
                  " and ", to_string(subject.arrays[1].shape())));
  }
  if (options.ddof < 0) refuse(concat("ddof is ", options.ddof, ", and must not be negative"));
  if (options.ddof != 0 && reduction != Reduction::var && reduction != Reduction::std)
    refuse(concat(name, " takes no ddof"));
}

/// The booleans whose extreme is `any` or `all`. An empty line gets one, which decides nothing.
ReduceSubject truths(const ReduceSubject& subject, bool any, AxisSet reduced, bool empty,
                     bool skip_nan) {
  static constexpr std::array<bool, 2> both{false, true};
  if (empty) {
    Dims shape = subject.shape;
    for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = reduced[i] ? 1 : shape[i];
    return ReduceSubject(detail::broadcast_to(ArrayView(&both[any ? 0 : 1], Dims()), shape));
  }
  const Expression x = subject.expression();
  const Expression truth = astype(x, DType::boolean);
  return ReduceSubject(any && skip_nan && is_floating(x.dtype()) ? truth & ~locum::isnan(x)
                                                                 : truth);
}

/// The terms of a dot product, in the type that they are summed in.
ReduceSubject products(const ReduceSubject& subject, const Problem& problem) {
  const Expression x = astype(subject.arrays[0], problem.result);
  return ReduceSubject((problem.reduction == Reduction::vdot ? conj(x) : x) *
                       astype(subject.arrays[1], problem.result));
}

Request request_for(Reduction asked, Reduction reduction, const ReduceSubject& subject,
                    AxisSet reduced, const ReduceOptions& options) {
  std::int64_t length = 1;
  std::int64_t lines = 1;
  for (std::size_t i = 0; i < subject.shape.size(); ++i)
    (reduced[i] ? length : lines) *= subject.shape[i];
  const bool is_extreme = fold_of(reduction) == Fold::extreme;
  if (is_extreme && is_complex(subject.dtype))
    refuse(concat(to_string(asked), " needs real numbers: ", to_string(subject.dtype),
                  " has no order"));
  if (is_extreme && length == 0) {
    refuse(concat("there is no ", to_string(asked), " of an empty ",
                  reduced.all() ? "array" : "axis", ": the shape is ", to_string(subject.shape)));
  }
  const DType y = subject.formula ? subject.dtype : subject.arrays.back().dtype();
  Problem problem(reduction, as_number(subject.dtype), as_number(y), length,
                  reduced.all() || (lines == 1 && length > 0));
  problem.skip_nan = options.skip_nan && !(is_integer(problem.x) && is_integer(problem.y));
  problem.ddof = options.ddof;
  const DType result = is_extreme && !problem.wants_index() ? subject.dtype : problem.result;
  return {problem, asked, result, subject.shape, reduced, options.keep_dims};
}

bool has_scattered_lines(const Request& request, const ReduceSubject& subject) {
  if (request.reduced.count() < 2 || request.shape.size() < 2) return false;
  std::vector<ArrayView> layouts;
  for (const Input& array : subject.arrays)
    layouts.emplace_back(nullptr, detail::broadcast_layout(array, request.shape));
  const MutableView result(nullptr, Layout(request.result_type, request.result_shape()));
  return Lines(request.problem, layouts, request.as_written(result), request.reduced).scattered();
}

/// A task has two axes for its lines, and the rest for their elements.
bool has_too_many_axes(const Dims& shape, AxisSet reduced) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) count += reduced[i] && shape[i] > 1 ? 1 : 0;
  return count + 2 > max_rank;
}

}  // namespace

Dims Request::result_shape() const {
  Dims result;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!reduced[i] || keep_dims) result.push_back(reduced[i] ? 1 : shape[i]);
  }
  return result;
}

MutableView Request::as_written(const MutableView& result) const {
  if (!keep_dims) return detail::viewed_as(result, problem.result);
  Dims lengths;
  Dims strides;
  for (std::size_t i = 0; i < result.rank(); ++i) {
    if (reduced[i]) continue;
    lengths.push_back(result.shape()[i]);
    strides.push_back(result.strides()[i]);
  }
  return {result.data(), Layout(problem.result, lengths, strides)};
}

ReduceSubject::ReduceSubject(std::span<const Input> given)
    : arrays(given.begin(), given.end()),
      dtype(given.front().dtype()),
      shape(given.front().shape()) {}

ReduceSubject::ReduceSubject(const Expression& given) : dtype(given.dtype()), shape(given.shape()) {
  ew::Code code = ew::compile(given, dtype);
  arrays.assign(code.arrays.begin(), code.arrays.end());
  if (code.steps.size() == 1 && arrays.size() == 1) return;
  formula = given;
  steps = std::move(code.steps);
}

Request check_request(Runtime& runtime, Reduction reduction, ReduceSubject& subject,
                      const ReduceOptions& options, const std::optional<Dims>& axes) {
  if (reduction < Reduction::sum || reduction > Reduction::all)
    refuse(concat(static_cast<int>(reduction), " is not a reduction"));
  check_operands(reduction, subject, options);
  const Layout checked(subject.dtype, subject.shape);
  const AxisSet reduced = checked_axes(subject.shape, options, axes);
  const Reduction asked = reduction;
  if (asked == Reduction::any || asked == Reduction::all) {
    reduction = asked == Reduction::any ? Reduction::max : Reduction::min;
    subject =
        truths(subject, asked == Reduction::any, reduced, checked.size() == 0, options.skip_nan);
  }
  Request request = request_for(asked, reduction, subject, reduced, options);
  request.scattered = has_scattered_lines(request, subject);
  const auto is_resident = [](const Input& array) { return array.resident() != nullptr; };
  // Only an expression takes every byte but 0 as true, and masks from images have 255.
  const bool has_bytes = std::ranges::count(subject.arrays, DType::boolean, &Input::dtype) > 0;
  const bool plain_serves =
      !request.scattered || (reduced.all() && std::ranges::none_of(subject.arrays, is_resident));
  if (!subject.formula && plain_serves && !has_bytes) return request;

  if (request.problem.fold == Fold::dot) {
    subject = products(subject, request.problem);
    request = request_for(asked, Reduction::sum, subject, reduced, options);
  }
  if (subject.arrays.empty() || (request.scattered && has_too_many_axes(subject.shape, reduced)))
    subject = ReduceSubject(
        evaluate(runtime, astype(subject.expression(), subject.dtype), {options.control}));
  request.scattered = has_scattered_lines(request, subject);
  if (subject.formula) {
    request.steps = std::move(subject.steps);
  } else if (request.scattered || subject.dtype == DType::boolean) {
    request.steps = ew::compile(subject.expression(), subject.dtype).steps;
  }
  return request;
}

}  // namespace locum::reduction
