// The calls on which shapes are timed.
#pragma once

#include <functional>
#include <span>

#include "locum/kernel.hpp"

namespace locum::tuning {

/// A workload, once it has run.
struct Run {
  std::vector<Report> reports;
  /// Numbers that every shape must agree on, within the workload's tolerance.
  std::function<std::vector<double>(const Control&)> answer;
};

/// A workload whose operands are ready.
using Loaded = std::function<Run(const Control&)>;

struct Workload {
  Program program;  ///< Only its names.
  DType type;
  /// Its size doubles from the least, which must use the tuned code, to at most the most.
  std::int64_t least_size;
  std::int64_t most_size;
  double growth;  ///< Of its time, with each doubling.
  /// It keeps this many arrays on the device whose side is its size.
  std::int64_t squares;
  double tolerance;
  double weight;  ///< For its share of the budget.
  Loaded (*load)(Runtime& runtime, DType type, std::int64_t size, const Control& control);
};

std::span<const Workload> workloads();

}  // namespace locum::tuning
