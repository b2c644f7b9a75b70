#include "dispatch.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "resident/produce.hpp"
#include "resident/review.hpp"

namespace locum {
namespace {

[[noreturn]] void fail_for_want_of_a_device(detail::JobState& job, const Program& program,
                                            const StageOptions& options) {
  std::string message = detail::concat("no device could run ", program.kernel, ' ', program.key);
  Outcome outcome = Outcome::unsupported;
  if (job.trail.attempts().empty()) message += ": no plugin was found";
  for (const Attempt& attempt : job.trail.attempts()) {
    message += "\n  " + detail::describe(attempt);
    if (attempt.outcome != Outcome::ok) outcome = attempt.outcome;
  }
  job.fail(outcome, message, options);
}

}  // namespace

void detail::JobState::fail(Outcome outcome, std::string message, const StageOptions& options) {
  watch.rethrow_from_callback();
  if (output_committed) {
    message += "\npart of the output has been written";
  } else if (options.writes_callers_memory) {
    message += "\nthe output is untouched";
  }
  throw Error(outcome, message, trail.take(), output_committed);
}

Stage::~Stage() = default;

Job::Job(Runtime& runtime, const Control& control, std::string_view kernel, DType dtype,
         std::vector<Dims> shapes)
    : state_(
          std::make_unique<detail::JobState>(runtime, control, kernel, dtype, std::move(shapes))) {}

Job::~Job() = default;

void Job::reject(const std::string& message) { state_->fail(Outcome::bad_argument, message); }

void Job::run(Stage& stage, const StageOptions& options) {
  if (state_->review != nullptr) return state_->review->run(stage);
  const auto dispatch = [&] { return detail::Dispatch(*state_, stage, options).run(); };
  if (!state_->or_fail(dispatch, options))
    fail_for_want_of_a_device(*state_, stage.program(), options);
}

ArrayView Job::use(const Input& input) {
  if (input.resident() != nullptr)
    return state_->or_fail([&] { return state_->placement.add(*input.resident()); });
  const ArrayView view = input.view();
  if (view.data() == nullptr && view.size() > 0) reject("an operand is a null pointer");
  return view;
}

void Job::to_host(const ArrayView& view) {
  if (state_->review != nullptr) return state_->review->to_host(view);
  state_->or_fail([&] { state_->placement.to_host(view); });
}

detail::Crew& Job::crew() { return state_->crew; }

Resident Job::produce(std::span<const Input> inputs, DType dtype, const Dims& shape,
                      Recipe recipe) {
  return detail::produce(*this, *state_, inputs, Layout(dtype, shape), std::move(recipe));
}

Report Job::finish() {
  state_->watch.begin_part(1, 0);
  state_->watch.progress(1);
  state_->watch.rethrow_from_callback();
  return state_->trail.take();
}

}  // namespace locum
