// Computes the rare elements that the vector routines leave, one at a time.
// It calls the C library, which follows Annex G, in a wider type if there is one.
#include <cmath>
#include <complex>
#include <limits>

#include "elementwise/block.hpp"
#include "platform/numbers.hpp"

namespace locum::cpu::ew {
namespace {

namespace bessel {
using std::abs, std::atan2, std::copysign, std::cos, std::exp, std::fabs, std::fmax, std::fmin,
    std::hypot, std::isfinite, std::isinf, std::ldexp, std::log, std::signbit, std::sin, std::sqrt;

using real = double;
struct real2 {
  double x;
  double y;
};
real2 pair(double x, double y) { return {x, y}; }
real2 operator+(real2 a, real2 b) { return {a.x + b.x, a.y + b.y}; }
real2 operator-(real2 a, real2 b) { return {a.x - b.x, a.y - b.y}; }
real2 operator*(real2 a, double b) { return {a.x * b, a.y * b}; }

#define BESSEL_DOUBLES 1
#include "../../common/bessel.h"
#undef BESSEL_DOUBLES
}  // namespace bessel

template <class Wide>
std::complex<Wide> power(std::complex<Wide> z, std::complex<Wide> w) {
  if (w == Wide(0)) return 1;
  if (z == Wide(0) && w.real() > 0) return 0;
  return os::math::exp(w * os::math::log(z));
}

template <class Number>
Number elementary(std::int32_t operation, Number z) {
  // clang-format off
  switch (operation) {
    case LOCUM_EW_SQRT: return os::math::sqrt(z);
    case LOCUM_EW_LOG: return os::math::log(z);
    case LOCUM_EW_ASIN: return os::math::asin(z);
    case LOCUM_EW_ACOS: return os::math::acos(z);
    case LOCUM_EW_ATAN: return os::math::atan(z);
    case LOCUM_EW_ASINH: return os::math::asinh(z);
    case LOCUM_EW_ACOSH: return os::math::acosh(z);
    case LOCUM_EW_ATANH: return os::math::atanh(z);
    case LOCUM_EW_EXP: return os::math::exp(z);
    case LOCUM_EW_SIN: return os::math::sin(z);
    case LOCUM_EW_COS: return os::math::cos(z);
    case LOCUM_EW_TAN: return os::math::tan(z);
    case LOCUM_EW_SINH: return os::math::sinh(z);
    case LOCUM_EW_COSH: return os::math::cosh(z);
    case LOCUM_EW_TANH: return os::math::tanh(z);
    default: return std::numeric_limits<float>::quiet_NaN();  // The plan has no other.
  }
  // clang-format on
}

template <class Wide>
std::complex<Wide> of_complex(const Function& function, std::complex<Wide> z,
                              std::complex<Wide> w) {
  if (function.operation == LOCUM_EW_BESSELJ || function.operation == LOCUM_EW_HANKEL1) {
    const auto special =
        function.operation == LOCUM_EW_BESSELJ ? bessel::bessel_j : bessel::hankel_1;
    const auto [real, imag] =
        special(function.order, {static_cast<double>(z.real()), static_cast<double>(z.imag())});
    return {real, imag};
  }
  // clang-format off
  switch (function.operation) {
    case LOCUM_EW_MUL: return os::math::multiply(z, w);
    case LOCUM_EW_DIV: return os::math::divide(z, w);
    case LOCUM_EW_POW: return power(z, w);
    case LOCUM_EW_ARG: return std::arg(z);
    case LOCUM_EW_ABS: return std::abs(z);
    default: return elementary(function.operation, z);
  }
  // clang-format on
}

/// In the arrays' own precision, by NumPy's method.
template <class T>
T floor_or_rest(std::int32_t operation, T x, T y) {
  const T rest = std::fmod(x, y);
  const bool crosses = rest != 0 && (rest < 0) != (y < 0);
  if (operation == LOCUM_EW_MOD)
    return crosses ? rest + y : rest == 0 ? std::copysign(T(0), y) : rest;
  if (y == 0) return x / y;
  const T count = (x - rest) / y - (crosses ? 1 : 0);
  if (count == 0) return std::copysign(T(0), x / y);
  const T below = std::floor(count);
  return count - below > T(0.5) ? below + 1 : below;
}

template <class T>
T of_reals(std::int32_t operation, T x, T y) {
  // clang-format off
  switch (operation) {
    case LOCUM_EW_POW: return std::pow(x, y);
    case LOCUM_EW_FLOORDIV: case LOCUM_EW_MOD: return floor_or_rest(operation, x, y);
    case LOCUM_EW_LOG1P: return static_cast<T>(std::log1p(double{x}));
    case LOCUM_EW_EXPM1: return static_cast<T>(std::expm1(double{x}));
    case LOCUM_EW_LOG2: return static_cast<T>(std::log2(double{x}));
    case LOCUM_EW_LOG10: return static_cast<T>(std::log10(double{x}));
    default: return static_cast<T>(elementary<double>(operation, x));
  }
  // clang-format on
}

template <class T, class Wide>
void run_scalar_pass_as(const Pass& pass, bool all) {
  T* const real = static_cast<T*>(pass.out[0]);
  T* const imag = static_cast<T*>(pass.out[1]);
  for (std::int64_t i = 0; i < pass.count; ++i) {
    if (!all && !std::isnan(real[i])) continue;
    const auto in = [&](std::size_t plane) {
      return pass.in[plane] == nullptr ? 0 : static_cast<const T*>(pass.in[plane])[i];
    };
    if (pass.function.complex) {
      const auto value = of_complex<Wide>(pass.function, {in(0), in(1)}, {in(2), in(3)});
      real[i] = static_cast<T>(value.real());
      if (imag != nullptr) imag[i] = static_cast<T>(value.imag());
    } else {
      real[i] = of_reals<T>(pass.function.operation, in(0), in(2));
    }
  }
}

}  // namespace

void run_scalar_pass(const Pass& pass, bool all) {
  (pass.function.to == LOCUM_F64 ? run_scalar_pass_as<double, long double>
                                 : run_scalar_pass_as<float, double>)(pass, all);
}

}  // namespace locum::cpu::ew
