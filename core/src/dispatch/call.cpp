// The errors that end a call.
#include "dispatch/call.hpp"

#include "internal/program_parts.hpp"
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
  const auto* const users_stage = dynamic_cast<const UsersStage*>(&stage);
  const bool users = users_stage != nullptr;
  std::string message =
      users ? concat("no device could run the kernel ", report.so_far().kernel)
            : concat("no device could run ", program.kernel, ' ', shown_key(program));
  Outcome outcome = Outcome::unsupported;
  if (report.so_far().attempts.empty()) message += ": no plugin was found";
  for (const Attempt& attempt : report.so_far().attempts) {
    message += "\n  " + describe(attempt);
    // That the CPU cannot stand in says less than why a device could not run the kernel.
    const bool says_little = users && attempt.outcome == Outcome::unsupported;
    if (attempt.outcome != Outcome::ok && !says_little) outcome = attempt.outcome;
  }
  // Where the CPU was asked, its attempt has said this already.
  const auto fault = users ? engine.barred_kernels.find(users_stage->code_key()) : std::nullopt;
  if (fault && message.find(advice_on(*fault)) == std::string::npos)
    message += '\n' + advice_on(*fault);
  fail(outcome, message, options);
}

}  // namespace locum::detail
