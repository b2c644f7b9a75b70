// Cuts an expression's arrays into tasks, and samples their results.
#include "elementwise/stage.hpp"

#include "elementwise/error_bounds.hpp"
#include "elementwise/program.hpp"
#include "internal/layouts.hpp"
#include "random.hpp"

namespace locum::ew {
namespace {

/// Orders the axes as the first view's memory does, and joins those that every view steps through
/// as one. Dense arrays come out with one axis, whatever their order.
void simplify(std::vector<ArrayView>& views) {
  const Layout output = views.front();
  if (output.rank() == 1) return;
  const auto reach = [&](std::size_t axis) { return std::abs(output.strides()[axis]); };
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < output.rank() && output.size() > 0; ++axis) {
    if (output.shape()[axis] > 1) axes.push_back(axis);
  }
  std::ranges::sort(axes, std::greater(), reach);

  Dims shape;
  Dims kept;  // For each new axis, the innermost of the old ones that it joins.
  for (const std::size_t axis : axes) {
    const std::int64_t length = output.shape()[axis];
    const std::size_t last = shape.size() - 1;
    const auto continues = [&](const ArrayView& view) {
      const std::int64_t outer = view.strides()[static_cast<std::size_t>(kept[last])];
      return outer % length == 0 && outer / length == view.strides()[axis];
    };
    if (!shape.empty() && std::ranges::all_of(views, continues)) {
      shape[last] *= length;
      kept[last] = static_cast<std::int64_t>(axis);
    } else {
      shape.push_back(length);
      kept.push_back(static_cast<std::int64_t>(axis));
    }
  }
  if (shape.empty()) shape.push_back(output.size());
  for (ArrayView& view : views) {
    Dims strides;
    for (const std::int64_t axis : kept) strides.push_back(view.strides()[axis]);
    if (kept.empty()) strides.push_back(1);
    view = {view.data(), {view.dtype(), shape, strides}};
  }
}

Work work_of_an_element(const Steps& steps, std::span<const ArrayView> inputs, DType output) {
  auto bytes = static_cast<double>(size_of(output));
  for (const ArrayView& input : inputs) {
    if (input.size() > 1) bytes += static_cast<double>(size_of(input.dtype()));
  }
  // Moving a byte takes about as long as an operation or two.
  return {cost_of(steps) + 2 * bytes, bytes};
}

}  // namespace

EvaluationStage::EvaluationStage(const Steps& steps, std::span<const ArrayView> inputs,
                                 const MutableView& output)
    : RangeStage(own_program_, output.size(), work_of_an_element(steps, inputs, output.dtype())),
      steps_(steps),
      own_program_(program_for(steps)) {
  views_.reserve(inputs.size() + 1);
  views_.emplace_back(output);
  for (const ArrayView& input : inputs)
    views_.push_back(detail::broadcast_to(input, output.shape()));
  simplify(views_);
}

std::int64_t EvaluationStage::describe(const detail::Run& run, Task& task) {
  const Dims& shape = views_.front().shape();
  const auto [first, most] = run;
  task.operands.reserve(views_.size());
  for (const ArrayView& view : views_) {
    task.operands.push_back(
        {view, &view == &views_.front() ? Access::write : Access::read, nullptr});
  }
  // One index of each outer axis, and then a run of the first axis whose rows fit.
  std::int64_t count = views_.front().size();
  for (std::size_t axis = 0; count > most || (count > 0 && first % count != 0); ++axis) {
    const std::int64_t row = count / shape[axis];
    const std::int64_t index = first / row % shape[axis];
    const bool whole_rows = row <= most && first % row == 0;
    const std::int64_t rows = whole_rows ? std::min(most / row, shape[axis] - index) : 1;
    for (Operand& operand : task.operands) operand.view = operand.view.slice(axis, index, rows);
    count = rows * row;
    if (whole_rows) break;
  }
  const auto bytes = std::as_bytes(std::span(steps_));
  task.params.assign(bytes.begin(), bytes.end());
  return count;
}

Fault EvaluationStage::check_task(const Task&, const Sample& sample) const {
  constexpr double least_tries = 4;
  constexpr double most_tries = 4096;
  constexpr double slowness_of_reference = 60;
  const ArrayView& output = sample.results.front();
  if (output.size() == 0) return std::nullopt;
  const double tries =
      std::min(least_tries + sample.effort / (slowness_of_reference * cost_of(steps_)), most_tries);
  detail::Random random(sample.seed);
  std::vector<Expected> room;
  // An element that cannot be compared earns another try, but only so many times.
  constexpr int spare_tries = 16;
  for (int done = 0, wasted = 0; done < tries + std::min(wasted, spare_tries); ++done) {
    const std::int64_t index = done < 2 ? done * (output.size() - 1) : random.below(output.size());
    const Expected expected = expected_element(steps_, sample.results, index, room);
    if (Fault fault = check_element(expected, output, index)) return fault;
    wasted += expected.is_bounded() || done + 1 >= output.size() ? 0 : 1;
  }
  return std::nullopt;
}

}  // namespace locum::ew
