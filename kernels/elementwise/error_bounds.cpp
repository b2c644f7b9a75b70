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

using Bounded = Expected;

Real extent_of(const Bounded& one) { return magnitude(one.value.number); }

Bounded leaf(const Step& step, const Value& value) {
  const Real smallest = format_of(step).smallest;
  const auto may_flush = [&](Real part) { return part != 0 && std::abs(part) < smallest; };
  const Complex z = value.number;
  return {value, may_flush(z.real()) || may_flush(z.imag()) ? 2 * smallest : 0};
}

Value scalar_value(const Step& step) {
  const DType type = type_of(step);
  return is_floating(type) ? Value{{step.real, step.imag}, type}
                           : reference::whole(detail::bits_of(step), type);
}

Value exact_value(const Step& step, const Value& a, const Value& b) {
  return reference::apply(step.operation, type_of(step), a, b, step.real);
}

/// How much a function can change while one argument varies within its radius. It is probed along
/// the axes. Every branch cut lies along an axis, so a probe crosses any cut within the radius.
template <class Function>
Real probed_spread(const Bounded& argument, Complex centre, bool periodic,
                   const Function& function) {
  const Real radius = argument.radius;
  if (radius == 0) return 0;
  if (radius > extent_of(argument) / 256 || (periodic && radius > 1.0L / 256)) return unbounded;
  const Complex z = argument.value.number;
  const std::array<Complex, 4> probes{
      Complex(z.real() + radius, z.imag()), Complex(z.real() - radius, z.imag()),
      Complex(z.real(), z.imag() + radius), Complex(z.real(), z.imag() - radius)};
  Real spread = 0;
  for (const Complex probe : std::span(probes).first(argument.value.complex() ? 4 : 2)) {
    const Real moved = magnitude(function(Value{probe, argument.value.type}) - centre);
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
  if (propagation == product) return (extent_of(a) + a.radius) * b.radius + extent_of(b) * a.radius;
  if (propagation == quotient) {
    if (b.radius >= extent_of(b) / 2) return unbounded;
    return (a.radius + magnitude(centre) * b.radius) / (extent_of(b) - b.radius);
  }
  const auto of_first = [&](const Value& z) { return exact_value(step, z, b.value).number; };
  const auto of_second = [&](const Value& w) { return exact_value(step, a.value, w).number; };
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
    units *= std::max(1.0L, extent_of(b) * std::max(1.0L, magnitude(std::log(z))));
  }
  // The reference rounds too, which counts where it is no wider than the device.
  return units * (format.epsilon + std::numeric_limits<Real>::epsilon()) * size +
         4 * format.smallest;
}

bool is_real_nan(const Value& value) { return !value.complex() && std::isnan(value.number.real()); }

/// Whether a result that is not finite stays so while the operands vary within their radii.
bool is_surely_not_finite(const Step& step, const Bounded& a, const Bounded& b) {
  if (a.radius == 0 && b.radius == 0) return true;
  const Traits& traits = traits_of(step.operation);
  // A power may be a number at single points, as for pow(1, NaN) and pow(-2, 3).
  if (traits.tolerance == Traits::Tolerance::power) return false;
  if (is_real_nan(a.value) || is_real_nan(b.value)) return true;
  if (traits.arity != 1 || a.value.complex() || a.radius > extent_of(a) / 256) return false;
  const auto outside_domain = [&](Real x) {
    return std::isnan(exact_value(step, {x}, {}).number.real());
  };
  const Real x = a.value.number.real();
  return outside_domain(x - a.radius) && outside_domain(x + a.radius);
}

/// Without a wider type, the reference may overflow on its way to a result that is finite.
bool may_have_overflowed(const Step& step, const Bounded& a, const Bounded& b,
                         const Value& result) {
  if (os::long_double_is_wide || !is_double(type_of(step)) || is_real_nan(result)) return false;
  const bool at_a_pole =
      step.operation == LOCUM_EW_DIV
          ? extent_of(b) == 0
          : traits_of(step.operation).arity == 1 && (extent_of(a) == 0 || extent_of(a) == 1);
  return is_finite(a.value.number) && is_finite(b.value.number) && !at_a_pole;
}

/// Whether a function that rises or falls with each real operand is the same throughout their
/// radii.
bool is_level(const Step& step, const Bounded& a, const Bounded& b) {
  if (a.radius == 0 && b.radius == 0) return true;
  const Value centre = exact_value(step, a.value, b.value);
  const auto moved = [](Bounded one, Real side) {
    if (one.radius > 0) one.value.number += side * one.radius;
    return one.value;
  };
  for (const Real x : {-1.0L, 1.0L}) {
    for (const Real y : {-1.0L, 1.0L}) {
      const Value corner = exact_value(step, moved(a, x), moved(b, y));
      if (corner.number != centre.number || corner.bits != centre.bits ||
          std::signbit(corner.number.real()) != std::signbit(centre.number.real())) {
        return false;
      }
    }
  }
  return true;
}

Real radius_of_comparison(const Step& step, const Bounded& a, const Bounded& b) {
  const Real reach = a.radius + b.radius;
  const bool close = std::abs(a.value.number.real() - b.value.number.real()) <= reach;
  return reach > 0 && close && step.first != step.second ? unbounded : 0;
}

/// Any device adds, multiplies and converts small whole numbers exactly. That keeps what follows
/// checkable, where it rounds or compares them.
bool is_exact_on_whole_numbers(const Step& step, const Bounded& a, const Bounded& b,
                               const Value& result) {
  const auto is_small_and_whole = [&](const Bounded& one) {
    const Real x = one.value.number.real();
    return one.radius == 0 && std::abs(x) * format_of(step).epsilon < 1 && !one.value.complex() &&
           x == static_cast<Real>(static_cast<std::int64_t>(x));
  };
  return traits_of(step.operation).units == 2 && is_small_and_whole(a) && is_small_and_whole(b) &&
         is_small_and_whole({result});
}

Real radius_of_stepwise(const Step& step, const Bounded& a, const Bounded& b, const Value& result) {
  if (traits_of(step.operation).arity == 1) return is_level(step, a, b) ? 0 : unbounded;
  const Step division{LOCUM_EW_FLOORDIV, step.dtype, 0, 0, 0, 0};
  if ((b.radius > 0 && b.radius >= extent_of(b)) || !is_level(division, a, b)) return unbounded;
  if (!is_finite(result.number) || is_exact_on_whole_numbers(step, a, b, result)) return 0;
  const Format format = format_of(step);
  const Real count = magnitude(exact_value(division, a.value, b.value).number);
  if (step.operation == LOCUM_EW_MOD) {
    return a.radius + (b.radius > 0 ? count * b.radius : 0) +
           rounding(step, a, b, magnitude(result.number));
  }
  if (count > format.largest / 2) return unbounded;
  return 16 * format.epsilon * count < 1 ? 0 : 16 * format.epsilon * count;
}

Real radius_of_rounded(const Step& step, const Bounded& a, const Bounded& b, const Value& result) {
  if (!is_finite(result.number)) {
    if (is_surely_not_finite(step, a, b) && !may_have_overflowed(step, a, b, result)) return 0;
    return unbounded;
  }
  if (!is_finite(a.value.number) || !is_finite(b.value.number)) return unbounded;
  if (is_exact_on_whole_numbers(step, a, b, result)) return 0;
  const Real size = magnitude(result.number);
  const Real inherited = spread(step, a, b, result.number);
  const Real radius = inherited + rounding(step, a, b, size + inherited);
  if (size + radius < format_of(step).largest) return radius;
  return unbounded;
}

Bounded bounded_result(const Step& step, const Bounded& a, const Bounded& b) {
  if (!a.is_bounded() || !b.is_bounded()) return {{}, unbounded};
  using enum Traits::Propagation;
  const Value result = exact_value(step, a.value, b.value);
  const Traits::Propagation propagation = traits_of(step.operation).propagation;
  if (propagation == comparison) return {result, radius_of_comparison(step, a, b)};
  if (!is_floating(result.type)) return {result, is_level(step, a, b) ? 0 : unbounded};
  if (propagation == stepwise) return {result, radius_of_stepwise(step, a, b, result)};
  if (propagation != choice) return {result, radius_of_rounded(step, a, b, result)};
  if (radius_of_comparison(step, a, b) > 0) return {result, std::max(a.radius, b.radius)};
  const bool is_first = result.number == a.value.number;
  return {result, is_real_nan(result) ? 0 : is_first ? a.radius : b.radius};
}

/// Right devices may differ in which parts of a result are infinite and which are NaN, so later
/// steps cannot be predicted from one. A real NaN leaves no such choice, nor does an exact step.
bool is_open(const Step& step, const Value& value) {
  return traits_of(step.operation).units + traits_of(step.operation).has_order() > 0 &&
         !is_finite(value.number) && !is_real_nan(value);
}

std::string text_of(const Value& value) {
  using detail::concat;
  if (is_unsigned(value.type)) return concat(value.bits);
  if (!is_floating(value.type)) return concat(static_cast<std::int64_t>(value.bits));
  return concat('(', static_cast<double>(value.number.real()), ", ",
                static_cast<double>(value.number.imag()), ')');
}

}  // namespace

Value element_at(const ArrayView& view, std::int64_t index) {
  std::int64_t offset = 0;
  for (std::size_t axis = view.rank(); axis-- > 1;) {
    offset += index % view.shape()[axis] * view.strides()[axis];
    index /= view.shape()[axis];
  }
  if (view.rank() > 0) offset += index * view.strides()[0];
  const DType type = view.dtype();
  return with_type(type, [&]<class T>(T) -> Value {
    const T element = static_cast<const T*>(view.data())[offset];
    if constexpr (std::is_integral_v<T>) {
      return {static_cast<Real>(element), type,
              static_cast<std::uint64_t>(std::int64_t{0} + element)};
    } else {
      return {Complex(element), type};
    }
  });
}

Expected expected_element(const Steps& steps, std::span<const ArrayView> operands,
                          std::int64_t index, std::vector<Expected>& room) {
  const auto value_of = [&](const Step& step) -> Bounded {
    if (step.operation == LOCUM_EW_SCALAR) return leaf(step, scalar_value(step));
    if (step.operation == LOCUM_EW_ARRAY) {
      const Value element = element_at(operands[step.first], index);
      if (element.type == DType::boolean)
        return {reference::whole(element.bits != 0, element.type)};
      return leaf(step, element);
    }
    if (step.operation != LOCUM_EW_WHERE)
      return bounded_result(step, room[step.first],
                            step.second < 0 ? Bounded{} : room[step.second]);
    const Bounded& condition = room[detail::condition_of(step)];
    return condition.is_bounded() ? room[condition.value.bits != 0 ? step.first : step.second]
                                  : condition;
  };
  room.clear();
  for (const Step& step : steps) {
    Bounded value = value_of(step);
    if (is_open(step, value.value) && &step != &steps.back()) value.radius = unbounded;
    room.push_back(value);
  }
  return room.back();
}

Fault check_element(const Expected& expected, const ArrayView& output, std::int64_t index) {
  if (!expected.is_bounded()) return std::nullopt;
  const Value actual = element_at(output, index);
  const Complex centre = expected.value.number;
  const bool right = !is_floating(actual.type) ? actual.bits == expected.value.bits
                     : is_finite(centre) ? magnitude(actual.number - centre) <= expected.radius
                                         : !is_finite(actual.number);
  if (right) return std::nullopt;
  return detail::concat("element ", index, " is ", text_of(actual), ", not ",
                        text_of(expected.value));
}

}  // namespace locum::ew
