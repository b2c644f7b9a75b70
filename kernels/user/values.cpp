// Converts a by-value argument to its parameter's type.
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "locum/text.hpp"
#include "user/plan.hpp"

namespace locum::user {
namespace {

using Number = std::variant<std::int64_t, std::uint64_t, double>;

template <class T>
void append_lanes(std::vector<Number>& lanes, T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    lanes.emplace_back(std::conditional_t<std::is_integral_v<T>, Wide, double>{value});
  } else {
    lanes.insert(lanes.end(), {double{value.real()}, double{value.imag()}});
  }
}

/// A copy of the argument, if it is an array of `most` elements or fewer.
std::optional<Array> small_array(const Argument& given, std::int64_t most) {
  return std::visit(
      [&]<class T>(const T& value) -> std::optional<Array> {
        if constexpr (std::convertible_to<T, Input>) {
          if (value.size() > most) return std::nullopt;
          const ArrayView view = Input(value).view();
          if (view.data() == nullptr) return std::nullopt;
          Array dense(view.dtype(), view.shape());
          copy(view, dense);
          return dense;
        }
        return std::nullopt;
      },
      given.value());
}

std::vector<Number> lanes_of(const Argument& given, std::int64_t most) {
  std::vector<Number> lanes;
  if (const auto array = small_array(given, most)) {
    with_type(array->dtype(), [&]<class T>(T) {
      for (const T value : array->template values<T>()) append_lanes(lanes, value);
    });
  }
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (Element<T>) append_lanes(lanes, value);
      },
      given.value());
  return lanes;
}

template <class To, class From>
bool fits_in(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    const auto wide = static_cast<double>(value);
    return !std::isfinite(wide) || std::isfinite(static_cast<To>(wide));
  } else if constexpr (std::is_floating_point_v<From>) {
    return std::trunc(value) == value && value >= static_cast<double>(Limits::min()) &&
           value < std::ldexp(1.0, Limits::digits);
  } else {
    return std::in_range<To>(value);
  }
}

template <class To>
To converted(const Number& number) {
  return std::visit(
      [](auto value) {
        if (!fits_in<To>(value)) throw Refusal(detail::concat("cannot hold ", value));
        return static_cast<To>(value);
      },
      number);
}

}  // namespace

std::uint64_t convert_value(const Parameter& parameter, const Argument& given,
                            std::span<unsigned char> bytes) {
  const std::vector<Number> lanes = lanes_of(given, parameter.lanes);
  if (std::ssize(lanes) != parameter.lanes) {
    const std::string wanted =
        parameter.lanes == 1 ? "a real number" : detail::concat(parameter.lanes, " numbers");
    throw Refusal(detail::concat("takes ", wanted, ", and got ", describe(given)));
  }
  std::uint64_t sum = 0;
  with_type(parameter.dtype.value(), [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const T value = converted<T>(lanes[lane]);
        std::uint64_t bits = 0;  // Only a little-endian host may use a device.
        std::memcpy(&bits, &value, sizeof value);
        std::memcpy(&bytes[lane * sizeof value], &value, sizeof value);
        sum += bits;
      }
    }
  });
  return sum;
}

}  // namespace locum::user
