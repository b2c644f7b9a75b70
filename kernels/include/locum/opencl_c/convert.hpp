// OpenCL C's conversions of one lane, with saturation and rounding, and to and from half.
#pragma once

#include "locum/opencl_c/math.hpp"

namespace locum::opencl_c {

/// To nearest even, and towards zero, positive infinity and negative infinity.
enum class Rounding { rte, rtz, rtp, rtn };

template <Rounding rounding, class T>
LOCUM_CL_INLINE T whole(T x) {
  if constexpr (rounding == Rounding::rte) return rint(x);
  if constexpr (rounding == Rounding::rtp) return ceil(x);
  if constexpr (rounding == Rounding::rtn) return floor(x);
  return trunc(x);
}

/// The power of two just past an integer type's range, which unlike its highest value is exact.
template <class Integer, class Float>
inline constexpr Float past_highest = 2 * static_cast<Float>((highest<Integer> >> 1) + 1);

template <class To, class From>
LOCUM_CL_INLINE To saturated(From x) {
  if constexpr (std::is_integral_v<From>) {
    if (std::cmp_less(x, lowest<To>)) return lowest<To>;
    return std::cmp_greater(x, highest<To>) ? highest<To> : static_cast<To>(x);
  } else {
    if (isnan(x)) return 0;
    if (x <= static_cast<From>(lowest<To>)) return lowest<To>;
    return x >= past_highest<To, From> ? highest<To> : static_cast<To>(x);
  }
}

/// Rounds to nearest, and steps back if that went the wrong way.
template <class To, Rounding rounding, class From>
To directed(From x) {
  const To nearest = static_cast<To>(x);
  bool past_range = false;
  if constexpr (std::is_integral_v<From>) past_range = nearest >= past_highest<From, To>;
  const bool above = past_range || static_cast<From>(nearest) > x;
  const bool below = !past_range && static_cast<From>(nearest) < x;
  const bool down = rounding == Rounding::rtn || (rounding == Rounding::rtz && x > 0);
  if (down ? above : below) return nextafter(nearest, down ? -infinity<To> : infinity<To>);
  return nearest;
}

template <class To, class From, bool saturate, Rounding rounding>
LOCUM_CL_INLINE To convert(From x) {
  if constexpr (std::is_floating_point_v<To>) {
    constexpr bool exact = sizeof(To) > sizeof(From) || std::is_same_v<To, From>;
    if constexpr (!exact && rounding != Rounding::rte) return directed<To, rounding>(x);
  } else {
    if constexpr (std::is_floating_point_v<From> && rounding != Rounding::rtz) {
      x = whole<rounding>(x);
    }
    if constexpr (saturate) return saturated<To>(x);
  }
  return static_cast<To>(x);
}

template <class To, class From>
LOCUM_CL_INLINE constexpr To cast(From x) {
  return static_cast<To>(x);
}

LOCUM_CL_INLINE f32 from_half(u16 bits) {
  const u32 moved = (bits & 0x7FFFU) << 13;
  const f32 size = (bits & 0x7C00) == 0x7C00 ? std::bit_cast<f32>(moved | 0x7F800000)
                                             : std::bit_cast<f32>(moved) * 0x1p112F;
  return bits & 0x8000 ? -size : size;
}

template <class T, Rounding rounding>
u16 to_half(T x) {
  constexpr i32 infinite = 0x7C00;
  const i32 sign_bit = signbit(x) ? 0x8000 : 0;
  if (!isfinite(x)) return static_cast<u16>(sign_bit | (isnan(x) ? 0x7E00 : infinite));
  // A significand that rounds up to 2048 carries into the exponent, as it should.
  const i32 exponent = max(ilogb(x), -14);
  const f64 significand = fabs(whole<rounding>(ldexp(f64{x}, 10 - exponent)));
  const i32 bits = (exponent + 14) * 1024 + static_cast<i32>(significand);
  const bool inwards =
      rounding == Rounding::rtz || rounding == (sign_bit ? Rounding::rtp : Rounding::rtn);
  return static_cast<u16>(sign_bit | min(bits, inwards ? infinite - 1 : infinite));
}

}  // namespace locum::opencl_c
