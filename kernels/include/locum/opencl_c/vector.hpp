// OpenCL C's scalar and vector types. This folder is for the code that locum_add_kernels generates,
// in which every conversion is already explicit. It is no interface for hosts, and may change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// The loop over work-items vectorises only if everything in it is inlined.
#if defined(_MSC_VER) && !defined(__clang__)
#define LOCUM_CL_INLINE __forceinline
#else
#define LOCUM_CL_INLINE inline __attribute__((always_inline))
#endif

namespace locum::opencl_c {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

template <class T, std::size_t length>
using CArray = T[length];

/// It is aligned only as `T` is, so that any pointer may be cast to it. Generated structs spell out
/// their padding.
template <class T, int N>
struct Vec {
  T lane[N == 3 ? 4 : N];
};

/// A scalar is the same in every lane.
template <int index, class T>
LOCUM_CL_INLINE constexpr T lane_of(T scalar) {
  return scalar;
}
template <int index, class T, int N>
LOCUM_CL_INLINE constexpr T lane_of(const Vec<T, N>& vector) {
  return vector.lane[index];
}

template <int index, auto function, class... Operands>
LOCUM_CL_INLINE constexpr auto in_lane(const Operands&... operands) {
  return function(lane_of<index>(operands)...);
}

template <auto function, int... index, class... Operands>
LOCUM_CL_INLINE constexpr auto in_lanes(std::integer_sequence<int, index...>,
                                        const Operands&... operands) {
  using Result = decltype(in_lane<0, function>(operands...));
  return Vec<Result, sizeof...(index)>{{in_lane<index, function>(operands...)...}};
}

/// Applies a function of scalars to each of `N` lanes.
template <int N, auto function, class... Operands>
LOCUM_CL_INLINE constexpr auto each(const Operands&... operands) {
  return in_lanes<function>(std::make_integer_sequence<int, N>(), operands...);
}

template <class T>
LOCUM_CL_INLINE constexpr T same(T x) {
  return x;
}

/// In a vector, true has every bit set.
template <class T>
LOCUM_CL_INLINE constexpr T mask(bool truth) {
  return truth ? T(-1) : T(0);
}

template <class T>
LOCUM_CL_INLINE constexpr void append(T*& next, T scalar) {
  *next++ = scalar;
}
template <class T, int N>
LOCUM_CL_INLINE constexpr void append(T*& next, const Vec<T, N>& vector) {
  for (int i = 0; i < N; ++i) *next++ = vector.lane[i];
}

/// A vector of the lanes of `parts`, and then of zeros.
template <class T, int N, class... Parts>
LOCUM_CL_INLINE constexpr Vec<T, N> join(const Parts&... parts) {
  Vec<T, N> vector{};
  T* next = vector.lane;
  (append(next, parts), ...);
  return vector;
}

/// Reads a swizzle.
template <int... index, class T, int N>
LOCUM_CL_INLINE constexpr Vec<T, sizeof...(index)> pick(const Vec<T, N>& vector) {
  return {{vector.lane[index]...}};
}

/// Writes a swizzle. `value` is a copy, as it may come from `vector`.
template <int... index, class T, int N, int M>
LOCUM_CL_INLINE Vec<T, M> put(Vec<T, N>& vector, Vec<T, M> value) {
  int from = 0;
  ((vector.lane[index] = value.lane[from++]), ...);
  return value;
}

/// Indices count through `low` and then `high`, and only their low bits matter.
template <class T, int M, class Index, int N>
LOCUM_CL_INLINE Vec<T, N> shuffle2(Vec<T, M> low, Vec<T, M> high, Vec<Index, N> indices) {
  Vec<T, N> result{};
  for (int i = 0; i < N; ++i) {
    result.lane[i] = (indices.lane[i] & M ? high : low).lane[indices.lane[i] & (M - 1)];
  }
  return result;
}

template <class T, int M, class Index, int N>
LOCUM_CL_INLINE Vec<T, N> shuffle(Vec<T, M> vector, Vec<Index, N> indices) {
  return shuffle2(vector, vector, indices);
}

}  // namespace locum::opencl_c
