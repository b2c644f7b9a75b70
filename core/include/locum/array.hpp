// Element types, views of the caller's memory, and an array that owns its memory.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "locum/export.hpp"

namespace locum {

/// An element type. The values are those of `LOCUM_I8` and its fellows in plugin.h.
/// A `boolean` is one byte, 0 or 1.
// clang-format off
enum class DType : std::int32_t { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, c64, c128, boolean };
// clang-format on

LOCUM_API std::string_view to_string(DType dtype);

/// Bytes in one element.
constexpr std::int64_t size_of(DType dtype) {
  constexpr std::array<std::int64_t, 13> sizes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16, 1};
  return sizes.at(static_cast<std::size_t>(dtype));
}

template <class T>
concept Element =
    (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <Element T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::same_as<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::integral<T>) {
    constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<DType>(std::is_signed_v<T> ? width : width + 4);
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? DType::f32 : DType::f64;
  } else {
    return sizeof(T) == 8 ? DType::c64 : DType::c128;
  }
}();

namespace detail {
[[noreturn]] LOCUM_API void throw_rank_too_high(std::size_t rank);
[[noreturn]] LOCUM_API void throw_wrong_dtype(DType actual, DType asked);
}  // namespace detail

/// Calls `function` with a zero of the C++ type that `dtype` names. For `boolean` that is a byte.
template <class Function>
decltype(auto) with_type(DType dtype, Function&& function) {
  // clang-format off
  switch (dtype) {
    case DType::i8: return function(std::int8_t{});
    case DType::i16: return function(std::int16_t{});
    case DType::i32: return function(std::int32_t{});
    case DType::i64: return function(std::int64_t{});
    case DType::boolean:
    case DType::u8: return function(std::uint8_t{});
    case DType::u16: return function(std::uint16_t{});
    case DType::u32: return function(std::uint32_t{});
    case DType::u64: return function(std::uint64_t{});
    case DType::f32: return function(float{});
    case DType::f64: return function(double{});
    case DType::c64: return function(std::complex<float>{});
    case DType::c128: break;
  }
  // clang-format on
  return function(std::complex<double>{});
}

inline constexpr std::size_t max_rank = 8;

/// A shape or its strides: at most `max_rank` numbers.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values)
      : Dims(std::span<const std::int64_t>(values.begin(), values.size())) {}
  explicit Dims(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) push_back(value);
  }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) detail::throw_rank_too_high(size_ + 1);
    values_[size_++] = value;
  }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t& operator[](std::size_t axis) { return values_[axis]; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }
  bool operator==(const Dims&) const = default;

 private:
  std::array<std::int64_t, max_rank> values_{};
  std::size_t size_ = 0;
};

/// As NumPy prints a shape: "(3, 4)".
LOCUM_API std::string to_string(const Dims& dims);

/// Where an array's elements lie. Strides count elements, and may be zero or negative.
/// Constructors throw `Error` for a negative length, or a size or reach past 2^63 bytes.
class LOCUM_API Layout {
 public:
  /// Dense, in C order.
  Layout(DType dtype, const Dims& shape);
  Layout(DType dtype, const Dims& shape, const Dims& strides);

  DType dtype() const { return dtype_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  std::size_t rank() const { return shape_.size(); }
  /// The number of elements.
  std::int64_t size() const { return size_; }
  /// Whether the elements are dense and in C order.
  bool contiguous() const;

 protected:
  /// Keeps `count` indices of `axis` from `first` on. Returns the bytes to the new first element.
  std::int64_t narrow(std::size_t axis, std::int64_t first, std::int64_t count);

 private:
  void check_and_count();

  DType dtype_;
  Dims shape_;
  Dims strides_;
  std::int64_t size_ = 0;
};

/// An array in memory that someone else owns. Use `ArrayView` or `MutableView`.
template <class Void>
class BasicView : public Layout {
  template <class T>
  using Qualified = std::conditional_t<std::is_const_v<Void>, const T, T>;

 public:
  /// `data` is the element whose indices are all zero, aligned for its type.
  BasicView(Void* data, const Layout& layout) : Layout(layout), data_(data) {}

  template <class T>
  requires Element<std::remove_const_t<T>> BasicView(T* data, const Dims& shape)
      : Layout(dtype_of<std::remove_const_t<T>>, shape), data_(data) {}

  template <class T>
  requires Element<std::remove_const_t<T>> BasicView(T* data, const Dims& shape,
                                                     const Dims& strides)
      : Layout(dtype_of<std::remove_const_t<T>>, shape, strides), data_(data) {}

  /// A vector, span or C array, as one dimension.
  template <std::ranges::contiguous_range Range>
  requires Element<std::ranges::range_value_t<Range>> &&
      std::convertible_to<decltype(std::ranges::data(std::declval<Range&>())), Void*>
      BasicView(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : BasicView(std::ranges::data(range), {std::ranges::ssize(range)}) {}

  template <class Other>
  requires(std::is_const_v<Void> && !std::is_const_v<Other>)
      BasicView(const BasicView<Other>& other)
      : BasicView(other.data(), other) {}

  Void* data() const { return data_; }

  /// Throws `Error` unless `T` is the element type, or is `uint8_t` for booleans.
  template <Element T>
  Qualified<T>* data() const {
    const bool as_bytes = dtype() == DType::boolean && dtype_of<T> == DType::u8;
    if (dtype_of<T> != dtype() && !as_bytes) detail::throw_wrong_dtype(dtype(), dtype_of<T>);
    return static_cast<Qualified<T>*>(data_);
  }

  /// The part with `count` indices of `axis`, from `first` on.
  BasicView slice(std::size_t axis, std::int64_t first, std::int64_t count) const {
    BasicView part = *this;
    part.data_ = static_cast<Qualified<std::byte>*>(data_) + part.narrow(axis, first, count);
    return part;
  }

 private:
  Void* data_;
};

using ArrayView = BasicView<const void>;
using MutableView = BasicView<void>;

/// Copies between two views of one dtype and shape that do not overlap.
LOCUM_API void copy(const ArrayView& from, const MutableView& to);

/// A dense array in C order that owns its memory. Elements start uninitialised.
class LOCUM_API Array : public Layout {
 public:
  /// An empty f64 array of one dimension.
  Array() : Array(DType::f64, {0}) {}
  Array(DType dtype, const Dims& shape);

  ArrayView view() const { return {static_cast<const void*>(data_.get()), *this}; }
  MutableView view() { return {data_.get(), *this}; }
  operator ArrayView() const { return view(); }
  operator MutableView() { return view(); }

  /// Every element. Throws `Error` unless `T` is the element type.
  template <Element T>
  std::span<const T> values() const {
    return {view().data<T>(), static_cast<std::size_t>(size())};
  }
  template <Element T>
  std::span<T> values() {
    return {view().data<T>(), static_cast<std::size_t>(size())};
  }

 private:
  struct LOCUM_API Free {
    void operator()(void* data) const;
  };
  std::unique_ptr<void, Free> data_;
};

}  // namespace locum
