// Compares what a device gave for one line, or a piece of one, with the reference.
#pragma once

#include "locum/kernel.hpp"
#include "reduce/reference.hpp"

namespace locum::reduction {

/// `found` is an element of the result's dtype.
Fault check_result(const Problem& problem, const Line& x, const Line& y, const void* found);

/// Reads at most one element: a count must be right, and an extreme must be where it is said to be.
Fault quick_check_state(const Problem& problem, const Line& x, const std::uint64_t* words);

Fault check_state(const Problem& problem, const Line& x, const Line& y, const std::uint64_t* words);

}  // namespace locum::reduction
