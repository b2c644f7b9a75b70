// Orders and merges the operands' axes, and finds a box's place in them.
#include "reduce/lines.hpp"
#include "platform/compiler.hpp"

namespace locum::reduction {

Lines::Axis Lines::Axes::take(std::size_t index) {
  if (index >= size) return {};
  const Axis taken = at[index];
  for (--size; index < size; ++index) at[index] = at[index + 1];
  return taken;
}

Lines::Lines(const Problem& problem, std::span<const ArrayView> inputs, const ArrayView& result,
             AxisSet reduced)
    : count_(result.size()) {
  for (const ArrayView& input : inputs) {
    if (inputs.size() > 1 && distinct_elements(input) > distinct_elements(inputs[lead_]))
      lead_ = operands_.size();
    Operand& operand =
        operands_.emplace_back(Operand{static_cast<const std::byte*>(input.data()), input.dtype()});
    // An empty array's strides were never checked.
    if (input.size() > 0) std::ranges::copy(input.strides(), operand.strides.begin());
  }
  Operand& out =
      operands_.emplace_back(Operand{static_cast<const std::byte*>(result.data()), result.dtype()});
  const Dims& shape = inputs.front().shape();
  for (std::size_t i = 0, kept = 0; i < shape.size(); ++i) {
    if (reduced[i]) length_ *= shape[i];
    if (!reduced[i]) out.strides[i] = result.strides()[kept++];
    Axes& axes = reduced[i] ? along_ : slabs_;
    if (shape[i] > 1 && count_ > 0) axes.at[axes.size++] = {shape[i], i};
  }
  if (!problem.fixed_tree && !problem.wants_index()) {
    run_forwards(along_);
    order_as_in_memory(along_);
  }
  merge_neighbours(along_);
  if (along_.size == 0) along_.at[0] = {};
  run_forwards(slabs_);
  order_as_in_memory(slabs_);
  merge_neighbours(slabs_);
  inner_ = slabs_.take(slabs_.size - 1);
  const auto rest = std::span(slabs_.at).first(slabs_.size);
  outer_ = slabs_.take(std::ranges::max_element(rest, {}, &Axis::length) - rest.begin());
  if (count_ == 0) inner_.length = 0;
}

void Lines::run_forwards(const Axes& axes) {
  for (const Axis& axis : std::span(axes.at).first(axes.size)) {
    if (lead_stride(axis) >= 0) continue;
    for (Operand& operand : operands_) {
      std::int64_t& stride = operand.strides[axis.index];
      operand.offset += (axis.length - 1) * stride;
      stride = -stride;
    }
  }
}

void Lines::order_as_in_memory(Axes& axes) const {
  // A broadcast axis of a lone array goes outside, where it breaks no run.
  const auto step = [&](const Axis& axis) {
    return static_cast<std::uint64_t>(std::abs(lead_stride(axis))) - (inputs() == 1 ? 1 : 0);
  };
  for (std::size_t i = 1; i < axes.size; ++i) {
    for (std::size_t k = i; k > 0 && step(axes.at[k - 1]) < step(axes.at[k]); --k)
      std::swap(axes.at[k - 1], axes.at[k]);
  }
}

void Lines::merge_neighbours(Axes& axes) const {
  for (std::size_t i = axes.size; i-- > 1;) {
    const auto continues = [&](const Operand& operand) {
      std::int64_t reach = 0;
      return !os::multiply_overflows(operand.strides[axes.at[i].index], axes.at[i].length, reach) &&
             operand.strides[axes.at[i - 1].index] == reach;
    };
    if (std::ranges::all_of(operands_, continues)) {
      const Axis next = axes.take(i);
      axes.at[i - 1] = {axes.at[i - 1].length * next.length, next.index};
    }
  }
}

bool Lines::columnar() const {
  return inner() > 1 && lead_stride(inner_) > 0 &&
         lead_stride(inner_) < std::abs(lead_stride(along_.at[0]));
}

const std::byte* Lines::corner(const Operand& operand, const Box& box, std::int64_t first) const {
  std::int64_t offset = operand.offset + box.outer_at * operand.strides[outer_.index] +
                        box.inner_at * operand.strides[inner_.index];
  const auto add = [&](const Axes& axes, std::int64_t index) {
    for (std::size_t i = axes.size; index > 0 && i-- > 0; index /= axes.at[i].length)
      offset += index % axes.at[i].length * operand.strides[axes.at[i].index];
  };
  add(slabs_, box.slab);
  add(along_, first);
  return operand.data + offset * size_of(operand.dtype);
}

std::int64_t Lines::narrow(const Box& box, std::span<std::int64_t> lengths) const {
  std::int64_t first = box.first;
  std::int64_t row = length_;
  bool in_one_row = true;
  for (std::size_t i = 0; i < along_.size; ++i) {
    row /= along_.at[i].length;
    if (in_one_row) first %= row;
    lengths[i] = in_one_row ? (first + box.length - 1) / row + 1 : along_.at[i].length;
    in_one_row = in_one_row && lengths[i] == 1;
  }
  return first;
}

std::int64_t Lines::first_within(const Box& box) const {
  std::array<std::int64_t, max_rank> lengths{};
  return scattered() ? narrow(box, lengths) : 0;
}

ArrayView Lines::input(std::size_t which, const Box& box) const {
  const Operand& operand = operands_[which];
  std::array<std::int64_t, max_rank> lengths{box.length};
  const std::int64_t skipped = scattered() ? narrow(box, lengths) : 0;
  Dims shape{box.outer, box.inner};
  Dims strides{operand.strides[outer_.index], operand.strides[inner_.index]};
  for (std::size_t i = 0; i < std::max<std::size_t>(along_.size, 1); ++i) {
    shape.push_back(lengths[i]);
    strides.push_back(operand.strides[along_.at[i].index]);
  }
  return {corner(operand, box, box.first - skipped), Layout(operand.dtype, shape, strides)};
}

ArrayView Lines::whole_line(std::size_t which) const {
  const Operand& operand = operands_[which];
  Dims shape;
  Dims strides;
  for (const Axis& axis : std::span(along_.at).first(along_.size)) {
    shape.push_back(axis.length);
    strides.push_back(operand.strides[axis.index]);
  }
  return {corner(operand, {}, 0), Layout(operand.dtype, shape, strides)};
}

MutableView Lines::output(const Box& box) const {
  const Operand& out = operands_.back();
  return {const_cast<std::byte*>(corner(out, box, 0)),
          Layout(out.dtype, {box.outer, box.inner},
                 {out.strides[outer_.index], out.strides[inner_.index]})};
}

std::int64_t distinct_elements(const Layout& layout) {
  std::int64_t count = layout.size();
  for (std::size_t axis = 0; axis < layout.rank() && count > 0; ++axis) {
    if (layout.strides()[axis] == 0) count /= layout.shape()[axis];
  }
  return count;
}

// Each turn copies the largest box that starts at `first`.
void copy_range(const ArrayView& from, std::int64_t first, std::int64_t count, std::byte* to) {
  while (count > 0) {
    ArrayView box = from;
    for (std::size_t axis = 0; axis < from.rank(); ++axis) {
      const std::int64_t length = from.shape()[axis];
      const std::int64_t step = box.size() / length;
      const std::int64_t at = first / step % length;
      const std::int64_t whole = first % step == 0 ? std::min(count / step, length - at) : 0;
      box = box.slice(axis, at, std::max<std::int64_t>(whole, 1));
      if (whole > 0) break;
    }
    copy(box, {to, Layout(box.dtype(), box.shape())});
    first += box.size();
    count -= box.size();
    to += box.size() * size_of(box.dtype());
  }
}

}  // namespace locum::reduction
