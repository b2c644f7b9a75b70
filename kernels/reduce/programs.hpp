// The program that serves a reduction.
#pragma once

#include "locum/kernel.hpp"
#include "reduce/problem.hpp"

namespace locum::reduction {

/// It comes with its known-answer cases, and lives for ever.
const Program& program_for(const Problem& problem);

}  // namespace locum::reduction
