// The program that serves a reduction.
#pragma once

#include "locum/kernel.hpp"
#include "reduce/problem.hpp"

namespace locum::reduction {

/// It comes with its known-answer cases, and lives for ever.
const Program& program_for(const Problem& problem);

/// Each reduction that has the same program.
std::vector<Problem> problems_served(const Problem& model);

}  // namespace locum::reduction
