#include "resident/review.hpp"

#include <limits>

#include "job_state.hpp"
#include "packing.hpp"
#include "resident/value.hpp"

namespace locum::detail {
namespace {

/// The recipe needs something that was never brought back, such as partial results.
struct Unreviewable {};

}  // namespace

void Review::check(JobState& job, Device& device, const Origin& origin, const MutableView& result,
                   double seconds) {
  std::vector<ArrayView> inputs;
  for (const auto& input : origin.inputs) {
    if (!input->on_host()) return;
    inputs.emplace_back(input->view());
  }
  const Control control;
  Job inner(job.runtime, control, origin.kernel, origin.dtype, origin.shapes);
  Review review(result, seconds);
  JobState::of(inner).review = &review;
  try {
    origin.recipe(inner, inputs, result);
  } catch (const Unreviewable&) {
    return;  // A later task may have changed what an earlier one wrote, so no failure counts.
  }
  if (!review.failure_) return;
  const Program& program = review.failed_program_;
  const auto record = device.record(program, job.watch);
  for (VariantRecord& variant : record->variants) {
    if (variant.listed.name != origin.variant) continue;
    job.runner.blame({device, {}, program, variant}, *record, *review.failure_);
  }
  throw Failure(*review.failure_);
}

bool Review::in_result(const ArrayView& view) const { return lies_within(view, result_); }

void Review::to_host(const ArrayView& view) const {
  if (in_result(view)) throw Unreviewable{};
}

void Review::run(Stage& stage) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  for (const double total = stage.remaining().operations; !stage.done(); stage.advance()) {
    Task task;
    stage.cut({unlimited, unlimited}, task);
    std::vector<ArrayView> results;
    for (const Operand& operand : task.operands) {
      if (operand.access != (in_result(operand.view) ? Access::write : Access::read))
        throw Unreviewable{};
      results.push_back(operand.view);
    }
    try {
      spot_check(stage, task, results, total > 0 ? seconds_ * task.operations / total : 0);
    } catch (const Failure& failure) {
      failure_ = failure;
      failed_program_ = stage.program();
    }
  }
}

}  // namespace locum::detail
