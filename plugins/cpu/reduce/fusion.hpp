// An expression in place of a reduction's operand. One thread uses it at a time.
#pragma once

#include <memory>

#include "elementwise/evaluator.hpp"
#include "reduce/folds.hpp"

namespace locum::cpu::reduction {

class Fusion {
 public:
  /// Null if the task has no expression.
  static std::unique_ptr<Fusion> of(const plugin::Task& task, Target target);
  Fusion(const plugin::Task& task, std::span<const locum_ew_step> steps, Target target);

  /// As the reduction sees it.
  std::int32_t dtype() const { return dtype_; }
  /// The most elements for one `evaluate`.
  Index block() const { return ew::plane_bytes / plan_.widest; }

  /// Numbers the elements of some neighbouring lines, position by position. Returns the number of
  /// the first line's element at `position`.
  Index select(int channel_axis, Index group, Index channel, Index channels, Index position);
  /// The elements are dense, and last until the next call.
  const std::byte* evaluate(Index first, Index count);
  /// If the expression is the square of two arrays' difference, where each has these elements side
  /// by side. Otherwise at least one is null.
  std::array<const std::byte*, 2> differing_runs(Index first, Index count) const;

 private:
  static constexpr std::size_t most_axes = 8;

  struct Selection {
    locum_operand operand{};
    std::array<Index, most_axes> shape{};
    std::array<Index, most_axes> strides{};
  };
  struct alignas(ew::line_bytes) CacheLine {
    std::array<std::byte, ew::line_bytes> bytes;
  };

  const plugin::Task& task_;
  ew::Plan plan_;
  std::int32_t dtype_;
  ew::Copiers copiers_;
  Index first_;
  std::optional<std::array<int, 2>> differing_;  ///< The operands for `differing_runs`.
  std::array<Index, 3> selected_{-1, 0, 0};
  std::vector<Selection> selections_;
  std::vector<ew::Elements> operands_;
  std::unique_ptr<CacheLine[]> memory_;
  std::optional<ew::Evaluator> evaluator_;
};

}  // namespace locum::cpu::reduction
