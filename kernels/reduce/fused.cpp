// Computes an expression's elements for the checks, and proves its reductions.
#include "reduce/fused.hpp"

#include "elementwise/error_bounds.hpp"
#include "elementwise/program.hpp"
#include "locum/text.hpp"
#include "reduce/programs.hpp"
#include "reduce/reduce_stage.hpp"

namespace locum::reduction {
namespace {

bool is_bare_array(const ew::Steps& steps) {
  return steps.size() == 1 && ew::type_of(steps.front()) != DType::boolean;
}

void add_doubt(Doubt& doubt, const ew::Expected& element, bool complex) {
  const long double size =
      std::abs(element.value.number.real()) + std::abs(element.value.number.imag());
  // The device is held only to some value that is not finite, except for a real NaN.
  const bool is_open = !std::isfinite(size) && (complex || !std::isnan(size));
  const long double radius = is_open ? HUGE_VALL : element.radius;
  if (radius == 0) return;
  doubt.largest = std::max(doubt.largest, radius);
  doubt.sum += radius;
  doubt.squares += radius * radius;
  doubt.relative += 2 * radius / size;
}

/// The inputs are [before][lines][after], and the middle axis is kept.
struct FusedTrial {
  const char* name;
  Dims shape;
};

struct FusedCase {
  FusedCase(const Problem& model, ew::Example numbers, const Dims& shape, bool scattered)
      : problem(model),
        example(std::move(numbers)),
        fused(model, example.steps, scattered),
        result(problem.result, {shape[1]}) {
    problem.fixed_tree = shape[1] == 1 && problem.fold == Fold::sum && !is_integer(problem.work);
    problem.ddof = problem.fold == Fold::moments ? 1 : 0;
    for (ArrayView& input : example.inputs) input = {input.data(), Layout(input.dtype(), shape)};
  }

  Fault verify() const {
    std::vector<ArrayView> operands{result};
    for (const ArrayView& input : example.inputs) {
      const Dims& shape = input.shape();
      operands.emplace_back(input.data(), Layout(input.dtype(), {1, shape[1], shape[0], shape[2]},
                                                 {0, shape[2], shape[1] * shape[2], 1}));
    }
    Fault fault;
    for (std::int64_t i = 0; i < result.size() && !fault; ++i) {
      const ExpectedLine expected(fused.steps, operands, i, 0, operands[1].size() / result.size());
      fault = check_result(problem, expected.line(), expected.line(),
                           result.view().slice(0, i, 1).data(), expected.doubt());
    }
    return fault;
  }

  Problem problem;
  ew::Example example;
  FusedProgram fused;
  Array result;
};

std::vector<Case> fused_answers(const Problem& model, const ew::Steps& steps, bool scattered) {
  // The reference is slow, so only a cheap expression gets a line of two sections.
  const std::int64_t longest = ew::cost_of(steps) < 400 ? LOCUM_REDUCE_SECTION + 571 : 1571;
  const auto example = ew::example_for(steps, longest);
  if (!example) return {};
  const std::array trials{FusedTrial{"one long line", {1, 1, longest}},
                          FusedTrial{"short rows", {1, 261, 3}}, FusedTrial{"columns", {45, 33, 1}},
                          FusedTrial{"short columns", {7, 133, 1}},
                          FusedTrial{"rows", {scattered ? 17 : 1, 3, 29}}};
  const std::vector<Problem> served = problems_served(model);
  std::vector<Case> cases;
  for (const FusedTrial& trial : trials) {
    const auto one = std::make_shared<FusedCase>(served[cases.size() % served.size()], *example,
                                                 trial.shape, scattered);
    const auto stage = std::make_shared<ReduceStage>(one->problem, one->example.inputs, one->result,
                                                     AxisSet(0b101), &one->fused);
    cases.push_back({detail::concat(to_string(one->problem.reduction), " of ", trial.name), stage,
                     [one, stage] { return stage->write_held_results(), one->verify(); }});
  }
  return cases;
}

}  // namespace

FusedProgram::FusedProgram(const Problem& problem, ew::Steps expression, bool scattered)
    : steps(std::move(expression)),
      program{
          LOCUM_REDUCE2_KERNEL,
          detail::concat(program_for(problem).key, scattered ? ":axes:" : ":", ew::key_of(steps)),
          [this, problem, scattered] { return fused_answers(problem, steps, scattered); }} {}

double ExpectedLine::cost_of_an_element(const ew::Steps& steps) {
  return is_bare_array(steps) ? 4 : 120 * ew::cost_of(steps);
}

ExpectedLine::ExpectedLine(const ew::Steps& steps, std::span<const ArrayView> operands,
                           std::int64_t line, std::int64_t first, std::int64_t count)
    : elements_(as_number(ew::type_of(steps.back())), {count}) {
  const ArrayView& any = operands[1];
  first += line * (any.size() / (any.shape()[0] * any.shape()[1]));
  if (is_bare_array(steps)) {
    copy_range(any, first, count, static_cast<std::byte*>(elements_.view().data()));
    return;
  }
  std::vector<ew::Expected> room;
  with_type(elements_.dtype(), [&]<class T>(T) {
    for (T& element : elements_.values<T>()) {
      const ew::Expected expected = ew::expected_element(steps, operands, first++, room);
      if constexpr (std::is_integral_v<T>) {
        element = static_cast<T>(expected.value.bits);
      } else if constexpr (std::is_floating_point_v<T>) {
        element = static_cast<T>(expected.value.number.real());
      } else {
        element = T(expected.value.number);
      }
      add_doubt(doubt_, expected, is_complex(elements_.dtype()));
    }
  });
}

}  // namespace locum::reduction
