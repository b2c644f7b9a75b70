// OpenCL C's operators on one lane. None traps, overflows or shifts too far.
#pragma once

#include "locum/opencl_c/vector.hpp"

namespace locum::opencl_c {

template <class T>
inline constexpr int bits_in = 8 * sizeof(T);

/// A type in which arithmetic on `T` wraps, and is not promoted to a signed one.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 8, u64, u32>>;

#define LOCUM_CL_OPERATOR(name, Result, expression) \
  template <class T>                                \
  LOCUM_CL_INLINE constexpr Result name(T a, T b) { \
    return static_cast<Result>(expression);         \
  }
LOCUM_CL_OPERATOR(add, T, Wrapping<T>(a) + Wrapping<T>(b))
LOCUM_CL_OPERATOR(subtract, T, Wrapping<T>(a) - Wrapping<T>(b))
LOCUM_CL_OPERATOR(multiply, T, Wrapping<T>(a) * Wrapping<T>(b))
LOCUM_CL_OPERATOR(bit_and, T, (a & b))
LOCUM_CL_OPERATOR(bit_or, T, a | b)
LOCUM_CL_OPERATOR(bit_xor, T, a ^ b)
LOCUM_CL_OPERATOR(shift_left, T, Wrapping<T>(a) << (b & (bits_in<T> - 1)))
LOCUM_CL_OPERATOR(shift_right, T, a >> (b & (bits_in<T> - 1)))
LOCUM_CL_OPERATOR(both, bool, a != 0 && b != 0)
LOCUM_CL_OPERATOR(either, bool, a != 0 || b != 0)
LOCUM_CL_OPERATOR(isequal, bool, a == b)
LOCUM_CL_OPERATOR(isnotequal, bool, a != b)
LOCUM_CL_OPERATOR(isless, bool, a < b)
LOCUM_CL_OPERATOR(islessequal, bool, a <= b)
LOCUM_CL_OPERATOR(isgreater, bool, a > b)
LOCUM_CL_OPERATOR(isgreaterequal, bool, a >= b)
LOCUM_CL_OPERATOR(islessgreater, bool, (a < b) || (a > b))
LOCUM_CL_OPERATOR(min, T, b < a ? b : a)
LOCUM_CL_OPERATOR(max, T, a < b ? b : a)
#undef LOCUM_CL_OPERATOR

template <class T>
LOCUM_CL_INLINE constexpr T negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

template <class T>
LOCUM_CL_INLINE constexpr T complement(T a) {
  return static_cast<T>(~a);
}

/// OpenCL gives an integer some value where the processor would trap. This divides by 1 there.
template <class T>
LOCUM_CL_INLINE constexpr T safe_divisor(T a, T b) {
  constexpr T lowest = static_cast<T>(Wrapping<T>{1} << (bits_in<T> - 1));
  const bool overflows = std::is_signed_v<T> && b == T(-1) && a == lowest;
  return b == 0 || overflows ? T(1) : b;
}

template <class T>
LOCUM_CL_INLINE constexpr T divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) b = safe_divisor(a, b);
  return static_cast<T>(a / b);
}

template <class T>
LOCUM_CL_INLINE constexpr T modulo(T a, T b) {
  return static_cast<T>(a % safe_divisor(a, b));
}

/// In a vector, the condition is its highest bit.
template <class T, class Condition>
LOCUM_CL_INLINE constexpr T select_lane(T no, T yes, Condition condition) {
  return static_cast<std::make_signed_t<Condition>>(condition) < 0 ? yes : no;
}

template <class T, class Condition>
LOCUM_CL_INLINE constexpr T select(T no, T yes, Condition condition) {
  return condition != 0 ? yes : no;
}

template <class T>
LOCUM_CL_INLINE i32 any(T x) {
  return x < 0;
}
template <class T, int N>
LOCUM_CL_INLINE i32 any(Vec<T, N> x) {
  for (int i = 1; i < N; ++i) x.lane[0] |= x.lane[i];
  return x.lane[0] < 0;
}

template <class T>
LOCUM_CL_INLINE i32 all(T x) {
  return x < 0;
}
template <class T, int N>
LOCUM_CL_INLINE i32 all(Vec<T, N> x) {
  for (int i = 1; i < N; ++i) x.lane[0] &= x.lane[i];
  return x.lane[0] < 0;
}

}  // namespace locum::opencl_c
