// How systems differ in numbers, and what Apple's C++ library lacks for them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <concepts>
#include <functional>
#include <limits>

namespace locum::os {

/// With MSVC and on Apple's processors, it is only a double.
inline constexpr bool long_double_is_wide = std::numeric_limits<long double>::max_exponent > 4096;

#ifdef LOCUM_PLAIN_POSIX
std::from_chars_result from_chars(const char* first, const char* last, double& value);

template <std::integral Integer>
std::from_chars_result from_chars(const char* first, const char* last, Integer& value) {
  return std::from_chars(first, last, value);
}
#else
using std::from_chars;
#endif

/// Real and complex functions that are accurate everywhere. glibc's are. MinGW and LLVM have the
/// schoolbook formulas for complex ones, which cancel and overflow, so elsewhere we have our own.
namespace math {

using std::abs, std::imag, std::real;
using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atanh;
using std::cos, std::cosh, std::exp, std::log, std::sin, std::sinh, std::sqrt, std::tan, std::tanh;

#ifdef LOCUM_OWN_COMPLEX_MATH
#define LOCUM_DECLARE(name)                          \
  std::complex<double> name(std::complex<double> z); \
  std::complex<long double> name(std::complex<long double> z);
// clang-format off
#define LOCUM_COMPLEX_FUNCTIONS(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cos) X(cosh) X(exp) X(log) X(sin) X(sinh) \
  X(sqrt) X(tan) X(tanh)
// clang-format on
LOCUM_COMPLEX_FUNCTIONS(LOCUM_DECLARE)
#undef LOCUM_DECLARE
#endif

/// `operation(z, w)`, for a product (`sign` = 1) or a quotient (-1). Unless long double is wide, it
/// works on numbers near 1, so that nothing overflows or vanishes on the way.
template <class Real, class Operation>
std::complex<Real> in_range(std::complex<Real> z, std::complex<Real> w, int sign,
                            const Operation& operation) {
  if constexpr (long_double_is_wide) return operation(z, w);
  const auto exponent_of = [](std::complex<Real> value) {
    const auto size = [](Real part) { return std::isfinite(part) ? std::abs(part) : 0; };
    const Real larger = std::max(size(value.real()), size(value.imag()));
    return larger == 0 ? 0 : std::ilogb(larger);
  };
  const auto scaled = [](std::complex<Real> value, int exponent) {
    return std::complex(std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent));
  };
  const int of_z = exponent_of(z);
  const int of_w = exponent_of(w);
  return scaled(operation(scaled(z, -of_z), scaled(w, -of_w)), of_z + sign * of_w);
}

template <class Real>
std::complex<Real> multiply(std::complex<Real> z, std::complex<Real> w) {
  return in_range(z, w, 1, std::multiplies());
}

template <class Real>
std::complex<Real> divide(std::complex<Real> z, std::complex<Real> w) {
  return in_range(z, w, -1, std::divides());
}

}  // namespace math
}  // namespace locum::os
