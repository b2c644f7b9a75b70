// An expression as a program for the runtime.
#pragma once

#include "elementwise/code.hpp"
#include "locum/kernel.hpp"

namespace locum::ew {

/// The program that runs `steps`, with the known answers that prove it. `steps` outlive it.
Program program_for(const Steps& steps);

/// Numbers for an expression, on which every result is known to within rounding.
struct Example {
  Steps steps;
  std::vector<ArrayView> inputs;  ///< Dense.
  std::shared_ptr<const void> memory;
};

std::optional<Example> example_for(const Steps& steps, std::int64_t length);

}  // namespace locum::ew
