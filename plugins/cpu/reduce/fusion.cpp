// Points an expression's arrays at the lines of a tile, and evaluates them a block at a time.
#include "reduce/fusion.hpp"

#include <algorithm>

namespace locum::cpu::reduction {
namespace {

/// Room for a block of complex numbers with their parts side by side, before the planes.
constexpr Index pairs_bytes = 2 * ew::plane_bytes;

/// The operands a and b, if the steps are those of (a - b) * (a - b).
std::optional<std::array<int, 2>> differing_operands(std::span<const locum_ew_step> steps) {
  constexpr std::array<std::int32_t, 4> operations{LOCUM_EW_ARRAY, LOCUM_EW_ARRAY, LOCUM_EW_SUB,
                                                   LOCUM_EW_MUL};
  if (!std::ranges::equal(steps, operations, {}, &locum_ew_step::operation) ||
      std::ranges::count(steps, steps[0].dtype, &locum_ew_step::dtype) != 4 ||
      steps[3].first != 2 || steps[3].second != 2) {
    return std::nullopt;
  }
  return std::array<int, 2>{steps[steps[2].first].first, steps[steps[2].second].first};
}

}  // namespace

std::unique_ptr<Fusion> Fusion::of(const plugin::Task& task, Target target) {
  const std::span<const std::byte> bytes = task.param_bytes();
  if (bytes.size() <= sizeof(locum_reduce_params)) return nullptr;
  return std::make_unique<Fusion>(
      task, plugin::steps_in(bytes.subspan(sizeof(locum_reduce_params))), target);
}

Fusion::Fusion(const plugin::Task& task, std::span<const locum_ew_step> steps, Target target)
    : task_(task),
      plan_(steps, target, nullptr),
      dtype_(steps.back().dtype == LOCUM_BOOL ? LOCUM_I8 : steps.back().dtype),
      copiers_(ew::copiers_for(target, plugin::is_double(dtype_))),
      first_(task.params<locum_reduce_params>().first),
      differing_(differing_operands(steps)),
      selections_(static_cast<std::size_t>(task.operand_count())),
      memory_(new CacheLine[(pairs_bytes + ew::Evaluator::bytes_needed(plan_)) / ew::line_bytes]) {
  operands_.reserve(selections_.size());
  for (int i = 0; i < task.operand_count(); ++i) {
    auto& [operand, shape, strides] = selections_[i];
    operand = task.operand(i);
    operand.shape = shape.data();
    operand.strides = strides.data();
    operands_.emplace_back(operand, target);
  }
  evaluator_.emplace(plan_, operands_, memory_[0].bytes.data() + pairs_bytes, block());
}

Index Fusion::select(int channel_axis, Index group, Index channel, Index channels, Index position) {
  const std::array lines{group, channel, channels};
  for (int i = 1; lines != selected_ && i < task_.operand_count(); ++i) {
    const locum_operand& whole = task_.operand(i);
    auto& [operand, shape, strides] = selections_[i];
    const Index across = whole.strides[channel_axis];
    operand.offset = whole.offset + group * whole.strides[1 - channel_axis] + channel * across;
    int rank = 0;
    for (; rank + 2 < whole.rank; ++rank) {
      shape[rank] = whole.shape[rank + 2];
      strides[rank] = whole.strides[rank + 2];
    }
    if (channels > 1 && strides[rank - 1] != channels * across) shape[rank++] = 1;
    if (channels > 1) {
      shape[rank - 1] *= channels;
      strides[rank - 1] = across;
    }
    operand.rank = rank;
  }
  selected_ = lines;
  return (first_ + position) * channels;
}

const std::byte* Fusion::evaluate(Index first, Index count) {
  evaluator_->run(first, count);
  if (!is_complex(dtype_)) return evaluator_->real();
  std::byte* const pairs = memory_[0].bytes.data();
  copiers_.store(evaluator_->real(), evaluator_->imag(), pairs, count, false);
  return pairs;
}

std::array<const std::byte*, 2> Fusion::differing_runs(Index first, Index count) const {
  if (!differing_) return {};
  const auto [a, b] = *differing_;
  return {operands_[a].run_at(first, count), operands_[b].run_at(first, count)};
}

}  // namespace locum::cpu::reduction
