// What the stages of one call share, and how a call ends in an error.
#pragma once

#include <string>
#include <vector>

#include "devices/engine.hpp"
#include "dispatch/call_monitor.hpp"
#include "dispatch/report_builder.hpp"
#include "dispatch/runner.hpp"
#include "locum/kernel.hpp"

namespace locum::detail {

class Call {
 public:
  Call(Runtime& owner, const Control& control, std::string_view kernel, DType dtype,
       std::vector<Dims> shapes)
      : runtime(owner),
        engine(Engine::of(owner)),
        monitor(control, engine),
        report(engine.log, kernel, dtype, std::move(shapes)),
        team(engine.settings.threads, engine.settings.cores),
        runner(engine, monitor, team) {}

  /// Ends the call with an `Error` that has the report.
  [[noreturn]] void fail(Outcome outcome, std::string message, const StageOptions& options = {});
  /// The same, with a message that lists what each device said.
  [[noreturn]] void fail_for_want_of_a_device(const Stage& stage, const StageOptions& options);

  /// Calls `function`, and ends the call if that throws a `Failure`.
  template <class Function>
  auto or_fail(const Function& function, const StageOptions& options = {}) {
    try {
      return function();
    } catch (const Failure& failure) {
      const bool cancelled = failure.outcome == Outcome::cancelled;
      fail(failure.outcome, cancelled ? monitor.reason() : failure.message, options);
    } catch (const std::bad_alloc&) {
      fail(Outcome::out_of_memory, "out of host memory", options);
    }
  }

  Runtime& runtime;
  Engine& engine;
  CallMonitor monitor;
  ReportBuilder report;
  ThreadTeam team;
  Runner runner;
  double part_start = 0;  ///< The part of the call that the present stage is.
  double part_size = 1;
  bool output_committed = false;
  std::shared_ptr<const QueuedTask> queued;  ///< Its last task, if that was not waited for.
};

}  // namespace locum::detail
