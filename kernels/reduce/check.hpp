// Compares what a device gave for one line, or a piece of one, with the reference.
#pragma once

#include "locum/kernel.hpp"
#include "reduce/reference.hpp"

namespace locum::reduction {

/// How far a right device's elements of an expression may be from those of a `Line`.
struct Doubt {
  long double largest = 0;  ///< Infinite if nothing can be said.
  long double sum = 0;
  long double squares = 0;
  long double relative = 0;  ///< The sum of each as a share of its element.
};

/// `found` is an element of the result's dtype.
Fault check_result(const Problem& problem, const Line& x, const Line& y, const void* found,
                   const Doubt& doubt = {});

/// Reads at most one element: a count must be right, and an extreme must be where it is said to be.
/// The line may have no data, and only a length.
Fault quick_check_state(const Problem& problem, const Line& x, const std::uint64_t* words);

Fault check_state(const Problem& problem, const Line& x, const Line& y, const std::uint64_t* words,
                  const Doubt& doubt);

}  // namespace locum::reduction
