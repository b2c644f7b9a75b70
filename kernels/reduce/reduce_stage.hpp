// The stage that runs a reduction.
#pragma once

#include <vector>

#include "locum/kernel.hpp"
#include "reduce/lines.hpp"
#include "reduce/state.hpp"

namespace locum::reduction {

/// Reduces every line. Where lines are many, a task takes them whole and writes their results.
/// Where they are few, or too long for a task, it returns the states of their pieces: those are
/// short enough to check, and the host joins them in one fixed order.
class ReduceStage final : public Stage {
 public:
  /// The arguments are those of `Lines`.
  ReduceStage(const Problem& problem, const ArrayView& x, const ArrayView& y,
              const MutableView& result, std::optional<std::size_t> axis);

  const Program& program() const override { return program_; }
  bool done() const override { return started_ && lines_done_ == lines_.count(); }
  Work remaining() const override;
  void cut(const Work& limit, Task& task) override;
  Fault spot_check(const Task& task, const Sample& sample) const override;
  void advance() override;

  /// Whether some results were finished on the host, and wait for `write_held_results`.
  bool holds_results() const { return !held_.empty(); }
  void write_held_results() const;

 private:
  void choose_lines(std::int64_t room);
  void choose_pieces(std::int64_t room, bool checked);
  Operand input(Lines::Which which, bool in_place);
  std::int64_t pieces() const { return std::max<std::int64_t>(1, (box_.length - 1) / span_ + 1); }
  Fault check_item(const Sample& sample, std::int64_t item, bool in_full) const;
  void join_pieces();
  void hold_results();

  Problem problem_;
  const Program& program_;
  Lines lines_;
  Work each_;  ///< Of one element.
  bool started_ = false;
  std::int64_t lines_done_ = 0;

  Box box_;                ///< Of the task last cut. Its corner is where the work goes on.
  std::int64_t span_ = 0;  ///< Of that task's pieces; 0 if it writes results.
  std::vector<std::uint64_t> words_;
  std::array<std::vector<std::byte>, 2> dense_;  ///< That task's part of a scattered line.

  /// Finished subtrees of the box's lines: for each one bit of `box_.first`, a state for each line.
  std::vector<State> subtrees_;
  std::vector<std::pair<void*, Scalar>> held_;
};

}  // namespace locum::reduction
