// The stage that evaluates an expression.
#pragma once

#include "elementwise/code.hpp"
#include "range_stage.hpp"

namespace locum::ew {

/// Runs steps over whole arrays. Each task is a box of the output, in the order of its memory.
class EvaluationStage final : public detail::RangeStage {
 public:
  /// `steps` outlive the stage. An input overlaps the output only by being the same elements.
  EvaluationStage(const Steps& steps, std::span<const ArrayView> inputs, const MutableView& output);

 private:
  std::int64_t describe(const detail::Run& run, Task& task) override;
  Fault check_task(const Task& task, const Sample& sample) const override;

  const Steps& steps_;
  Program own_program_;
  std::vector<ArrayView> views_;  ///< The output first. All have one shape, of rank 1 or more.
};

}  // namespace locum::ew
