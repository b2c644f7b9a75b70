// The errors that end a call.
#include "dispatch/call.hpp"

#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum::detail {

void Call::fail(Outcome outcome, std::string message, const StageOptions& options) {
  monitor.rethrow_from_callback();
  if (output_committed) {
    message += "\npart of the output has been written";
  } else if (options.writes_callers_memory) {
    message += "\nthe output is untouched";
  }
  // A copy of the report, because a kernel may catch the error and go on with its job.
  throw Error(outcome, message, ReportBuilder(report).take(), output_committed);
}

void Call::fail_for_want_of_a_device(const Stage& stage, const StageOptions& options) {
  const Program& program = stage.program();
  const bool users = dynamic_cast<const UsersStage*>(&stage) != nullptr;
  std::string message = users ? concat("no device could run the kernel ", report.so_far().kernel)
                              : concat("no device could run ", program.kernel, ' ', program.key);
  Outcome outcome = Outcome::unsupported;
  if (report.so_far().attempts.empty()) message += ": no plugin was found";
  for (const Attempt& attempt : report.so_far().attempts) {
    message += "\n  " + describe(attempt);
    // That the CPU cannot stand in says less than why a device could not run the kernel.
    const bool says_little = users && attempt.outcome == Outcome::unsupported;
    if (attempt.outcome != Outcome::ok && !says_little) outcome = attempt.outcome;
  }
  fail(outcome, message, options);
}

}  // namespace locum::detail
