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
  bool is_whole_number() const { return is_number() && !is_floating(common); }

  ew::Operation operation = LOCUM_EW_SCALAR;
  DType dtype = DType::f64;
  /// The type that its operands meet in. For a number, its kind: bool, i64, f64 or c128.
  DType common = dtype;
  Dims shape{};
  int depth = 1;
  bool widens = false;            ///< Its integers become f64 when they enter arithmetic.
  std::complex<double> number{};  ///< A scalar's value, or a Bessel function's order.
  std::uint64_t bits = 0;         ///< A whole number's exact value, modulo 2^64.
  Pointer first{};
  Pointer second{};
  Pointer condition{};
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

/// Wraps an operation's node, and gives it its shape. If its operands are all numbers, it is
/// computed here and now.
Expression make_expression(Node node);

/// One that may need more than its low 64 `bits`.
Expression whole_number(double size, std::uint64_t bits);

/// Whether a whole number is in the range of an integer type.
bool fits(const Node& number, DType type);

/// The type that the two meet in. A number counts only by its kind.
DType common_type(const Node& a, const Node& b);

// These apply NumPy's rules for types, and make one node at most.
Expression apply(Operation operation, const Expression& z);
/// For an operation with two values, or one with an order, which is then `a`.
Expression apply(Operation operation, const Expression& a, const Expression& b);

}  // namespace locum::ew
