// Kernels of the kinds that people write, each with random arguments and a plain C++ answer.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "locum/launch.hpp"

namespace locum::test {

using Operand = std::variant<Array, Local, std::int32_t, float>;

/// The arguments of one launch. Some kernels add to their output, so only the first is right.
struct Problem {
  LaunchOptions options{};
  std::vector<Operand> operands{};
  std::size_t output = 0;  ///< The one operand that the kernel writes.
  double tolerance = 0;    ///< As a share of the largest element of the answer.
  /// Works the output out from the other operands.
  std::function<std::vector<double>(const Problem&)> answer{};

  const Array& array(std::size_t index) const { return std::get<Array>(operands[index]); }
  /// Views of the operands, for a `Kernel` made from the source.
  std::vector<Argument> arguments();
  /// What is wrong with the output, or "" if nothing is.
  std::string mismatch() const;
};

enum class Scale { small, large };

struct Example {
  std::string name;  ///< The kernel's, too.
  bool has_barriers;
  std::string source;  ///< Preprocessed.
  locum_compiled_kernel compiled;
  std::function<Problem(Scale, unsigned seed)> make;
  /// Goes through the function that locum_add_kernels generated.
  std::function<Launch(Runtime&, Problem&, const Control&)> launch;
};

const std::vector<Example>& examples();
/// Throws if there is none of that name.
const Example& example(std::string_view name);

/// Groups of `group` work-items sum `count` elements, where `example("tree_sum")` has two counts.
Problem tree_sum_problem(std::int32_t count, std::int32_t group, unsigned seed);

}  // namespace locum::test
