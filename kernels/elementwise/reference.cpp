// The reference: the C library in long double, and Bessel functions by methods of its own.
#include "elementwise/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "platform/numbers.hpp"

namespace locum::ew::reference {
namespace {

constexpr Real pi = std::numbers::pi_v<Real>;
constexpr Real infinity = std::numeric_limits<Real>::infinity();
constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
constexpr Complex i(0, 1);

bool is_finite(Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// Hankel's expansion of the function of the first kind (`kind` = 1) or the second (-1).
Complex hankel_expansion(int n, Complex z, Real kind) {
  Complex sum = 0;
  Complex term = 1;
  for (int k = 1; k < 60 && std::norm(term) > 1e-44L; ++k) {
    sum += term;
    term *= kind * i * (Real(4 * n * n - (2 * k - 1) * (2 * k - 1)) / (8 * k)) / z;
  }
  const Complex phase = std::polar(1.0L, -kind * pi * ((2 * n + 1) % 8) / 4);
  return os::math::sqrt(2 / pi) / os::math::sqrt(z) * os::math::exp(kind * i * z) * phase * sum;
}

/// Miller's recurrence on the ratios J(k) / J(k-1), with exp(-iz) = J(0) + 2 sum (-i)^k J(k).
Complex besselj_by_recurrence(int n, Complex z) {
  const Complex two_over_z = 2.0L / z;
  Complex ratio = 0;
  Complex sum = 1;
  Complex product = 1;
  for (int k = n + 60 + static_cast<int>(1.2L * std::abs(z)); k > 0; --k) {
    const Complex inverse = Real(k) * two_over_z - ratio;
    ratio = os::long_double_is_wide ? std::conj(inverse) / std::norm(inverse)
                                    : os::math::divide(Complex(1), inverse);
    sum = 1.0L - i * ratio * sum;
    if (k <= n) product *= ratio;
  }
  return os::math::exp(-i * z) / (2.0L * sum - 1.0L) * product;
}

/// Hankel's integral of exp(-s^2) s^2n (1 + i s^2 / 2z)^(n - 1/2), by trapezoids, for Im z >= 0.
Complex hankel_by_integral(int n, Complex z) {
  constexpr Real step = 0.125L;
  Complex sum = 0;
  for (int k = 0; k < 56; ++k) {
    const Real square = k * k * step * step;
    const Complex root = os::math::sqrt(1.0L + i * square / (2.0L * z));
    sum += (k == 0 ? 1 : 2) * os::math::exp(-square) * (n == 0 ? 1.0L / root : 2 * square * root);
  }
  const Complex phase = std::polar(1.0L, -pi * (2 * n + 1) / 4);
  return os::math::sqrt(2.0L) / pi / os::math::sqrt(z) * os::math::exp(i * z) * phase * step * sum;
}

/// J + iY, from the power series of both.
Complex hankel_by_series(int n, Complex z) {
  const Complex half = z / 2.0L;
  Complex term = n == 0 ? 1 : half;
  Complex j = 0;
  Complex y = n == 0 ? 0 : -1.0L / half;
  Real harmonic = n;  // The sum of the harmonic numbers of k and k + n.
  for (int k = 1; k < 20; ++k) {
    j += term;
    y -= harmonic * term;
    term *= -half * half / Real(k * (k + n));
    harmonic += 1.0L / k + 1.0L / (k + n);
  }
  y += 2.0L * (os::math::log(half) + std::numbers::egamma_v<Real>)*j;
  return j + i * y / pi;
}

Complex hankel1(int n, Complex z) {
  if (!is_finite(z)) return {not_a_number, not_a_number};
  if (z == 0.0L) return {n == 0 ? 1.0L : 0.0L, -infinity};
  if (std::abs(z) < 2) return hankel_by_series(n, z);
  if (!std::signbit(z.imag())) return hankel_by_integral(n, z);
  return 2.0L * besselj(n, z) - std::conj(hankel_by_integral(n, std::conj(z)));
}

Complex power(Complex z, Complex w) {
  if (w == 0.0L) return 1;
  if (z == 0.0L && w.real() > 0) return 0;
  return os::math::exp(w * os::math::log(z));
}
Real power(Real x, Real y) { return std::pow(x, y); }

Complex quotient(Complex z, Complex w) { return os::math::divide(z, w); }
Complex quotient(Complex z, Real y) { return z / y; }
Real quotient(Real x, Real y) { return x / y; }

/// Has the divisor's sign.
Real remainder_of(Real x, Real y) {
  const Real rest = std::fmod(x, y);
  return rest == 0 ? std::copysign(Real(0), y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

Real floored_quotient(Real x, Real y) {
  if (y == 0) return x / y;
  const Real rest = std::fmod(x, y);
  const Real count = std::nearbyint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
  return count == 0 ? std::copysign(Real(0), x / y) : count;
}

/// Integers as a sign and a size, in which nothing can overflow.
struct SignedSize {
  explicit SignedSize(const Value& value)
      : negative(value.number.real() < 0), size(negative ? 0 - value.bits : value.bits) {}

  bool negative;
  std::uint64_t size;
};

std::uint64_t floored_quotient(const Value& a, const Value& b) {
  const SignedSize x(a);
  const SignedSize y(b);
  if (y.size == 0) return 0;
  if (x.negative == y.negative) return x.size / y.size;
  return 0 - x.size / y.size - (x.size % y.size != 0 ? 1 : 0);
}

std::uint64_t whole_power(const Value& a, const Value& b) {
  if (SignedSize(b).negative && SignedSize(a).size != 1) return 0;
  std::uint64_t result = 1;
  for (int bit = 63; bit >= 0; --bit) result *= result * ((b.bits >> bit & 1) != 0 ? a.bits : 1);
  return result;
}

std::uint64_t saturated(Real x, DType type) {
  const int digits = 8 * static_cast<int>(size_of(type)) - (is_unsigned(type) ? 0 : 1);
  const std::uint64_t greatest = ~std::uint64_t{0} >> (64 - digits);
  if (std::isnan(x) || (x <= 0 && is_unsigned(type))) return 0;
  if (std::abs(x) >= std::ldexp(Real(1), digits)) return x > 0 ? greatest : ~greatest;
  return x < 0 ? 0 - static_cast<std::uint64_t>(-x) : static_cast<std::uint64_t>(x);
}

bool is_less(const Value& a, const Value& b) {
  if (is_floating(a.type) || SignedSize(a).negative != SignedSize(b).negative)
    return a.number.real() < b.number.real();
  return a.bits < b.bits;
}

bool is_equal(const Value& a, const Value& b) {
  return is_floating(a.type) ? a.number == b.number : a.bits == b.bits;
}

/// An operation that gives an integer or a bool.
std::uint64_t exact(Operation operation, DType type, const Value& a, const Value& b) {
  // clang-format off
  switch (operation) {
    case LOCUM_EW_ADD: return a.bits + b.bits;
    case LOCUM_EW_SUB: return a.bits - b.bits;
    case LOCUM_EW_MUL: return a.bits * b.bits;
    case LOCUM_EW_POW: return whole_power(a, b);
    case LOCUM_EW_CAST: return is_floating(a.type) ? saturated(a.number.real(), type) : a.bits;
    case LOCUM_EW_NEG: return 0 - a.bits;
    case LOCUM_EW_IMAG: return 0;
    case LOCUM_EW_ABS: return SignedSize(a).size;
    case LOCUM_EW_LT: return is_less(a, b);
    case LOCUM_EW_LE: return is_less(a, b) || is_equal(a, b);
    case LOCUM_EW_EQ: return is_equal(a, b);
    case LOCUM_EW_NE: return !is_equal(a, b);
    case LOCUM_EW_AND: return a.bits & b.bits;
    case LOCUM_EW_OR: return a.bits | b.bits;
    case LOCUM_EW_XOR: return a.bits ^ b.bits;
    case LOCUM_EW_MINIMUM: return is_less(a, b) ? a.bits : b.bits;
    case LOCUM_EW_MAXIMUM: return is_less(b, a) ? a.bits : b.bits;
    case LOCUM_EW_FLOORDIV: return floored_quotient(a, b);
    case LOCUM_EW_MOD: return b.bits == 0 ? 0 : a.bits - floored_quotient(a, b) * b.bits;
    default: return a.bits;  // Rounding an integer, or taking its real part.
  }
  // clang-format on
}

struct Arguments {
  Value a;
  Value b;
  int order;
};

/// Calls `function` with the value as the `Real` or `Complex` that it is. So, as in C, a real
/// operand is not made complex first.
template <class Function>
Complex visit(const Value& z, const Function& function) {
  return z.complex() ? Complex(function(z.number)) : Complex(function(z.number.real()));
}

template <class Function>
Complex visit(const Arguments& in, const Function& function) {
  return visit(in.a, [&](auto a) { return visit(in.b, [&](auto b) { return function(a, b); }); });
}

struct Definition {
  std::string_view name;
  Complex (*compute)(const Arguments& in);
};

// clang-format off
#define LOCUM_BINARY(name, formula) \
  Definition{name, [](const Arguments& in) { return visit(in, [](auto a, auto b) { return formula; }); }}
#define LOCUM_UNARY(name, formula) \
  Definition{name, [](const Arguments& in) { return visit(in.a, [&](auto z) { return formula; }); }}
#define LOCUM_REAL(name, formula) \
  Definition{name, [](const Arguments& in) { \
    [[maybe_unused]] const Real x = in.a.number.real(), y = in.b.number.real(); \
    return Complex(formula); }}
#define LOCUM_STANDARD(function) LOCUM_UNARY(#function, os::math::function(z))

// Backends choose their code by an operation's constant. These go by its name, and a standard
// function is called by that very name, so a backend's wrong choice cannot be repeated here.
constexpr std::array definitions{
    LOCUM_BINARY("add", a + b),
    LOCUM_BINARY("sub", a + -b),
    LOCUM_BINARY("mul", a * b),
    LOCUM_BINARY("div", quotient(a, b)),
    LOCUM_BINARY("pow", power(decltype(a + b)(a), decltype(a + b)(b))),
    LOCUM_UNARY("cast", z),
    LOCUM_UNARY("neg", -z),
    LOCUM_UNARY("conj", in.a.complex() ? std::conj(Complex(z)) : z),
    LOCUM_UNARY("arg", std::arg(Complex(z))),
    LOCUM_UNARY("besselj", besselj(in.order, z)),
    LOCUM_UNARY("hankel1", hankel1(in.order, z)),
    LOCUM_STANDARD(real), LOCUM_STANDARD(imag), LOCUM_STANDARD(abs),
    LOCUM_STANDARD(sqrt), LOCUM_STANDARD(exp), LOCUM_STANDARD(log),
    LOCUM_STANDARD(sin), LOCUM_STANDARD(cos), LOCUM_STANDARD(tan),
    LOCUM_STANDARD(sinh), LOCUM_STANDARD(cosh), LOCUM_STANDARD(tanh),
    LOCUM_STANDARD(asin), LOCUM_STANDARD(acos), LOCUM_STANDARD(atan),
    LOCUM_STANDARD(asinh), LOCUM_STANDARD(acosh), LOCUM_STANDARD(atanh),
    LOCUM_REAL("minimum", x < y || std::isnan(x) ? x : y),
    LOCUM_REAL("maximum", x > y || std::isnan(x) ? x : y),
    LOCUM_REAL("floordiv", floored_quotient(x, y)), LOCUM_REAL("mod", remainder_of(x, y)),
    LOCUM_REAL("floor", std::floor(x)), LOCUM_REAL("ceil", std::ceil(x)),
    LOCUM_REAL("round", std::nearbyint(x)), LOCUM_REAL("trunc", std::trunc(x)),
    LOCUM_REAL("atan2", std::atan2(x, y)), LOCUM_REAL("hypot", std::hypot(x, y)),
    LOCUM_REAL("log1p", std::log1p(x)), LOCUM_REAL("expm1", std::expm1(x)),
    LOCUM_REAL("log2", std::log2(x)), LOCUM_REAL("log10", std::log10(x)),
    LOCUM_REAL("complex", Complex(x, y)),
};
// clang-format on
#undef LOCUM_STANDARD
#undef LOCUM_REAL
#undef LOCUM_UNARY
#undef LOCUM_BINARY

/// For each floating-point operation, its place in `definitions`. One that has none fails the
/// build.
constexpr auto definition_index = [] {
  std::array<std::size_t, LOCUM_EW2_OPERATION_COUNT> index{};
  for (Operation operation = 0; operation < LOCUM_EW2_OPERATION_COUNT; ++operation) {
    const Traits& traits = traits_of(operation);
    const bool rounds = !traits.is_leaf() && traits.arity < 3 &&
                        traits.types != Traits::Types::bits &&
                        traits.result != Traits::Result::boolean;
    while (rounds && definitions.at(index[operation]).name != traits.name) {
      ++index[operation];
    }
  }
  return index;
}();

}  // namespace

Complex besselj(int order, Complex z) {
  if (std::isinf(z.real()) && z.imag() == 0) return 0;
  if (!is_finite(z)) return {not_a_number, not_a_number};
  if (z == 0.0L) return order == 0 ? 1 : 0;
  const Real parity = order % 2 == 0 ? 1 : -1;
  if (order < 0) return parity * besselj(-order, z);
  if (z.real() < 0) return parity * besselj(order, -z);
  if (z.imag() < 0) return std::conj(besselj(order, std::conj(z)));
  const Complex result =
      std::abs(z) < std::max(30, order * order / 8)
          ? besselj_by_recurrence(order, z)
          : (hankel_expansion(order, z, 1) + hankel_expansion(order, z, -1)) / 2.0L;
  return z.imag() == 0 ? result.real() : result;
}

Value whole(std::uint64_t bits, DType type) {
  const auto spare = type == DType::boolean ? 63 : 64 - 8 * size_of(type);
  if (type >= DType::u8) {
    bits = bits << spare >> spare;
    return {static_cast<Real>(bits), type, bits};
  }
  const std::int64_t value = static_cast<std::int64_t>(bits << spare) >> spare;
  return {static_cast<Real>(value), type, static_cast<std::uint64_t>(value)};
}

Value apply(Operation operation, DType type, const Value& a, const Value& b, double order) {
  if (!is_floating(type)) return whole(exact(operation, type, a, b), type);
  return {definitions[definition_index.at(operation)].compute({a, b, static_cast<int>(order)}),
          type};
}

}  // namespace locum::ew::reference
