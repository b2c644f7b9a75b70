// OpenCL C's maths and common functions, on one lane.
#pragma once

#include <cmath>

#include "locum/opencl_c/integer.hpp"

namespace locum::opencl_c {

inline constexpr f64 pi = 3.14159265358979323846;
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

#define LOCUM_CL_FUNCTION(Result, name, parameters, expression) \
  template <class T>                                            \
  LOCUM_CL_INLINE Result name parameters {                      \
    return static_cast<Result>(expression);                     \
  }
#define LOCUM_CL_UNARY(name, expression) LOCUM_CL_FUNCTION(T, name, (T x), expression)
#define LOCUM_CL_BINARY(name, expression) LOCUM_CL_FUNCTION(T, name, (T x, T y), expression)
#define LOCUM_CL_STANDARD(name) LOCUM_CL_UNARY(name, std::name(x))

LOCUM_CL_STANDARD(acos)
LOCUM_CL_STANDARD(acosh)
LOCUM_CL_STANDARD(asin)
LOCUM_CL_STANDARD(asinh)
LOCUM_CL_STANDARD(atan)
LOCUM_CL_STANDARD(atanh)
LOCUM_CL_STANDARD(cbrt)
LOCUM_CL_STANDARD(ceil)
LOCUM_CL_STANDARD(cos)
LOCUM_CL_STANDARD(cosh)
LOCUM_CL_STANDARD(erf)
LOCUM_CL_STANDARD(erfc)
LOCUM_CL_STANDARD(exp)
LOCUM_CL_STANDARD(exp2)
LOCUM_CL_STANDARD(expm1)
LOCUM_CL_STANDARD(fabs)
LOCUM_CL_STANDARD(floor)
LOCUM_CL_STANDARD(lgamma)
LOCUM_CL_STANDARD(log)
LOCUM_CL_STANDARD(log10)
LOCUM_CL_STANDARD(log1p)
LOCUM_CL_STANDARD(log2)
LOCUM_CL_STANDARD(logb)
LOCUM_CL_STANDARD(rint)
LOCUM_CL_STANDARD(round)
LOCUM_CL_STANDARD(sin)
LOCUM_CL_STANDARD(sinh)
LOCUM_CL_STANDARD(sqrt)
LOCUM_CL_STANDARD(tan)
LOCUM_CL_STANDARD(tanh)
LOCUM_CL_STANDARD(tgamma)
LOCUM_CL_STANDARD(trunc)

LOCUM_CL_FUNCTION(bool, isnan, (T x), std::isnan(x))
LOCUM_CL_FUNCTION(bool, isinf, (T x), std::isinf(x))
LOCUM_CL_FUNCTION(bool, isfinite, (T x), std::isfinite(x))
LOCUM_CL_FUNCTION(bool, isnormal, (T x), std::isnormal(x))
LOCUM_CL_FUNCTION(bool, signbit, (T x), std::signbit(x))
LOCUM_CL_FUNCTION(bool, isunordered, (T x, T y), isnan(x) || isnan(y))
LOCUM_CL_FUNCTION(bool, isordered, (T x, T y), !isunordered(x, y))

LOCUM_CL_UNARY(acospi, std::acos(f64{x}) / pi)
LOCUM_CL_UNARY(asinpi, std::asin(f64{x}) / pi)
LOCUM_CL_UNARY(atanpi, std::atan(f64{x}) / pi)
LOCUM_CL_UNARY(exp10, std::pow(T(10), x))
LOCUM_CL_UNARY(rsqrt, 1 / std::sqrt(x))
LOCUM_CL_UNARY(recip, 1 / x)
LOCUM_CL_UNARY(degrees, T(180 / pi) * x)
LOCUM_CL_UNARY(radians, T(pi / 180) * x)
LOCUM_CL_UNARY(sign, x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0))
LOCUM_CL_UNARY(modf, std::copysign(isinf(x) ? T(0) : x - std::trunc(x), x))

LOCUM_CL_BINARY(atan2, std::atan2(x, y))
LOCUM_CL_BINARY(atan2pi, std::atan2(f64{x}, f64{y}) / pi)
LOCUM_CL_BINARY(copysign, std::copysign(x, y))
LOCUM_CL_BINARY(fdim, std::fdim(x, y))
LOCUM_CL_BINARY(fmod, std::fmod(x, y))
LOCUM_CL_BINARY(hypot, std::hypot(x, y))
LOCUM_CL_BINARY(nextafter, std::nextafter(x, y))
LOCUM_CL_BINARY(pow, std::pow(x, y))
LOCUM_CL_BINARY(remainder, std::remainder(x, y))
LOCUM_CL_BINARY(step, y < x ? 0 : 1)
// The library's fmax and fmin are calls, which would keep a loop from vectorising.
LOCUM_CL_BINARY(fmax, isnan(x) ? y : max(x, y))
LOCUM_CL_BINARY(fmin, isnan(x) ? y : min(x, y))
LOCUM_CL_BINARY(maxmag, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
LOCUM_CL_BINARY(minmag, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))

LOCUM_CL_FUNCTION(T, fma, (T x, T y, T z), std::fma(x, y, z))
LOCUM_CL_FUNCTION(T, mad, (T x, T y, T z), (x * y) + z)
LOCUM_CL_FUNCTION(T, mix, (T x, T y, T share), x + (y - x) * share)
LOCUM_CL_FUNCTION(T, ldexp, (T x, i32 n), std::ldexp(x, n))
LOCUM_CL_FUNCTION(T, pown, (T x, i32 n), std::pow(f64{x}, static_cast<f64>(n)))
LOCUM_CL_FUNCTION(i32, ilogb, (T x), isnan(x) ? highest<i32> : x == 0 ? lowest<i32> : std::ilogb(x))

#undef LOCUM_CL_STANDARD
#undef LOCUM_CL_BINARY
#undef LOCUM_CL_UNARY
#undef LOCUM_CL_FUNCTION

template <class T>
LOCUM_CL_INLINE T clamp(T x, T low, T high) {
  if constexpr (std::is_integral_v<T>) {
    return min(max(x, low), high);
  } else {
    return fmin(fmax(x, low), high);
  }
}

template <class T>
LOCUM_CL_INLINE T smoothstep(T low, T high, T x) {
  const T t = clamp((x - low) / (high - low), T(0), T(1));
  return t * t * (3 - 2 * t);
}

template <class T>
LOCUM_CL_INLINE T fract(T x) {
  if (isinf(x) || x == 0) return std::copysign(T(0), x);
  return min(x - std::floor(x), 1 - std::numeric_limits<T>::epsilon() / 2);
}

template <class T>
T frexp(T x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

template <class T>
i32 frexp_exponent(T x) {
  int exponent = 0;
  if (isfinite(x)) std::frexp(x, &exponent);
  return exponent;
}

template <class T>
i32 gamma_sign(T x) {
  if (x > 0) return 1;
  if (x == 0) return signbit(x) ? -1 : 1;
  if (isnan(x) || x == std::floor(x)) return 0;
  return std::fmod(std::floor(x), T(2)) == 0 ? 1 : -1;
}

/// OpenCL asks for seven bits of the quotient, and C's remquo promises three.
template <class T>
i32 remquo_quotient(T x, T y) {
  if (!isfinite(x) || !isfinite(y) || y == 0) return 0;
  const f64 divisor = std::fabs(y);
  const f64 reduced = std::fmod(f64{std::fabs(x)}, 128 * divisor);
  const f64 quotient = reduced / divisor - std::remainder(reduced, divisor) / divisor;
  const i32 bits = static_cast<i32>(std::rint(quotient)) & 127;
  return signbit(x) == signbit(y) ? bits : -bits;
}

/// These three reduce the argument exactly before they multiply it by pi.
template <class T>
T sinpi(T x) {
  const f64 turn = std::remainder(f64{x}, 2.0);
  const f64 near = std::fmin(std::fabs(turn), 1 - std::fabs(turn));
  return static_cast<T>(std::copysign(std::sin(pi * near), near == 0 ? f64{x} : turn));
}

template <class T>
T cospi(T x) {
  const f64 turn = std::fabs(std::remainder(f64{x}, 2.0));
  return static_cast<T>(turn < 0.25 ? std::cos(pi * turn) : std::sin(pi * (0.5 - turn)));
}

template <class T>
T tanpi(T x) {
  return static_cast<T>(sinpi(f64{x}) / cospi(f64{x}));
}

template <class T>
T powr(T x, T y) {
  const bool undefined =
      x < 0 || isunordered(x, y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
  return undefined ? not_a_number<T> : std::pow(std::fabs(x), y);
}

template <class T>
T rootn(T x, i32 n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return not_a_number<T>;
  const f64 size = std::fabs(x);
  f64 root = std::pow(size, 1.0 / n);
  // One step of Newton's method makes up for the rounding of 1 / n.
  const f64 power = std::pow(root, static_cast<f64>(n));
  if (std::isnormal(power)) root += root * (size / power - 1) / n;
  return static_cast<T>(odd ? std::copysign(root, f64{x}) : root);
}

template <class Code>
LOCUM_CL_INLINE auto nan(Code) {
  return not_a_number<std::conditional_t<sizeof(Code) == 8, f64, f32>>;
}

}  // namespace locum::opencl_c
