#include "dispatch.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum {
namespace {

[[noreturn]] void fail(detail::JobState& job, Outcome outcome, std::string message,
                       const StageOptions& options = {}) {
  job.watch.rethrow_from_callback();
  if (job.output_committed) {
    message += "\npart of the output has been written";
  } else if (options.writes_callers_memory) {
    message += "\nthe output is untouched";
  }
  throw Error(outcome, message, job.trail.take(), job.output_committed);
}

[[noreturn]] void fail_for_want_of_a_device(detail::JobState& job, const Program& program,
                                            const StageOptions& options) {
  std::string message = detail::concat("no device could run ", program.kernel, ' ', program.key);
  Outcome outcome = Outcome::unsupported;
  if (job.trail.attempts().empty()) message += ": no plugin was found";
  for (const Attempt& attempt : job.trail.attempts()) {
    message += "\n  " + detail::describe(attempt);
    if (attempt.outcome != Outcome::ok) outcome = attempt.outcome;
  }
  fail(job, outcome, message, options);
}

}  // namespace

Stage::~Stage() = default;

Job::Job(Runtime& runtime, const Control& control, std::string_view kernel, DType dtype,
         std::vector<Dims> shapes)
    : state_(
          std::make_unique<detail::JobState>(runtime, control, kernel, dtype, std::move(shapes))) {}

Job::~Job() = default;

void Job::reject(const std::string& message) { fail(*state_, Outcome::bad_argument, message); }

void Job::run(Stage& stage, const StageOptions& options) {
  try {
    if (detail::Dispatch(*state_, stage, options).run()) return;
  } catch (const detail::Failure& failure) {
    const bool cancelled = failure.outcome == Outcome::cancelled;
    fail(*state_, failure.outcome, cancelled ? state_->watch.reason() : failure.message, options);
  }
  fail_for_want_of_a_device(*state_, stage.program(), options);
}

Report Job::finish() {
  state_->watch.begin_part(1, 0);
  state_->watch.progress(1);
  state_->watch.rethrow_from_callback();
  return state_->trail.take();
}

}  // namespace locum
