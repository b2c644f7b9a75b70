// Carries a bound on the rounding error through the steps, beside the reference value.
#include "elementwise/error_bounds.hpp"

#include <cmath>
#include <limits>

#include "locum/text.hpp"
#include "platform/numbers.hpp"

namespace locum::ew {
namespace {

using reference::Complex;
using reference::Real;
using reference::Value;

constexpr Real unbounded = std::numeric_limits<Real>::infinity();

struct Format {
  Real epsilon;
  Real smallest;  ///< Normal number. A device may flush what is below it.
  Real largest;
};

template <class T>
constexpr Format format_for{std::numeric_limits<T>::epsilon(), std::numeric_limits<T>::min(),
                            std::numeric_limits<T>::max()};

Format format_of(const Step& step) {
  return is_double(type_of(step)) ? format_for<double> : format_for<float>;
}

Real magnitude(Complex z) {
  if constexpr (!os::long_double_is_wide) return std::hypot(z.real(), z.imag());
  return std::sqrt(z.real() * z.real() + z.imag() * z.imag());
}

bool is_finite(Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// A value, and how far from it a right device may be.
struct Bounded {
  Value value{};
  Real radius = 0;

  Real size() const { return magnitude(value.number); }
};

Bounded leaf(const Step& step, Complex number) {
  const Real smallest = format_of(step).smallest;
  const auto may_flush = [&](Real part) { return part != 0 && std::abs(part) < smallest; };
  return {{number, is_complex(type_of(step))},
          may_flush(number.real()) || may_flush(number.imag()) ? 2 * smallest : 0};
}

/// How much a function can change while one argument varies within its radius. It is probed along
/// the axes. Every branch cut lies along an axis, so a probe crosses any cut within the radius.
template <class Function>
Real probed_spread(const Bounded& argument, Complex centre, bool periodic,
                   const Function& function) {
  const Real radius = argument.radius;
  if (radius == 0) return 0;
  if (radius > argument.size() / 256 || (periodic && radius > 1.0L / 256)) return unbounded;
  const auto [z, complex] = argument.value;
  const std::array<Complex, 4> probes{
      Complex(z.real() + radius, z.imag()), Complex(z.real() - radius, z.imag()),
      Complex(z.real(), z.imag() + radius), Complex(z.real(), z.imag() - radius)};
  Real spread = 0;
  for (const Complex probe : std::span(probes).first(complex ? 4 : 2)) {
    const Real moved = magnitude(function(Value{probe, complex}) - centre);
    if (!(moved <= magnitude(centre) / 32)) return unbounded;
    spread = std::max(spread, moved);
  }
  return 1.5L * spread;  // The worst direction may lie between the axes.
}

/// The error that a step inherits.
Real spread(const Step& step, const Bounded& a, const Bounded& b, Complex centre) {
  const Operation operation = step.operation;
  using enum Traits::Propagation;
  const Traits::Propagation propagation = traits_of(operation).propagation;
  if (propagation == sum) return a.radius + b.radius;
  if (propagation == product) return (a.size() + a.radius) * b.radius + b.size() * a.radius;
  if (propagation == quotient) {
    if (b.radius >= b.size() / 2) return unbounded;
    return (a.radius + magnitude(centre) * b.radius) / (b.size() - b.radius);
  }
  const auto of_first = [&](const Value& z) {
    return reference::apply(operation, z, b.value, step.real);
  };
  const auto of_second = [&](const Value& w) { return reference::apply(operation, a.value, w, 0); };
  return probed_spread(a, centre, propagation == periodic, of_first) +
         probed_spread(b, centre, false, of_second);
}

/// The error that a step may add: twice what is promised, so that a near miss raises no alarm.
Real rounding(const Step& step, const Bounded& a, const Bounded& b, Real size) {
  const Format format = format_of(step);
  const Complex z = a.value.number;
  const Traits& traits = traits_of(step.operation);
  if (traits.tolerance == Traits::Tolerance::bessel) {
    // Near a zero, J of the next order gives the envelope, since their zeros are far apart. H has
    // zeros only below the real axis.
    const int order = std::abs(static_cast<int>(step.real));
    const bool has_zeros = step.operation == LOCUM_EW_BESSELJ || std::signbit(z.imag());
    const Real envelope = size + (has_zeros ? 2 * magnitude(reference::besselj(order + 1, z)) : 0);
    return envelope * (is_double(type_of(step)) ? 2e-12L : 2e-5L) + 4 * format.smallest;
  }
  if (traits.units == 0) return 0;
  Real units = 2 * traits.units;
  if (traits.tolerance == Traits::Tolerance::power) {
    units *= std::max(1.0L, b.size() * std::max(1.0L, magnitude(std::log(z))));
  }
  // The reference rounds too, which counts where it is no wider than the device.
  return units * (format.epsilon + std::numeric_limits<Real>::epsilon()) * size +
         4 * format.smallest;
}

bool is_real_nan(const Value& value) { return !value.complex && std::isnan(value.number.real()); }

/// Whether a result that is not finite stays so while the operands vary within their radii.
bool is_surely_not_finite(const Step& step, const Bounded& a, const Bounded& b) {
  if (a.radius == 0 && b.radius == 0) return true;
  const Traits& traits = traits_of(step.operation);
  // A power may be a number at single points, as for pow(1, NaN) and pow(-2, 3).
  if (traits.tolerance == Traits::Tolerance::power) return false;
  if (is_real_nan(a.value) || is_real_nan(b.value)) return true;
  if (traits.arity != 1 || a.value.complex || a.radius > a.size() / 256) return false;
  const auto outside_domain = [&](Real x) {
    return std::isnan(reference::apply(step.operation, {x, false}, {}, step.real).real());
  };
  const Real x = a.value.number.real();
  return outside_domain(x - a.radius) && outside_domain(x + a.radius);
}

/// Without a wider type, the reference may overflow on its way to a result that is finite.
bool may_have_overflowed(const Step& step, const Bounded& a, const Bounded& b,
                         const Value& result) {
  if (os::long_double_is_wide || !is_double(type_of(step)) || is_real_nan(result)) return false;
  const bool at_a_pole = step.operation == LOCUM_EW_DIV ? b.size() == 0
                                                        : traits_of(step.operation).arity == 1 &&
                                                              (a.size() == 0 || a.size() == 1);
  return is_finite(a.value.number) && is_finite(b.value.number) && !at_a_pole;
}

Bounded apply(const Step& step, const Bounded& a, const Bounded& b) {
  const Complex centre = reference::apply(step.operation, a.value, b.value, step.real);
  Bounded result{{centre, is_complex(type_of(step))}, unbounded};
  if (!is_finite(centre)) {
    if (is_surely_not_finite(step, a, b) && !may_have_overflowed(step, a, b, result.value)) {
      result.radius = 0;
    }
  } else if (is_finite(a.value.number) && is_finite(b.value.number)) {
    const Real inherited = spread(step, a, b, centre);
    const Real radius = inherited + rounding(step, a, b, result.size() + inherited);
    if (result.size() + radius < format_of(step).largest) result.radius = radius;
  }
  return result;
}

std::string text_of(Complex z) {
  return detail::concat('(', static_cast<double>(z.real()), ", ", static_cast<double>(z.imag()),
                        ')');
}

}  // namespace

Complex element_at(const ArrayView& view, std::int64_t index) {
  std::int64_t offset = 0;
  for (std::size_t axis = view.rank(); axis-- > 0;) {
    offset += index % view.shape()[axis] * view.strides()[axis];
    index /= view.shape()[axis];
  }
  if (view.dtype() == DType::f32) return view.data<float>()[offset];
  if (view.dtype() == DType::f64) return view.data<double>()[offset];
  if (view.dtype() == DType::c64) return view.data<std::complex<float>>()[offset];
  return view.data<std::complex<double>>()[offset];
}

Expected expected_element(const Steps& steps, std::span<const ArrayView> operands,
                          std::int64_t index) {
  std::vector<Bounded> values;
  values.reserve(steps.size());
  for (const Step& step : steps) {
    const Bounded value =
        step.operation == LOCUM_EW_ARRAY ? leaf(step, element_at(operands[step.first], index))
        : step.operation == LOCUM_EW_SCALAR
            ? leaf(step, {step.real, step.imag})
            : apply(step, values[step.first], step.second < 0 ? Bounded{} : values[step.second]);
    // Right devices may differ in which parts of a result are infinite and which are NaN, so later
    // steps cannot be predicted from one. A real NaN leaves no such choice.
    const bool is_open = !traits_of(step.operation).is_leaf() && !is_finite(value.value.number) &&
                         !is_real_nan(value.value);
    if (value.radius == unbounded || (is_open && &step != &steps.back())) return {0, unbounded};
    values.push_back(value);
  }
  return {values.back().value.number, values.back().radius};
}

Fault check_element(const Expected& expected, const ArrayView& output, std::int64_t index) {
  if (!expected.is_bounded()) return std::nullopt;
  const Complex actual = element_at(output, index);
  const bool right = is_finite(expected.centre)
                         ? magnitude(actual - expected.centre) <= expected.radius
                         : !is_finite(actual);
  if (right) return std::nullopt;
  return detail::concat("element ", index, " is ", text_of(actual), ", not ",
                        text_of(expected.centre));
}

}  // namespace locum::ew
