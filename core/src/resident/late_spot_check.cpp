// Follows a result's recipe again, checking each task in place of running it.
#include "resident/late_spot_check.hpp"

#include <limits>

#include "arrays/packing.hpp"
#include "resident/job_state.hpp"
#include "resident/value.hpp"

namespace locum::detail {
namespace {

/// The recipe needs something that was never brought back, such as partial results.
struct Uncheckable {};

}  // namespace

void LateSpotCheck::check(JobState& job, Device& device, const Origin& origin,
                          const MutableView& result, double seconds) {
  if (!std::ranges::all_of(origin.inputs, &Value::on_host)) return;
  const Control control;
  Job inner(job.runtime, control, origin.kernel, origin.dtype, origin.shapes);
  LateSpotCheck late_check(result, seconds);
  JobState::of(inner).late_check = &late_check;
  try {
    origin.recipe(inner, origin.input_views(), result);
  } catch (const Uncheckable&) {
    return;  // A later task may have changed what an earlier one wrote, so no failure counts.
  }
  if (!late_check.failure_) return;
  const Program& program = late_check.failed_program_;
  const auto record = device.record(program, job.monitor);
  for (VariantRecord& variant : record->variants) {
    if (variant.listed.name != origin.variant) continue;
    job.runner.blame({device, {}, program, variant}, *record, *late_check.failure_);
  }
  throw Failure(*late_check.failure_);
}

bool LateSpotCheck::in_result(const ArrayView& view) const { return lies_within(view, result_); }

void LateSpotCheck::to_host(const ArrayView& view) const {
  if (in_result(view)) throw Uncheckable{};
}

void LateSpotCheck::run(Stage& stage) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  for (const double total = stage.remaining().operations; !stage.done(); stage.advance()) {
    Task task;
    stage.cut({unlimited, unlimited}, task);
    std::vector<ArrayView> results;
    for (const Operand& operand : task.operands) {
      if (operand.access != (in_result(operand.view) ? Access::write : Access::read))
        throw Uncheckable{};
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
