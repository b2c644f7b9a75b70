// Turns subscripts into a view.
#include "elementwise/subscripts.hpp"

#include "internal/layouts.hpp"
#include "locum/text.hpp"

namespace locum::ew {
namespace {

using Kind = Subscript::Kind;

struct Indices {
  std::int64_t first;
  std::int64_t count;
  std::int64_t step;
};

Indices indices_of(const Subscript& subscript, std::int64_t length) {
  const auto from_start = [&](std::int64_t index) { return index < 0 ? index + length : index; };
  if (subscript.kind == Kind::index) {
    const std::int64_t index = subscript.start.value_or(0);
    if (index < -length || index >= length)
      refuse(detail::concat("there is no index ", index, " in an axis of length ", length));
    return {from_start(index), 1, 1};
  }
  const std::int64_t step = subscript.step.value_or(1);
  if (step == 0) refuse("a slice's step must not be 0");
  const std::int64_t low = step > 0 ? 0 : -1;
  const auto end_at = [&](std::optional<std::int64_t> index, bool is_high) {
    return index ? std::clamp(from_start(*index), low, low + length) : low + (is_high ? length : 0);
  };
  const std::int64_t first = end_at(subscript.start, step < 0);
  const std::int64_t reach = (end_at(subscript.stop, step > 0) - first) * (step > 0 ? 1 : -1);
  const std::int64_t count = reach > 0 ? (reach - 1) / std::abs(step) + 1 : 0;
  return {first, count, count > 1 ? step : 1};
}

std::size_t axes_left_out(const Layout& array, std::span<const Subscript> subscripts) {
  const auto count = [&](Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(subscripts, kind, &Subscript::kind));
  };
  if (count(Kind::ellipsis) > 1) refuse("there may be only one '...'");
  const std::size_t named = count(Kind::index) + count(Kind::slice);
  if (named > array.rank())
    refuse(detail::concat("there are too many indices for the shape ", to_string(array.shape())));
  return array.rank() - named;
}

}  // namespace

Expression part_of(const Expression& array, std::span<const Subscript> subscripts) {
  Node node = *Node::of(array);
  if (!node.array) refuse("only an array can be indexed");
  const Input& whole = *node.array;
  const std::size_t left_out = axes_left_out(whole, subscripts);
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;
  std::size_t axis = 0;
  const auto take = [&](const Subscript& subscript) {
    const auto [first, count, step] = indices_of(subscript, whole.shape()[axis]);
    const std::int64_t stride = whole.strides()[axis++];
    offset += first * stride * size_of(whole.dtype());
    if (subscript.kind == Kind::index) return;
    shape.push_back(count);
    strides.push_back(step * stride);
  };
  for (const Subscript& subscript : subscripts) {
    if (subscript.kind == Kind::new_axis) {
      shape.push_back(1);
      strides.push_back(0);
    } else if (subscript.kind == Kind::ellipsis) {
      for (std::size_t i = 0; i < left_out; ++i) take({Kind::slice});
    } else {
      take(subscript);
    }
  }
  while (axis < whole.rank()) take({Kind::slice});
  const Layout part(whole.dtype(), shape, strides);
  node.array = detail::view_into(whole, part, part.size() == 0 ? 0 : offset);
  node.shape = shape;
  return Node::wrap(std::make_shared<const Node>(std::move(node)));
}

}  // namespace locum::ew
