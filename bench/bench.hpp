// What the benchmarks share. They time whole calls on the device that LOCUM_BACKEND names.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <string>

#include "expected.hpp"
#include "locum/locum.hpp"

namespace locum::bench {

/// Strict, so that no figure comes from a fallback. LOCUM_BENCH_VARIANT pins a variant.
Runtime& runtime();

/// Registers a benchmark that `setup` makes on demand, so that one filtered out costs nothing.
/// `call` is timed, after calls to warm up; the figure is the median. `check` throws `Wrong`.
struct Subject {
  std::function<Report()> call;
  std::function<void()> check;
  double work = 0;  ///< Cells, operations or bytes, for a rate.
  bool suits_matrix_units = false;
};
void add(const std::string& name, std::function<Subject()> setup);

void add_elementwise();
void add_gemm();
void add_limits();
void add_matrix_profile();
void add_reduce();

}  // namespace locum::bench
