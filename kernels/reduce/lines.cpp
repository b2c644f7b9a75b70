// Orders and merges the operands' axes, and finds a box's place in them.
#include "reduce/lines.hpp"
#include "platform/compiler.hpp"

namespace locum::reduction {
namespace {

// Inputs are only ever handed out again as constant.
std::byte* address_of(const ArrayView& view) {
  return static_cast<std::byte*>(const_cast<void*>(view.data()));
}

}  // namespace

void Lines::Axes::order_as_in_memory() {
  // A broadcast axis goes outside, where it breaks no run.
  const auto step = [](const Axis& axis) {
    return static_cast<std::uint64_t>(std::abs(axis.strides[x])) - 1;
  };
  for (std::size_t i = 1; i < size; ++i) {
    for (std::size_t k = i; k > 0 && step(at[k - 1]) < step(at[k]); --k)
      std::swap(at[k - 1], at[k]);
  }
}

void Lines::Axes::merge_neighbours() {
  for (std::size_t i = size; i-- > 1;) {
    const auto continues = [&](Which which) {
      std::int64_t reach = 0;
      return !os::multiply_overflows(at[i].strides[which], at[i].length, reach) &&
             at[i - 1].strides[which] == reach;
    };
    if (continues(x) && continues(y) && continues(out)) {
      const Axis next = take(i);
      at[i - 1] = {at[i - 1].length * next.length, next.strides};
    }
  }
}

Lines::Axis Lines::Axes::take(std::size_t index) {
  if (index >= size) return {};
  const Axis taken = at[index];
  for (--size; index < size; ++index) at[index] = at[index + 1];
  return taken;
}

Lines::Lines(const Problem& problem, const ArrayView& first, const ArrayView& second,
             const MutableView& result, std::optional<std::size_t> axis)
    : data_{address_of(first), address_of(second), address_of(result)},
      types_{first.dtype(), second.dtype(), result.dtype()},
      count_(result.size()),
      length_(axis ? first.shape()[*axis] : first.size()) {
  for (std::size_t i = 0, kept = 0; i < first.rank(); ++i) {
    const bool reduced = !axis || i == *axis;
    Axis next{first.shape()[i],
              {first.strides()[i], second.strides()[i], reduced ? 0 : result.strides()[kept++]}};
    if (first.size() == 0) next.strides[x] = next.strides[y] = 0;  // They were never checked.
    Axes& axes = reduced ? along_ : slabs_;
    if (next.length > 1 && count_ > 0) axes.at[axes.size++] = next;
  }
  if (!problem.fixed_tree && !problem.wants_index()) {
    run_forwards(along_);
    along_.order_as_in_memory();
  }
  along_.merge_neighbours();
  if (along_.size == 0) along_.at[0] = {};
  run_forwards(slabs_);
  slabs_.order_as_in_memory();
  slabs_.merge_neighbours();
  inner_ = slabs_.take(slabs_.size - 1);
  const auto rest = std::span(slabs_.at).first(slabs_.size);
  outer_ = slabs_.take(std::ranges::max_element(rest, {}, &Axis::length) - rest.begin());
  if (count_ == 0) inner_.length = 0;
}

void Lines::run_forwards(Axes& axes) {
  for (Axis& axis : std::span(axes.at).first(axes.size)) {
    if (axis.strides[x] >= 0) continue;
    for (const Which which : {x, y, out}) {
      data_[which] += (axis.length - 1) * axis.strides[which] * size_of(types_[which]);
      axis.strides[which] = -axis.strides[which];
    }
  }
}

bool Lines::columnar() const {
  return inner() > 1 && inner_.strides[x] < std::abs(along_.at[0].strides[x]);
}

std::byte* Lines::corner(Which which, const Box& box) const {
  std::int64_t offset = box.outer_at * outer_.strides[which] +
                        box.inner_at * inner_.strides[which] +
                        box.first * along_.at[0].strides[which];
  std::int64_t slab = box.slab;
  for (std::size_t i = slabs_.size; i-- > 0; slab /= slabs_.at[i].length) {
    offset += slab % slabs_.at[i].length * slabs_.at[i].strides[which];
  }
  return data_[which] + offset * size_of(types_[which]);
}

ArrayView Lines::input(Which which, const Box& box) const {
  if (!scattered()) {
    return {corner(which, box),
            Layout(types_[which], {box.outer, box.inner, box.length},
                   {outer_.strides[which], inner_.strides[which], along_.at[0].strides[which]})};
  }
  Dims shape;
  Dims strides;
  for (const Axis& axis : std::span(along_.at).first(along_.size)) {
    shape.push_back(axis.length);
    strides.push_back(axis.strides[which]);
  }
  return {data_[which], Layout(types_[which], shape, strides)};
}

MutableView Lines::output(const Box& box) const {
  return {corner(out, box),
          Layout(types_[out], {box.outer, box.inner}, {outer_.strides[out], inner_.strides[out]})};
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
