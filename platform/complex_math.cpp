// Complex functions that neither cancel nor overflow early, mostly after Kahan's "Branch Cuts for
// Complex Elementary Functions". Infinities and NaN follow C's Annex G.
#include <algorithm>
#include <numbers>

#include "platform/numbers.hpp"

namespace locum::os {
namespace {

template <class Real>
struct Formulas {
  using Complex = std::complex<Real>;
  using Limits = std::numeric_limits<Real>;

  /// Beside this, 1 is lost in rounding.
  static constexpr Real huge = 1 / Limits::epsilon();
  /// e^x is finite up to here.
  static constexpr Real exp_reach = Real(0.69) * Limits::max_exponent;

  static constexpr Real infinity = Limits::infinity();
  static constexpr Real nan = Limits::quiet_NaN();
  static constexpr Real right_angle = std::numbers::pi_v<Real> / 2;

  static bool is_infinite(Complex z) { return std::isinf(z.real()) || std::isinf(z.imag()); }
  static bool has_nan(Complex z) { return std::isnan(z.real()) || std::isnan(z.imag()); }
  /// For the functions whose imaginary part is an angle, and whose real part may be infinite.
  static bool is_undefined(Complex z) { return std::isnan(z.real()) || !std::isfinite(z.imag()); }
  static Real zero_or_nan(Real part) { return part == 0 ? part : nan; }

  static Complex times_i(Complex z) { return {-z.imag(), z.real()}; }
  static Complex over_i(Complex z) { return {z.imag(), -z.real()}; }
  static Real larger_part(Complex z) { return std::max(std::abs(z.real()), std::abs(z.imag())); }

  /// factor * e^x, which may be finite though e^x is not.
  static Real times_exp(Real factor, Real x) {
    if (factor == 0) return factor;
    if (x <= exp_reach) return factor * std::exp(x);
    if (x > 3 * exp_reach) return factor * infinity;
    return times_exp(factor * std::exp(std::floor(exp_reach)), x - std::floor(exp_reach));
  }

  /// What rounding takes from x * x. The halves of x multiply exactly.
  static Real square_error(Real x) {
    const Real spread = x * (std::ldexp(Real(1), (Limits::digits + 1) / 2) + 1);
    const Real high = spread - (spread - x);
    const Real low = x - high;
    return ((high * high - x * x) + 2 * high * low) + low * low;
  }

  static Real log_of_size(Complex z) {
    if (is_infinite(z)) return infinity;
    if (has_nan(z)) return nan;
    const Real larger = larger_part(z);
    const Real smaller = std::min(std::abs(z.real()), std::abs(z.imag()));
    if (larger > Real(0.625) && larger < Real(1.25)) {
      // Below a half, a square loses a bit when 1 is taken away, so it goes in two halves.
      const Real first = larger * larger;
      const Real second = smaller * smaller;
      const Real rough =
          first < Real(0.5) ? (first - Real(0.5)) + (second - Real(0.5)) : (first - 1) + second;
      return std::log1p((rough + square_error(larger)) + square_error(smaller)) / 2;
    }
    const int shift = larger > Limits::max() / 2 ? -1 : larger < Limits::min() ? Limits::digits : 0;
    return std::log(std::hypot(std::ldexp(larger, shift), std::ldexp(smaller, shift))) -
           shift * std::numbers::ln2_v<Real>;
  }

  static Complex log(Complex z) { return {log_of_size(z), std::atan2(z.imag(), z.real())}; }

  static Complex exp(Complex z) {
    if (is_undefined(z)) {
      if (z.real() == -infinity) return {0, std::copysign(Real(0), z.imag())};
      return {z.real() == infinity ? infinity : nan, zero_or_nan(z.imag())};
    }
    return {times_exp(std::cos(z.imag()), z.real()), times_exp(std::sin(z.imag()), z.real())};
  }

  static Complex sqrt(Complex z) {
    if (std::isinf(z.imag())) return {infinity, z.imag()};
    if (z.real() == infinity) return {infinity, 0 * z.imag()};
    if (z.real() == -infinity) return {0 * std::abs(z.imag()), std::copysign(infinity, z.imag())};
    if (has_nan(z)) return {nan, nan};
    const Real larger = larger_part(z);
    if (larger == 0) return {0, z.imag()};
    const int shift = larger > huge ? -1 : larger < 1 / huge ? Limits::digits : 0;
    const Real x = std::ldexp(std::abs(z.real()), 2 * shift);
    const Real y = std::ldexp(z.imag(), 2 * shift);
    const Real big = std::ldexp(std::sqrt((x + std::hypot(x, y)) / 2), -shift);
    const Real little = std::abs(z.imag()) / (2 * big);
    return {z.real() < 0 ? little : big, std::copysign(z.real() < 0 ? big : little, z.imag())};
  }

  /// (a cosh x, b sinh x)
  static Complex hyperbolic(Real x, Real a, Real b) {
    if (std::abs(x) <= exp_reach) return {a * std::cosh(x), b * std::sinh(x)};
    const Real rest = std::abs(x) - std::floor(exp_reach);
    const Real half = std::exp(std::floor(exp_reach)) / 2;
    return {times_exp(a * half, rest), times_exp((x < 0 ? -b : b) * half, rest)};
  }

  static Complex cosh(Complex z) {
    if (is_undefined(z)) {
      return {std::isinf(z.real()) ? infinity : nan, z.real() == 0 ? 0 : zero_or_nan(z.imag())};
    }
    return hyperbolic(z.real(), std::cos(z.imag()), std::sin(z.imag()));
  }

  static Complex sinh(Complex z) {
    if (is_undefined(z)) {
      return {std::isinf(z.real()) ? infinity : zero_or_nan(z.real()), zero_or_nan(z.imag())};
    }
    const Complex swapped = hyperbolic(z.real(), std::sin(z.imag()), std::cos(z.imag()));
    return {swapped.imag(), swapped.real()};
  }

  static Complex tanh(Complex z) {
    if (is_undefined(z)) {
      if (!std::isinf(z.real())) return {zero_or_nan(z.real()), zero_or_nan(z.imag())};
      return {std::copysign(Real(1), z.real()), std::copysign(Real(0), z.imag())};
    }
    const Real sine = std::sin(z.imag());
    const Real cosine = std::cos(z.imag());
    if (std::abs(z.real()) > Limits::digits / 2) {
      const Real decay = std::exp(-std::abs(z.real()));
      return {std::copysign(Real(1), z.real()), 4 * sine * cosine * decay * decay};
    }
    const Real growth = std::sinh(z.real());
    const Real divisor = growth * growth + cosine * cosine;
    return {growth * std::cosh(z.real()) / divisor, sine * cosine / divisor};
  }

  static Complex cos(Complex z) { return cosh(times_i(z)); }
  static Complex sin(Complex z) { return over_i(sinh(times_i(z))); }
  static Complex tan(Complex z) { return over_i(tanh(times_i(z))); }

  /// What asin, acos and acosh are made of.
  struct Arcs {
    Real sine;
    Real cosine;
    Real height;  ///< The size of the part that is no angle.
  };

  static Arcs arcs(Complex z) {
    const Real x = z.real();
    const Real y = std::abs(z.imag());
    if (has_nan(z) && !is_infinite(z)) return {zero_or_nan(x), x == 0 ? right_angle : nan, nan};
    if (is_infinite(z) || larger_part(z) > huge) {
      return {std::atan2(x, y), std::atan2(y, x), log_of_size(z) + std::numbers::ln2_v<Real>};
    }
    const Complex less = sqrt({1 - x, y});
    const Complex more = sqrt({1 + x, y});
    return {std::atan2(x, less.real() * more.real() + less.imag() * more.imag()),
            2 * std::atan2(less.real(), more.real()),
            std::asinh(less.real() * more.imag() + less.imag() * more.real())};
  }

  static Complex asin(Complex z) {
    const Arcs parts = arcs(z);
    return {parts.sine, std::copysign(parts.height, z.imag())};
  }

  static Complex acos(Complex z) {
    const Arcs parts = arcs(z);
    return {parts.cosine, std::copysign(parts.height, -z.imag())};
  }

  static Complex acosh(Complex z) {
    const Arcs parts = arcs(z);
    return {parts.height, std::copysign(parts.cosine, z.imag())};
  }

  static Complex atanh(Complex z) {
    const Real x = std::abs(z.real());
    const Real y = z.imag();
    if (is_infinite(z)) {
      return {std::copysign(Real(0), z.real()),
              std::isnan(y) ? nan : std::copysign(right_angle, y)};
    }
    if (has_nan(z)) return {zero_or_nan(z.real()), nan};
    if (larger_part(z) > huge) {
      const Real half_size = std::hypot(x / 2, y / 2);
      return {z.real() / 4 / half_size / half_size, std::copysign(right_angle, y)};
    }
    const Real real = x == 1 && std::abs(y) < 1 / huge
                          ? (std::numbers::ln2_v<Real> - std::log(std::abs(y))) / 2
                          : std::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return {std::copysign(real, z.real()), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }

  static Complex asinh(Complex z) { return times_i(asin(over_i(z))); }
  static Complex atan(Complex z) { return over_i(atanh(times_i(z))); }
};

}  // namespace

#define LOCUM_DEFINE(Real, name) \
  std::complex<Real> math::name(std::complex<Real> z) { return Formulas<Real>::name(z); }
#define LOCUM_DEFINE_BOTH(name) LOCUM_DEFINE(double, name) LOCUM_DEFINE(long double, name)
LOCUM_COMPLEX_FUNCTIONS(LOCUM_DEFINE_BOTH)
#undef LOCUM_DEFINE_BOTH
#undef LOCUM_DEFINE

}  // namespace locum::os
