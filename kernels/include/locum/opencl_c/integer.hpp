// OpenCL C's integer functions, on one lane.
#pragma once

#include <bit>
#include <limits>

#include "locum/opencl_c/operators.hpp"

namespace locum::opencl_c {

template <class T>
using Unsigned = std::make_unsigned_t<T>;

/// The integer of twice the width, for up to 32 bits.
template <class T>
using Wider = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 1, i16, std::conditional_t<sizeof(T) == 2, i32, i64>>,
    std::conditional_t<sizeof(T) == 1, u16, std::conditional_t<sizeof(T) == 2, u32, u64>>>;

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

template <class T>
LOCUM_CL_INLINE Unsigned<T> abs_diff(T a, T b) {
  return static_cast<Unsigned<T>>(subtract(max(a, b), min(a, b)));
}

template <class T>
LOCUM_CL_INLINE Unsigned<T> abs(T a) {
  return abs_diff(a, T(0));
}

template <class T>
LOCUM_CL_INLINE T add_sat(T a, T b) {
  const T sum = add(a, b);
  if (b > 0) return sum < a ? highest<T> : sum;
  return sum > a ? lowest<T> : sum;
}

template <class T>
LOCUM_CL_INLINE T sub_sat(T a, T b) {
  const T difference = subtract(a, b);
  if (b > 0) return difference > a ? lowest<T> : difference;
  return difference < a ? highest<T> : difference;
}

template <class T>
LOCUM_CL_INLINE T hadd(T a, T b) {
  return static_cast<T>((a >> 1) + (b >> 1) + (a & b & 1));
}

template <class T>
LOCUM_CL_INLINE T rhadd(T a, T b) {
  return static_cast<T>((a >> 1) + (b >> 1) + ((a | b) & 1));
}

template <class T>
LOCUM_CL_INLINE T clz(T a) {
  return static_cast<T>(std::countl_zero(static_cast<Unsigned<T>>(a)));
}

template <class T>
LOCUM_CL_INLINE T popcount(T a) {
  return static_cast<T>(std::popcount(static_cast<Unsigned<T>>(a)));
}

template <class T>
LOCUM_CL_INLINE T rotate(T a, T count) {
  return static_cast<T>(
      std::rotl(static_cast<Unsigned<T>>(a), static_cast<int>(count & (bits_in<T> - 1))));
}

template <class T>
LOCUM_CL_INLINE T mul_hi(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    return static_cast<T>(static_cast<Wider<T>>(a) * static_cast<Wider<T>>(b) >> bits_in<T>);
  } else {
    constexpr u64 low = 0xFFFFFFFF;
    const auto x = static_cast<u64>(a);
    const auto y = static_cast<u64>(b);
    const u64 first = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    const u64 second = (x & low) * (y >> 32) + (first & low);
    const u64 high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
    // Read as unsigned, a negative factor is too large by 2^64.
    return static_cast<T>(high - (a < T(0) ? y : 0) - (b < T(0) ? x : 0));
  }
}

template <class T>
LOCUM_CL_INLINE T mad_hi(T a, T b, T c) {
  return add(mul_hi(a, b), c);
}

/// Forms the sum in two words, and sees whether the high one only extends the low one.
template <class T>
LOCUM_CL_INLINE T mad_sat(T a, T b, T c) {
  const T low = add(multiply(a, b), c);
  const bool carry = static_cast<Unsigned<T>>(low) < static_cast<Unsigned<T>>(c);
  const T high = add(add(mul_hi(a, b), mask<T>(c < T(0))), T(carry));
  if (high == mask<T>(low < T(0))) return low;
  return high < T(0) ? lowest<T> : highest<T>;
}

template <class T>
LOCUM_CL_INLINE Wider<T> upsample(T high, Unsigned<T> low) {
  return static_cast<Wider<T>>(static_cast<u64>(high) << bits_in<T> | low);
}

template <class T>
LOCUM_CL_INLINE T bitselect(T no, T yes, T which) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((no & ~which) | (yes & which));
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    return std::bit_cast<T>(
        bitselect(std::bit_cast<Bits>(no), std::bit_cast<Bits>(yes), std::bit_cast<Bits>(which)));
  }
}

}  // namespace locum::opencl_c
