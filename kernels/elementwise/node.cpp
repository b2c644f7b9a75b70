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

/// Sums, products and powers are right modulo 2^64 whatever their size. Others need more.
bool has_exact_bits(const Node& node) {
  const Operation operation = node.operation;
  if (is_floating(node.common)) return false;
  if (operation == LOCUM_EW_POW) return node.second->number.real() >= 0;
  if (operation <= LOCUM_EW_NEG) return true;
  return fits(*node.first, DType::i64) && (!node.second || fits(*node.second, DType::i64));
}

Node folded(const Node& node) {
  const DefaultArithmetic mode;
  const auto compute = [&](bool whole) {
    const auto value_of = [&](const Node::Pointer& number) {
      if (!number) return reference::Value{};
      if (whole) return reference::whole(number->bits, DType::i64);
      return reference::Value{number->number, is_complex(number->dtype) ? DType::c128 : DType::f64};
    };
    const DType type = node.dtype == DType::boolean ? node.dtype : whole ? DType::i64 : node.dtype;
    return reference::apply(node.operation, type, value_of(node.first), value_of(node.second),
                            node.number.real());
  };
  const bool bitwise = traits_of(node.operation).types == Traits::Types::bits;
  const bool whole = has_exact_bits(node) || bitwise;
  // Its size, and the sign of a zero, come from floating-point arithmetic where bits may wrap.
  const reference::Value value = compute(whole && node.operation > LOCUM_EW_NEG);
  Node result{.dtype = node.dtype, .number = std::complex<double>(value.number)};
  if (!is_complex(node.dtype)) result.number.imag(0);
  if (node.dtype == DType::boolean) {
    result.bits = value.bits;
  } else if (whole) {
    result.common = bitwise ? node.common : DType::i64;
    result.bits = compute(true).bits;
  }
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
