// Views of a resident array: new shapes and strides over the same elements.
#include "internal/layouts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "resident/resident_state.hpp"

namespace locum {
namespace {

using detail::concat;
using detail::ResidentState;

[[noreturn]] void refuse_view(const std::string& message) {
  throw Error(Outcome::bad_argument, message);
}

/// With the length that -1 stands for.
Dims completed(const Layout& array, const Dims& shape) {
  Dims known = shape;
  const auto unknown = static_cast<std::size_t>(std::ranges::find(shape, -1) - shape.begin());
  if (unknown < shape.size()) known[unknown] = 1;
  const std::int64_t size = Layout(array.dtype(), known).size();
  if (unknown < shape.size() && size > 0) known[unknown] = array.size() / size;
  if ((unknown < shape.size() && size == 0) || Layout(array.dtype(), known).size() != array.size())
    refuse_view(concat("cannot reshape ", to_string(array.shape()), " to ", to_string(shape)));
  return known;
}

/// From the last axis on, each new one takes its indices from a run of evenly spaced elements.
std::optional<Dims> strides_for(const Layout& array, const Dims& shape) {
  Dims strides = shape;
  std::size_t old = array.rank();
  std::int64_t run = 1;
  std::int64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (run % shape[axis] != 0) {
      if (old-- == 0) return std::nullopt;
      if (array.shape()[old] == 1) continue;
      if (run == 1) step = array.strides()[old];
      if (array.strides()[old] != step * run) return std::nullopt;
      run *= array.shape()[old];
    }
    strides[axis] = step;
    run /= shape[axis];
    step *= shape[axis];
  }
  return strides;
}

}  // namespace

Resident Resident::slice(std::size_t axis, std::int64_t first, std::int64_t count,
                         std::int64_t step) const {
  const auto fits = [&](std::int64_t length) {
    if (count <= 0) return count == 0 && first >= 0 && first <= length;
    if (first < 0 || first >= length) return false;
    return count - 1 <= (step > 0 ? (length - 1 - first) / step : -(first / step));
  };
  if (step == 0) refuse_view("a slice's step must not be 0");
  if (axis >= rank() || !fits(shape()[axis])) {
    refuse_view(concat(count, " indices from ", first, " in steps of ", step, " on axis ", axis,
                       " do not fit the shape ", to_string(shape())));
  }
  Dims lengths = shape();
  Dims steps = strides();
  lengths[axis] = count;
  if (count > 1) steps[axis] *= step;
  const Layout part(dtype(), lengths, steps);
  return ResidentState::make_view(
      *this, part, part.size() == 0 ? 0 : first * strides()[axis] * size_of(dtype()));
}

Resident Resident::reshape(const Dims& shape) const {
  const Dims lengths = completed(*this, shape);
  if (contiguous()) return ResidentState::make_view(*this, {dtype(), lengths}, 0);
  const auto steps = strides_for(*this, lengths);
  if (!steps) {
    refuse_view(concat("a view with the strides ", to_string(strides()), " cannot be reshaped to ",
                       to_string(lengths), " without a copy"));
  }
  return ResidentState::make_view(*this, {dtype(), lengths, *steps}, 0);
}

Resident Resident::transpose(const Dims& axes) const {
  const auto count = static_cast<std::int64_t>(rank());
  Dims order;
  for (const std::int64_t axis : axes) order.push_back(axis < 0 ? axis + count : axis);
  for (std::int64_t axis = count; axes.empty() && axis-- > 0;) order.push_back(axis);
  Dims lengths;
  Dims steps;
  for (const std::int64_t axis : order) {
    if (order.size() != rank() || axis < 0 || axis >= count ||
        std::ranges::count(order, axis) > 1) {
      refuse_view(concat(to_string(axes), " does not name each axis of the shape ",
                         to_string(shape()), " once"));
    }
    lengths.push_back(shape()[axis]);
    steps.push_back(strides()[axis]);
  }
  return ResidentState::make_view(*this, {dtype(), lengths, steps}, 0);
}

Resident Resident::broadcast_to(const Dims& shape) const {
  if (detail::broadcast(this->shape(), shape) != shape) {
    refuse_view(concat("cannot broadcast ", to_string(this->shape()), " to ", to_string(shape)));
  }
  return ResidentState::make_view(*this, detail::broadcast_layout(*this, shape), 0);
}

Input detail::view_into(const Input& array, const Layout& layout, std::int64_t offset) {
  if (array.resident() != nullptr)
    return ResidentState::make_view(*array.resident(), layout, offset);
  const auto* data = static_cast<const std::byte*>(array.view().data());
  return ArrayView(data == nullptr ? data : data + offset, layout);
}

bool detail::is_whole(const Resident& array) {
  return array.contiguous() && array.size() == ResidentState::of(array).value->view().size();
}

}  // namespace locum
