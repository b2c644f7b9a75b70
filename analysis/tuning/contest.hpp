// The search for one program's fastest shape on one device.
#pragma once

#include <chrono>

#include "internal/shapes.hpp"
#include "locum/tune.hpp"
#include "workloads.hpp"

namespace locum::tuning {

using Clock = std::chrono::steady_clock;

struct ContestRules {
  const detail::Tunable& tunable;
  const Workload& workload;
  bool from_scratch;
  std::string suggestion;      ///< A shape to try early, if it is listed.
  Clock::time_point turn_end;  ///< A round begins only if most of it should fit before this,
  Clock::time_point end;       ///< and is cut short by this,
  std::stop_token stop;        ///< or this.

  Control control() const { return {end, stop}; }
};

/// `seats` are at least two runtimes for trials: one for the leading shape, and the others for its
/// challengers. Each new leader is kept in `runtime`'s cache, and noted in `result`, at once.
/// Throws `Error` if it is cut short, or the leader fails.
void hold_contest(Runtime& runtime, std::span<Runtime> seats, const ContestRules& rules,
                  Tuning::Result& result);

}  // namespace locum::tuning
