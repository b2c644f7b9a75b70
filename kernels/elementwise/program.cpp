// Proves an expression on fixed inputs, against the reference.
#include "elementwise/program.hpp"

#include <cmath>
#include <limits>

#include "elementwise/judge.hpp"
#include "elementwise/stage.hpp"
#include "random.hpp"

namespace locum::ew {
namespace {

using Number = std::complex<double>;

// The inputs repeat after a prime number of elements. So the reference runs on few, and yet no
// slip of a lane, item or group goes unseen.
constexpr std::int64_t period = 61;

/// Most are moderate. Each real function is defined on some, and a few take the rare paths.
Number fixed_input(std::int64_t row, int operand) {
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
  constexpr std::int64_t first_awkward = 36;
  if (const auto at = static_cast<std::size_t>(row - first_awkward); at < 2 * awkward.size()) {
    if (at % 2 == static_cast<std::size_t>(operand % 2)) return awkward[at / 2];
  }
  detail::Random random(static_cast<std::uint64_t>(row * 100 + operand));
  const double x = random.signed_unit();
  const double y = random.signed_unit();
  return row % 3 == 0   ? Number(0.5 + 0.4 * x, y)
         : row % 3 == 1 ? Number(2 + x, y)
                        : Number(3 * x, 3 * y);
}

Array filled(DType type, const Dims& shape, int operand) {
  Array array(type, shape);
  const auto fill = [&]<class T>(T) {
    const std::span<T> values = array.values<T>();
    for (std::int64_t i = 0; i < array.size(); ++i) {
      const Number number = fixed_input(i % period, operand);
      if constexpr (std::is_floating_point_v<T>) {
        values[i] = static_cast<T>(number.real());
      } else {
        values[i] = T(number);
      }
    }
  };
  if (type == DType::f32) fill(float{});
  if (type == DType::f64) fill(double{});
  if (type == DType::c64) fill(std::complex<float>{});
  if (type == DType::c128) fill(Number{});
  return array;
}

/// The steps with fixed numbers in place of the caller's, as a proof serves every later call.
Steps with_fixed_numbers(Steps steps, int bessel_order) {
  detail::Random random(steps.size());
  for (Step& step : steps) {
    if (has_order(step.operation)) {
      step.real = step.operation == LOCUM_EW_BESSELJ ? bessel_order : bessel_order & 1;
    } else if (step.operation == LOCUM_EW_SCALAR) {
      step.real = static_cast<float>(0.75 + random.signed_unit() / 4);
      step.imag = is_complex(type_of(step)) ? static_cast<float>(random.signed_unit()) : 0;
    }
  }
  return steps;
}

struct Problem {
  Steps steps{};
  std::vector<Array> arrays{};
  std::vector<ArrayView> operands{};  ///< As a task has them.

  Fault verify(std::int64_t distinct) const {
    const ArrayView& output = operands.front();
    for (std::int64_t row = 0; row < distinct; ++row) {
      const Ball expected = expectation(steps, operands, row);
      for (std::int64_t index = row; index < output.size(); index += distinct) {
        if (Fault fault = judge(expected, output, index)) return fault;
      }
    }
    return std::nullopt;
  }
};

/// In two dimensions, the operands take turns to be transposed, a row, and a column.
ArrayView awkward_view(const Array& array, int operand) {
  const Dims& shape = array.shape();
  const std::array<Dims, 3> strides{Dims{1, 0}, Dims{1, shape[0]}, Dims{0, 1}};
  return {array.view().data(), {array.dtype(), shape, strides.at(operand % 3)}};
}

Case known_answer(const char* name, const Steps& steps, const Dims& shape, int bessel_order) {
  const auto problem = std::make_shared<Problem>();
  problem->steps = with_fixed_numbers(steps, bessel_order);
  const MutableView output = problem->arrays.emplace_back(filled(type_of(steps.back()), shape, 0));
  problem->operands.emplace_back(output);
  for (const Step& step : steps) {
    if (step.operation != LOCUM_EW_ARRAY) continue;
    const Array& array = problem->arrays.emplace_back(filled(type_of(step), shape, step.first));
    problem->operands.push_back(shape.size() == 1 ? array.view() : awkward_view(array, step.first));
  }
  const std::int64_t distinct = shape.size() == 1 ? period : output.size();
  const auto inputs = std::span(problem->operands).subspan(1);
  return {name, std::make_shared<EvaluationStage>(problem->steps, inputs, output),
          [problem, distinct] { return problem->verify(distinct); }};
}

/// For `doctor`: arithmetic on each kind of operand, and the functions that drivers get wrong most.
bool register_samples() {
  for (const DType type : {DType::c64, DType::c128}) {
    const std::array<Array, 3> arrays{Array(type, {2}), Array(type, {2}),
                                      Array(as_real(type), {2})};
    const auto& [a, b, c] = arrays;
    const Expression sample = exp(a) * conj(b) + 2 * log(b) / c;
    // Never destroyed, as the program lasts for good.
    static auto& kept = *new std::array<Steps, 2>;
    register_program(program_for(kept.at(is_double(type)) = compile(sample, type).steps));
  }
  return true;
}

[[maybe_unused]] const bool registered = register_samples();

}  // namespace

Program program_for(const Steps& steps) {
  return {LOCUM_EW_KERNEL, key_of(steps), [&steps] {
            // Plugins give a work-group fewer elements of a costly expression.
            const std::int64_t length = cost_of(steps) > 400 ? 611 : 2603;
            return std::vector{known_answer("dense", steps, {length}, -3),
                               known_answer("strided", steps, {5, 7}, 0)};
          }};
}

}  // namespace locum::ew
