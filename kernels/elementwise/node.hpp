// The graph behind an `Expression`. Types, shapes and constants are settled as it is built.
#pragma once

#include <optional>

#include "elementwise/operations.hpp"
#include "locum/elementwise.hpp"
#include "platform/float_mode.hpp"

namespace locum::detail {

struct ExpressionNode {
  using Pointer = std::shared_ptr<const ExpressionNode>;

  static const Pointer& of(const Expression& expression) { return expression.node_; }
  static Expression wrap(const Pointer& node) { return Expression(node); }

  /// A number has no precision of its own until it meets an array.
  bool is_number() const { return operation == LOCUM_EW_SCALAR; }

  ew::Operation operation = LOCUM_EW_SCALAR;
  DType dtype = DType::f64;
  Dims shape{};
  int depth = 1;
  std::complex<double> number{};  ///< A scalar's value, or a Bessel function's order.
  Pointer first{};
  Pointer second{};
  std::optional<Input> array{};
};

}  // namespace locum::detail

namespace locum::ew {

using Node = detail::ExpressionNode;

/// Numbers are read, folded and narrowed before there is a `Job` to set aside the host's rounding
/// mode and traps.
using DefaultArithmetic = os::DefaultFloatMode;

/// Throws the `Error` for a bad argument.
[[noreturn]] void refuse(const std::string& message);
[[noreturn]] void refuse_too_many_steps();

Expression apply(Operation operation, const Expression& z);
/// For an operation with two values, or one with an order, which is then `a`.
Expression apply(Operation operation, const Expression& a, const Expression& b);

/// The shape that both broadcast to, if there is one.
std::optional<Dims> broadcast(const Dims& a, const Dims& b);

}  // namespace locum::ew
