#pragma once

#include <string>
#include <vector>

#include "call_watch.hpp"
#include "engine.hpp"
#include "locum/kernel.hpp"
#include "resident/placement.hpp"
#include "runner.hpp"
#include "trail.hpp"

namespace locum::detail {

class Review;

/// What the stages of one job share.
class JobState {
 public:
  JobState(Runtime& owner, const Control& control, std::string_view kernel, DType dtype,
           std::vector<Dims> shapes)
      : runtime(owner),
        engine(Engine::of(owner)),
        watch(control, engine),
        trail(engine.log, kernel, dtype, std::move(shapes)),
        crew(engine.settings.threads),
        runner(engine, watch, crew),
        placement(*this) {}

  static JobState& of(Job& job) { return *job.state_; }

  /// Ends the call with an `Error` that has the report.
  [[noreturn]] void fail(Outcome outcome, std::string message, const StageOptions& options = {});

  /// Calls `function`, and ends the call if that throws a `Failure`.
  template <class Function>
  auto or_fail(const Function& function, const StageOptions& options = {}) {
    try {
      return function();
    } catch (const Failure& failure) {
      const bool cancelled = failure.outcome == Outcome::cancelled;
      fail(failure.outcome, cancelled ? watch.reason() : failure.message, options);
    } catch (const std::bad_alloc&) {
      fail(Outcome::out_of_memory, "out of host memory", options);
    }
  }

  Runtime& runtime;
  Engine& engine;
  CallWatch watch;
  Trail trail;
  Crew crew;
  Runner runner;
  Placement placement;
  Review* review = nullptr;  ///< If set, stages are only checked, and not run.
  bool output_committed = false;
};

}  // namespace locum::detail
