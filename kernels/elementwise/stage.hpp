// The stage that evaluates an expression.
#pragma once

#include "elementwise/code.hpp"
#include "locum/kernel.hpp"

namespace locum::ew {

/// The same elements, seen with `shape`, to which they must broadcast.
ArrayView broadcast_to(const ArrayView& view, const Dims& shape);

/// Runs steps over whole arrays. Each task is a box of the output, in the order of its memory.
class EvaluationStage final : public Stage {
 public:
  /// `steps` outlive the stage. An input overlaps the output only by being the same elements.
  EvaluationStage(const Steps& steps, std::span<const ArrayView> inputs, const MutableView& output);

  const Program& program() const override { return program_; }
  bool done() const override { return started_ && first_ == views_.front().size(); }
  Work remaining() const override;
  void cut(const Work& limit, Task& task) override;
  Fault spot_check(const Task& task, const Sample& sample) const override;
  void advance() override;

 private:
  const Steps& steps_;
  Program program_;
  std::vector<ArrayView> views_;  ///< The output first. All have one shape, of rank 1 or more.
  Work each_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  bool started_ = false;
};

}  // namespace locum::ew
