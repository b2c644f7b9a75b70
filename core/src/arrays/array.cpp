// Checks layouts, and copies between views.
#include "locum/array.hpp"

#include <cstring>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/compiler.hpp"
#include "platform/memory.hpp"

namespace locum {
namespace {

using detail::concat;

[[noreturn]] void throw_too_large(const Dims& shape) {
  throw Error(Outcome::bad_argument,
              concat("an array of shape ", to_string(shape), " reaches past 2^63 bytes"));
}

template <std::size_t Bytes>
void copy_strided(const std::byte* from, std::int64_t from_step, std::byte* to,
                  std::int64_t to_step, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_step, from + i * from_step, Bytes);
  }
}

struct Axis {
  std::int64_t length;
  std::int64_t from_step;  // In bytes, as is to_step.
  std::int64_t to_step;
};

void copy_axes(std::span<const Axis> axes, const std::byte* from, std::byte* to, DType dtype) {
  const auto [length, from_step, to_step] = axes.front();
  if (axes.size() > 1) {
    for (std::int64_t i = 0; i < length; ++i) {
      copy_axes(axes.subspan(1), from + i * from_step, to + i * to_step, dtype);
    }
  } else if (from_step == size_of(dtype) && to_step == from_step) {
    std::memcpy(to, from, static_cast<std::size_t>(length * from_step));
  } else {
    with_type(dtype, [&, axis = axes.front()](auto zero) {
      copy_strided<sizeof zero>(from, axis.from_step, to, axis.to_step, axis.length);
    });
  }
}

}  // namespace

void detail::throw_rank_too_high(std::size_t rank) {
  throw Error(Outcome::bad_argument,
              concat("an array has ", rank, " or more dimensions; the limit is ", max_rank));
}

void detail::throw_wrong_dtype(DType actual, DType asked) {
  throw Error(Outcome::bad_argument,
              concat("an array of ", to_string(actual), " was read as ", to_string(asked)));
}

std::string_view to_string(DType dtype) {
  constexpr std::array names{"i8",  "i16", "i32", "i64", "u8",   "u16", "u32",
                             "u64", "f32", "f64", "c64", "c128", "bool"};
  return names.at(static_cast<std::size_t>(dtype));
}

std::string to_string(const Dims& dims) {
  std::string text = "(";
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    text += concat(axis == 0 ? "" : ", ", dims[axis]);
  }
  return text + (dims.size() == 1 ? ",)" : ")");
}

Layout::Layout(DType dtype, const Dims& shape) : dtype_(dtype), shape_(shape), strides_(shape) {
  std::int64_t stride = 1;
  for (std::size_t axis = rank(); axis-- > 0;) {
    strides_[axis] = stride;
    if (os::multiply_overflows(stride, std::max<std::int64_t>(shape[axis], 1), stride)) {
      throw_too_large(shape);
    }
  }
  check_and_count();
}

Layout::Layout(DType dtype, const Dims& shape, const Dims& strides)
    : dtype_(dtype), shape_(shape), strides_(strides) {
  if (strides.size() != shape.size()) {
    throw Error(Outcome::bad_argument, concat("the shape ", to_string(shape), " and the strides ",
                                              to_string(strides), " differ in length"));
  }
  check_and_count();
}

void Layout::check_and_count() {
  if (dtype_ < DType::i8 || dtype_ > DType::boolean) {
    throw Error(Outcome::bad_argument, concat(static_cast<int>(dtype_), " is not a dtype"));
  }
  const std::int64_t element = size_of(dtype_);
  std::int64_t bytes = element;
  std::int64_t reach = element;
  bool empty = false;
  size_ = 1;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    const std::int64_t length = shape_[axis];
    if (length < 0) {
      throw Error(Outcome::bad_argument, "the shape " + to_string(shape_) + " is negative");
    }
    empty = empty || length == 0;
    if (length <= 1) continue;
    std::int64_t span = 0;
    if (os::multiply_overflows(bytes, length, bytes) ||
        os::multiply_overflows(strides_[axis], strides_[axis] < 0 ? -element : element, span) ||
        os::multiply_overflows(span, length - 1, span) || os::add_overflows(reach, span, reach)) {
      throw_too_large(shape_);
    }
    size_ *= length;
  }
  if (empty) size_ = 0;
}

bool Layout::contiguous() const {
  if (size_ == 0) return true;
  std::int64_t expected = 1;
  for (std::size_t axis = rank(); axis-- > 0;) {
    if (shape_[axis] != 1 && strides_[axis] != expected) return false;
    expected *= shape_[axis];
  }
  return true;
}

std::int64_t Layout::narrow(std::size_t axis, std::int64_t first, std::int64_t count) {
  if (axis >= rank() || first < 0 || count < 0 || count > shape_[axis] - first) {
    throw Error(Outcome::bad_argument, concat(count, " indices from ", first, " on axis ", axis,
                                              " do not fit the shape ", to_string(shape_)));
  }
  shape_[axis] = count;
  size_ = 1;
  for (const std::int64_t length : shape_) size_ *= length;
  return size_ == 0 ? 0 : first * strides_[axis] * size_of(dtype_);
}

void copy(const ArrayView& from, const MutableView& to) {
  if (from.dtype() != to.dtype() || from.shape() != to.shape()) {
    throw Error(Outcome::bad_argument,
                concat("cannot copy ", to_string(from.dtype()), to_string(from.shape()), " to ",
                       to_string(to.dtype()), to_string(to.shape())));
  }
  if (from.size() == 0) return;
  const std::int64_t element = size_of(from.dtype());
  std::array<Axis, max_rank> axes{};
  std::size_t count = 0;
  for (std::size_t axis = 0; axis < from.rank(); ++axis) {
    if (from.shape()[axis] == 1) continue;
    const Axis next{from.shape()[axis], from.strides()[axis] * element,
                    to.strides()[axis] * element};
    // Keep the axes sorted, so that the innermost loop writes adjacent elements.
    std::size_t slot = count++;
    for (; slot > 0 && std::abs(axes[slot - 1].to_step) < std::abs(next.to_step); --slot) {
      axes[slot] = axes[slot - 1];
    }
    axes[slot] = next;
  }
  if (count == 0) axes[count++] = {1, element, element};
  copy_axes(std::span(axes).first(count), static_cast<const std::byte*>(from.data()),
            static_cast<std::byte*>(to.data()), from.dtype());
}

Array::Array(DType dtype, const Dims& shape)
    : Layout(dtype, shape),
      data_(os::allocate(static_cast<std::size_t>(size() * size_of(dtype)))) {}

void Array::Free::operator()(void* data) const { os::release(data); }

}  // namespace locum
