// The table of examples, and the check of their outputs.
#include "examples.hpp"

#include <cmath>
#include <stdexcept>

#include "black_scholes.cl.hpp"
#include "blur.cl.hpp"
#include "complex.cl.hpp"
#include "histogram.cl.hpp"
#include "mandelbrot.cl.hpp"
#include "nbody.cl.hpp"
#include "nearest_centre.cl.hpp"
#include "problems.hpp"
#include "random_walk.cl.hpp"
#include "saxpy.cl.hpp"
#include "scan.cl.hpp"
#include "sparse_product.cl.hpp"
#include "stencil.cl.hpp"
#include "tile_ranks.cl.hpp"
#include "tiled_gemm.cl.hpp"
#include "transpose.cl.hpp"
#include "tree_sum.cl.hpp"

namespace locum::test {
namespace {

/// Becomes whichever type a generated function has for the operand.
struct TypedOperand {
  Operand& operand;

  template <class T>
  operator detail::Reads<T>() const {
    return std::get<Array>(operand);
  }
  template <class T>
  operator detail::Writes<T>() const {
    return std::get<Array>(operand);
  }
  operator Local() const { return std::get<Local>(operand); }
  operator detail::Number() const {
    if (const float* number = std::get_if<float>(&operand)) return *number;
    return std::get<std::int32_t>(operand);
  }
};

template <class... Parameters>
auto launcher(Launch (*function)(Runtime&, const LaunchOptions&, const Parameters&...)) {
  return [function](Runtime& runtime, Problem& problem, const Control& control) {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      return function(runtime, problem.options, TypedOperand{problem.operands.at(index)}...,
                      control);
    }
    (std::make_index_sequence<sizeof...(Parameters) - 1>());
  };
}

}  // namespace

std::vector<Argument> Problem::arguments() {
  std::vector<Argument> all;
  for (Operand& operand : operands)
    std::visit([&](auto& value) { all.emplace_back(value); }, operand);
  return all;
}

std::string Problem::mismatch() const {
  const std::vector<double> expected = answer(*this);
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  return with_type(array(output).dtype(), [&]<class T>(T) -> std::string {
    const std::span<const T> values = array(output).values<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = std::real(values[i]);
      if (std::abs(value - expected.at(i)) <= tolerance * largest) continue;
      return "element " + std::to_string(i) + " is " + std::to_string(value) + ", and should be " +
             std::to_string(expected[i]);
    }
    return "";
  });
}

const std::vector<Example>& examples() {
#define EXAMPLE(name, has_barriers)                                                      \
  Example {                                                                              \
#name, has_barriers, locum_compiled::source_of_##name(), locum_compiled::run_##name, \
        problems::name, launcher(locum_kernels::name)                                    \
  }
  static const std::vector<Example> all{EXAMPLE(complex_mix, false),
                                        EXAMPLE(tree_sum, true),
                                        EXAMPLE(tile_ranks, true),
                                        EXAMPLE(black_scholes, false),
                                        EXAMPLE(blur, false),
                                        EXAMPLE(histogram, false),
                                        EXAMPLE(local_histogram, true),
                                        EXAMPLE(mandelbrot, false),
                                        EXAMPLE(nbody, false),
                                        EXAMPLE(nearest_centre, false),
                                        EXAMPLE(random_walk, false),
                                        EXAMPLE(saxpy, false),
                                        EXAMPLE(scan, true),
                                        EXAMPLE(sparse_product, false),
                                        EXAMPLE(stencil, false),
                                        EXAMPLE(tiled_gemm, true),
                                        EXAMPLE(transpose, true)};
#undef EXAMPLE
  return all;
}

const Example& example(std::string_view name) {
  const auto found = std::ranges::find(examples(), name, &Example::name);
  if (found == examples().end()) throw std::out_of_range("no example " + std::string(name));
  return *found;
}

}  // namespace locum::test
