// Makes the nodes of an expression, and does the arithmetic on plain numbers.
#include "elementwise/node.hpp"

#include <cmath>

#include "elementwise/reference.hpp"
#include "internal/layouts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum {
namespace ew {
namespace {

Expression wrapped(Node&& node) {
  return Node::wrap(std::make_shared<const Node>(std::move(node)));
}

/// The type in which an operation on whole numbers is exact, if there is one. Sums, products,
/// powers and bits are right modulo 2^64 whatever their size.
std::optional<DType> exact_type(const Node& node) {
  const Operation operation = node.operation;
  if (is_floating(node.common) || (operation == LOCUM_EW_POW && node.second->number.real() < 0))
    return std::nullopt;
  if (operation <= LOCUM_EW_NEG || traits_of(operation).types == Traits::Types::bits)
    return DType::u64;
  for (const DType type : {DType::i64, DType::u64}) {
    if (fits(*node.first, type) && (!node.second || fits(*node.second, type))) return type;
  }
  return std::nullopt;
}

/// `type` is that of the operands, or by default their own.
reference::Value computed(const Node& node, std::optional<DType> type) {
  const auto value_of = [&](const Node::Pointer& number) {
    if (!number) return reference::Value{};
    return type ? reference::whole(number->bits, *type)
                : reference::Value{number->number,
                                   is_complex(number->dtype) ? DType::c128 : DType::f64};
  };
  return reference::apply(node.operation,
                          node.dtype == DType::boolean ? node.dtype : type.value_or(node.dtype),
                          value_of(node.first), value_of(node.second), node.number.real());
}

/// As in Python, a negative number has ones to the left for ever.
double size_of_bits(const Node& node, std::uint64_t bits) {
  const auto sign_of = [](const Node& one) {
    if (!fits(one, DType::i64) && !fits(one, DType::u64)) refuse("a number has more than 64 bits");
    return reference::whole(one.number.real() < 0, DType::boolean);
  };
  const bool negative = reference::apply(node.operation, DType::boolean, sign_of(*node.first),
                                         sign_of(*node.second), 0)
                            .bits != 0;
  return negative ? -static_cast<double>(~bits) - 1 : static_cast<double>(bits);
}

Node folded(const Node& node) {
  const DefaultArithmetic mode;
  const std::optional<DType> exact = exact_type(node);
  const reference::Value value = computed(node, exact);
  Node result{
      .dtype = node.dtype, .number = std::complex<double>(value.number), .bits = value.bits};
  if (!is_complex(node.dtype)) result.number.imag(0);
  if (!exact || node.dtype == DType::boolean) return result;
  result.common = DType::i64;
  // The bits may have wrapped, so the size, and the sign of a zero, are worked out apart.
  if (node.operation <= LOCUM_EW_NEG)
    result.number = static_cast<double>(computed(node, std::nullopt).number.real());
  if (traits_of(node.operation).types == Traits::Types::bits)
    result.number = size_of_bits(node, value.bits);
  return result;
}

}  // namespace

void refuse(const std::string& message) { throw Error(Outcome::bad_argument, message); }

void refuse_too_many_steps() {
  refuse(
      detail::concat("the expression has more than ", Expression::max_steps, " steps, the limit"));
}

Expression make_expression(Node node) {
  bool only_numbers = node.operation != LOCUM_EW_CAST && node.operation != LOCUM_EW_WHERE;
  for (const Node* operand : {node.first.get(), node.second.get(), node.condition.get()}) {
    if (operand == nullptr) continue;
    const auto shape = detail::broadcast(node.shape, operand->shape);
    if (!shape) {
      refuse(detail::concat("the shapes ", to_string(node.shape), " and ",
                            to_string(operand->shape), " do not broadcast together"));
    }
    node.shape = *shape;
    node.depth = std::max(node.depth, 1 + operand->depth);
    only_numbers = only_numbers && operand->is_number();
  }
  if (node.depth > Expression::max_steps) refuse_too_many_steps();
  return wrapped(only_numbers ? folded(node) : std::move(node));
}

Expression whole_number(double size, std::uint64_t bits) {
  return wrapped({.common = DType::i64, .number = size, .bits = bits});
}

bool fits(const Node& number, DType type) {
  const bool is_signed = is_integer(type) && !is_unsigned(type);
  const reference::Value held = reference::whole(number.bits, type);
  const double value = is_signed ? static_cast<double>(static_cast<std::int64_t>(held.bits))
                                 : static_cast<double>(held.bits);
  // The number is rounded, but not by nearly as much as its bits can wrap.
  return held.bits == number.bits && std::abs(value - number.number.real()) < 0x1p62;
}

}  // namespace ew

Expression::Expression(const Input& array)
    : node_(std::make_shared<const ew::Node>(ew::Node{.operation = LOCUM_EW_ARRAY,
                                                      .dtype = array.dtype(),
                                                      .shape = array.shape(),
                                                      .array = array})) {}

Expression::Expression(std::complex<double> number, DType dtype)
    : node_(std::make_shared<const ew::Node>(ew::Node{.dtype = dtype, .number = number})) {}

Expression::Expression(double number, std::uint64_t bits, bool is_bool)
    : node_(std::make_shared<const ew::Node>(ew::Node{
          .common = is_bool ? DType::boolean : DType::i64, .number = number, .bits = bits})) {}

DType Expression::dtype() const { return node_->dtype; }
const Dims& Expression::shape() const { return node_->shape; }

Expression detail::widening(const Input& array) {
  ew::Node node = *ew::Node::of(array);
  node.widens = !is_floating(array.dtype());
  return ew::wrapped(std::move(node));
}

}  // namespace locum
