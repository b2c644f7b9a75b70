// The table of operations in elementwise.h, for locum's own C++. It is not part of the interface.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "locum/tasks/elementwise.h"

namespace locum::detail {

struct OperationTraits {
  /// How a text writes the operation.
  enum class Syntax {
    none,     ///< It has no name there: a leaf, a conversion or an operator.
    call,     ///< name(a), name(a, b) and so on.
    ordered,  ///< name(n, z), where n is a whole number that the step carries in `real`.
  };
  /// The types that it takes.
  enum class Types {
    numbers,
    inexact,  ///< Integers become floating-point.
    floats,   ///< Likewise, and complex numbers are refused.
    reals,    ///< Complex numbers are refused.
    bits,     ///< Integers and bool alone.
  };
  /// What is done with a real operand.
  enum class Reals {
    kept,        ///< It stays real, even beside a complex one.
    divisor,     ///< The second stays real. The first takes the result's type.
    promoted,    ///< It takes the result's type.
    to_complex,  ///< It is made complex, because backends have only the complex operation.
    identity,    ///< It is the result, and no step is made.
  };
  /// The result's type, given the common type of the operands.
  enum class Result { common, real, complex, boolean };
  /// How errors in the operands reach the result.
  enum class Propagation {
    sum,  ///< They add up, at worst.
    product,
    quotient,
    smooth,    ///< Found by probing the function, if they are small beside the operand.
    periodic,  ///< Likewise, if they are also small beside 1.
    comparison,
    choice,    ///< The result is one of the operands.
    stepwise,  ///< The function jumps, and nothing is known if a jump is within reach.
  };
  /// What the operation's own error is measured against.
  enum class Tolerance {
    result,  ///< `units` in the last place of the result's magnitude.
    power,   ///< That, times max(1, |w|, |w log z|).
    bessel,  ///< A fixed share of the function's envelope. `units` is not used.
  };

  constexpr bool is_leaf() const { return arity == 0; }
  constexpr bool has_order() const { return syntax == Syntax::ordered; }
  /// Whether it computes in f64 whatever its type, on a device that can.
  constexpr bool prefers_doubles() const { return tolerance == Tolerance::bessel; }
  /// Whether it takes longer than moving its operands, as a polynomial or a root does.
  constexpr bool is_costly() const { return real_cost >= 40; }
  /// Whether it is as long as several such functions.
  constexpr bool is_very_costly() const { return real_cost >= 200; }

  std::string_view name;  ///< In program keys, in texts, and in the names of OpenCL functions.
  int arity;              ///< The steps that it reads.
  Syntax syntax;
  Types types;
  Reals reals;
  Result result;
  int real_cost;  ///< Floating-point operations for a real result, roughly.
  int complex_cost;
  Propagation propagation;
  Tolerance tolerance;
  int units;  ///< 0 if it is exact.
};

/// Indexed by the LOCUM_EW_ constants.
inline constexpr auto operation_table = [] {
  using T = OperationTraits;
  std::array<T, LOCUM_EW2_OPERATION_COUNT> table{};
  // clang-format off
#define LOCUM_EW_TRAITS(unused, constant, value, name, arity, syntax, types, reals, result,       \
                        real_cost, complex_cost, propagation, tolerance, units)                   \
  table.at(value) = {name, arity, T::Syntax::syntax, T::Types::types, T::Reals::reals,            \
                     T::Result::result, real_cost, complex_cost, T::Propagation::propagation,     \
                     T::Tolerance::tolerance, units};
  // clang-format on
  LOCUM_EW_TABLE(LOCUM_EW_TRAITS, 0)
  LOCUM_EW2_TABLE(LOCUM_EW_TRAITS, 0)
#undef LOCUM_EW_TRAITS
  for (const T& row : table) {
    if (row.name.empty()) throw "two operations have one value";  // Which fails the build.
  }
  return table;
}();

constexpr const OperationTraits& traits_of(std::int32_t operation) {
  return operation_table.at(static_cast<std::size_t>(operation));
}

/// The value of a SCALAR step of an integer type or bool, extended to 64 bits.
constexpr std::uint64_t bits_of(const locum_ew_step& step) {
  return static_cast<std::uint64_t>(step.real) | static_cast<std::uint64_t>(step.imag) << 32;
}

/// The step that a WHERE step takes its condition from.
constexpr std::int32_t condition_of(const locum_ew_step& step) {
  return static_cast<std::int32_t>(step.real);
}

}  // namespace locum::detail
