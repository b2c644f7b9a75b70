// Proves an expression on fixed inputs, against the reference.
#include "elementwise/program.hpp"

#include <cmath>
#include <limits>
#include <list>

#include "elementwise/error_bounds.hpp"
#include "elementwise/stage.hpp"
#include "random.hpp"

namespace locum::ew {
namespace {

using Number = std::complex<double>;

// The inputs repeat after this many elements, so the reference runs on few. It is a prime, so a
// result in the wrong lane, item or group still differs.
constexpr std::int64_t period = 61;
constexpr std::int64_t first_awkward = 37;

/// The numbers for one try at a proof. The first try's are near 1. An expression may overflow on
/// those, or leave its domain, so later tries have other sizes and signs.
class Numbers {
 public:
  explicit Numbers(int attempt)
      : attempt_(attempt), random_(static_cast<std::uint64_t>(attempt)), common_(power_of_two()) {}

  /// What to multiply the next array or scalar by.
  double next_factor() {
    if (attempt_ == 0) return 1;
    const double size = attempt_ % 2 == 0 ? common_ : power_of_two();
    return attempt_ % 4 >= 2 && random_.below(2) == 0 ? -size : size;
  }

  std::uint64_t next_whole() { return static_cast<std::uint64_t>(1 + random_.below(5 + attempt_)); }

 private:
  double power_of_two() {
    const std::int64_t reach = std::min(2 + attempt_ / 2, 16);
    return std::ldexp(1.0, static_cast<int>(random_.below(2 * reach + 1) - reach));
  }

  int attempt_;
  detail::Random random_;
  double common_;
};

/// Most are moderate, times `factor`. Each real function is defined on some of those. A few others
/// take the rare paths.
Number fixed_input(std::int64_t row, int operand, double factor) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr std::array<Number, 12> awkward{{{0, 0},
                                            {-2, 0},
                                            {-2, -0.0},
                                            {-0.0, 3},
                                            {1, 0},
                                            {1e25, -2e25},
                                            {3e-25, 1e-25},
                                            {88.9, 0.8},
                                            {0.5, 1e6},
                                            {40, -25},
                                            {infinity, 1},
                                            {nan, 1}}};
  if (const auto at = static_cast<std::size_t>(row - first_awkward); at < 2 * awkward.size()) {
    if (at % 2 == static_cast<std::size_t>(operand % 2)) return awkward[at / 2];
  }
  // In some rows the operands tie.
  detail::Random random(static_cast<std::uint64_t>(row * 100 + (row % 8 == 5 ? 0 : operand)));
  const double x = random.signed_unit();
  const double y = random.signed_unit();
  return factor * (row % 3 == 0   ? Number(0.5 + 0.4 * x, y)
                   : row % 3 == 1 ? Number(2 + x, y)
                                  : Number(3 * x, 3 * y));
}

/// Small ones often tie, divide and have small powers. The rest are extremes, or use every bit.
std::uint64_t fixed_bits(std::int64_t row, int operand, DType type) {
  detail::Random random(static_cast<std::uint64_t>(row * 100 + operand));
  const std::uint64_t top = std::uint64_t{1} << (8 * size_of(type) - 1);
  if (type == DType::boolean) return random.bits() & 1;
  if (row % 3 == 0) return random.bits();
  if (row % 10 == 1) return std::array{top, top - 1, ~std::uint64_t{0}}.at(random.below(3));
  return static_cast<std::uint64_t>(random.below(9) - (is_unsigned(type) ? 0 : 3));
}

Array filled(DType type, const Dims& shape, int operand, double factor, bool moderate) {
  Array array(type, shape);
  with_type(type, [&]<class T>(T) {
    const std::span<T> values = array.values<T>();
    for (std::int64_t i = 0; i < array.size(); ++i) {
      const std::int64_t row = i % (moderate ? first_awkward : period);
      if constexpr (std::is_integral_v<T>) {
        values[i] = static_cast<T>(fixed_bits(row, operand, type));
      } else if constexpr (std::is_floating_point_v<T>) {
        values[i] = static_cast<T>(fixed_input(row, operand, factor).real());
      } else {
        values[i] = T(fixed_input(row, operand, factor));
      }
    }
  });
  return array;
}

/// The steps with fixed numbers in place of the caller's, as a proof serves every later call.
Steps with_fixed_numbers(Steps steps, int bessel_order, Numbers& numbers) {
  detail::Random random(steps.size());
  for (Step& step : steps) {
    if (traits_of(step.operation).has_order()) {
      step.real = step.operation == LOCUM_EW_BESSELJ ? bessel_order : bessel_order & 1;
    } else if (step.operation == LOCUM_EW_SCALAR && !is_floating(type_of(step))) {
      step = whole_step(numbers.next_whole(), type_of(step));
    } else if (step.operation == LOCUM_EW_SCALAR) {
      const double factor = numbers.next_factor();
      step.real = static_cast<float>(factor * (0.75 + random.signed_unit() / 4));
      step.imag = is_complex(type_of(step)) ? static_cast<float>(factor * random.signed_unit()) : 0;
    }
  }
  return steps;
}

/// In two dimensions, the operands take turns to be transposed, a row, and a column.
ArrayView awkward_view(const Array& array, int operand) {
  const Dims& shape = array.shape();
  const std::array<Dims, 3> strides{Dims{1, 0}, Dims{1, shape[0]}, Dims{0, 1}};
  return {array.view().data(), {array.dtype(), shape, strides.at(operand % 3)}};
}

/// Inputs for the steps, and what is expected of the results.
struct Problem {
  Problem(const Steps& model, const Dims& shape, int bessel_order, Numbers numbers, bool moderate)
      : steps(with_fixed_numbers(model, bessel_order, numbers)),
        output(arrays.emplace_back(filled(type_of(steps.back()), shape, 0, 1, false))) {
    operands.emplace_back(output);
    for (const Step& step : steps) {
      if (step.operation != LOCUM_EW_ARRAY) continue;
      const Array& array = arrays.emplace_back(
          filled(type_of(step), shape, step.first, numbers.next_factor(), moderate));
      operands.push_back(shape.size() == 1 ? array.view() : awkward_view(array, step.first));
    }
    const std::int64_t rows = shape.size() > 1 ? output.size() : moderate ? first_awkward : period;
    std::vector<Expected> room;
    for (std::int64_t row = 0; row < rows; ++row)
      expected.push_back(expected_element(steps, operands, row, room));
  }

  /// Whether enough results have known digits, and not all the same, for a wrong program to fail.
  bool pins_digits() const {
    const auto first = std::ranges::find_if(expected, &Expected::is_tight);
    const auto differs = [&](const Expected& one) {
      return one.is_tight() && one.value.number != first->value.number;
    };
    return 8 * std::ranges::count_if(expected, &Expected::is_tight) >= std::ssize(expected) &&
           std::ranges::any_of(expected, differs);
  }

  /// Whether most results are known at least to be about zero, or not finite.
  bool pins_values() const {
    const auto pinned = [](const Expected& one) {
      return one.is_tight() || one.radius < 1.0L / 64;
    };
    return 2 * std::ranges::count_if(expected, pinned) >= std::ssize(expected);
  }

  Fault verify() const {
    for (std::int64_t index = 0; index < output.size(); ++index) {
      const Expected& one = expected[static_cast<std::size_t>(index) % expected.size()];
      if (Fault fault = check_element(one, output, index)) return fault;
    }
    return std::nullopt;
  }

  Steps steps;
  std::vector<Array> arrays;
  MutableView output;
  std::vector<ArrayView> operands;  ///< As a task has them.
  std::vector<Expected> expected;   ///< For the first elements. The rest repeat them.
};

/// Searches for numbers on which the results can be checked. Null if there are none.
std::shared_ptr<const Problem> find_problem(const Steps& steps, const Dims& shape, int bessel_order,
                                            bool moderate = false) {
  const auto attempts = static_cast<int>(std::clamp(400'000 / cost_of(steps), 8.0, 64.0));
  // Serves an expression such as a-a, which has no digits on any input.
  std::shared_ptr<const Problem> second_best;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    auto problem =
        std::make_shared<const Problem>(steps, shape, bessel_order, Numbers(attempt), moderate);
    if (moderate && !std::ranges::all_of(problem->expected, &Expected::is_bounded)) continue;
    if (problem->pins_digits()) return problem;
    if (!second_best && problem->pins_values()) second_best = std::move(problem);
  }
  return second_best;
}

Case case_of(const char* name, const std::shared_ptr<const Problem>& problem) {
  const auto inputs = std::span(problem->operands).subspan(1);
  return {name, std::make_shared<EvaluationStage>(problem->steps, inputs, problem->output),
          [problem] { return problem->verify(); }};
}

/// None if rounding alone could explain any result. The program is then not counted as proved.
std::vector<Case> known_answers(const Steps& steps) {
  // Plugins give a work-group fewer elements of a costly expression.
  const std::int64_t length = cost_of(steps) > 400 ? 611 : 2603;
  const auto dense = find_problem(steps, {length}, -3);
  if (!dense) return {};
  std::vector cases{case_of("dense", dense)};
  // Broadcast operands have few values, so these searches can fail where the first did not. The
  // larger fills a work-group.
  auto strided = cost_of(steps) > 400 ? nullptr : find_problem(steps, {19, 23}, 0);
  if (!strided) strided = find_problem(steps, {5, 7}, 0);
  if (strided) cases.push_back(case_of("strided", strided));
  return cases;
}

void register_sample(const Expression& sample) {
  // Never destroyed, as the program lasts for good.
  static auto& kept = *new std::list<Steps>;
  register_program(program_for(kept.emplace_back(compile(sample, sample.dtype()).steps)));
}

/// For `doctor`: arithmetic on each kind of operand, and the functions that drivers get wrong most.
bool register_samples() {
  for (const DType type : {DType::c64, DType::c128}) {
    const std::array<Array, 3> arrays{Array(type, {2}), Array(type, {2}),
                                      Array(as_real(type), {2})};
    const auto& [a, b, c] = arrays;
    const Expression sample = exp(a) * conj(b) + 2 * log(b) / c;
    register_sample(sample);
  }
  const Array bytes(DType::u8, {2});
  const Array counts(DType::i32, {2});
  register_sample(astype(where(bytes > 2, floor_divide(counts, bytes), counts % 3), DType::i16));
  return true;
}

[[maybe_unused]] const bool registered = register_samples();

}  // namespace

std::optional<Example> example_for(const Steps& steps, std::int64_t length) {
  const auto problem = find_problem(steps, {length}, -3, true);
  if (!problem) return std::nullopt;
  return Example{problem->steps, {problem->operands.begin() + 1, problem->operands.end()}, problem};
}

Program program_for(const Steps& steps) {
  return {kernel_of(steps), key_of(steps), [&steps] { return known_answers(steps); }};
}

}  // namespace locum::ew
