// Runs what is no kernel's call, and so has no report, under the caller's `Control`.
#pragma once

#include "devices/engine.hpp"
#include "dispatch/call_monitor.hpp"

namespace locum::detail {

/// `function` gets the engine and a monitor, and may throw only the `Failure` of being cancelled.
template <class Function>
void under_control(Runtime& runtime, const Control& control, const Function& function) {
  Engine& engine = Engine::of(runtime);
  CallMonitor monitor(control, engine);
  try {
    function(engine, monitor);
  } catch (const Failure& failure) {
    monitor.rethrow_from_callback();
    throw Error(failure.outcome, monitor.reason());
  }
  monitor.rethrow_from_callback();
}

}  // namespace locum::detail
