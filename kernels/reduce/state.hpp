// The states of pieces of a line, as the host joins and finishes them.
#pragma once

#include "reduce/problem.hpp"

namespace locum::reduction {

/// locum/tasks/reduce.h gives the meaning for each fold.
struct State {
  std::int64_t whole = 0;
  std::uint64_t bits = 0;  ///< VALUE as the device wrote it. An integer has no other form.
  std::complex<double> value{};
  std::complex<double> rest{};
  double squares = 0;
  std::array<bool, 2> scaled{};  ///< For each part of a sum. The first serves all of the moments.
};

State read_state(const Problem& problem, const std::uint64_t* words);

/// Adds to `left`, which covers `length` elements, the piece that follows it.
void merge(const Problem& problem, State& left, std::int64_t length, const State& right);

Scalar finish(const Problem& problem, const State& state);

}  // namespace locum::reduction
