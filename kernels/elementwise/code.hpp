// An expression as the list of steps that tasks carry.
#pragma once

#include <vector>

#include "elementwise/node.hpp"

namespace locum::ew {

using Steps = std::vector<Step>;

/// A SCALAR step with an integer or a bool.
Step whole_step(std::uint64_t bits, DType type);

struct Code {
  Steps steps{};
  std::vector<Input> arrays{};  ///< The task's operands, from 1 on.
};

/// Steps that end in a value of `type`. Whatever is written twice is computed once.
/// Throws `Error` past a limit.
Code compile(const Expression& expression, DType type);

/// Names the steps without their numbers, as in "c64[],exp(0),f32,mul(1,2)/f32".
std::string key_of(const Steps& steps);

/// The first release's kernel if it has all of the steps, or else the second.
const char* kernel_of(const Steps& steps);

/// Roughly, one element's floating-point operations.
double cost_of(const Steps& steps);

}  // namespace locum::ew
