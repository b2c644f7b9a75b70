// Builds expressions: NumPy's rules for types and shapes, and arithmetic on plain numbers.
#include <cmath>

#include "elementwise/node.hpp"
#include "elementwise/reference.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum {
namespace ew {
namespace {

using detail::concat;

constexpr double highest_bessel_order = 100;

DType result_type(Operation operation, DType common) {
  const Traits::Result result = traits_of(operation).result;
  if (result == Traits::Result::common) return common;
  return result == Traits::Result::real ? as_real(common) : as_complex(common);
}

/// Wraps an operation's node. If its operands are all numbers, it is computed here and now.
Expression make_expression(Node node) {
  node.depth = 1 + std::max(node.first->depth, node.second ? node.second->depth : 0);
  if (node.depth > Expression::max_steps) refuse_too_many_steps();
  if (node.first->is_number() && (!node.second || node.second->is_number())) {
    const DefaultArithmetic mode;
    const auto value_of = [](const Node::Pointer& number) {
      return number ? reference::Value{number->number, is_complex(number->dtype)}
                    : reference::Value{};
    };
    const reference::Complex result = reference::apply(node.operation, value_of(node.first),
                                                       value_of(node.second), node.number.real());
    node = {.dtype = node.dtype, .number = std::complex<double>(result)};
    if (!is_complex(node.dtype)) node.number.imag(0);
  }
  return Node::wrap(std::make_shared<const Node>(std::move(node)));
}

Expression with_order(Operation operation, const Node& order, const Node::Pointer& z) {
  const bool hankel = operation == LOCUM_EW_HANKEL1;
  const double n = order.number.real();
  const bool whole = order.is_number() && !is_complex(order.dtype) && n == std::trunc(n);
  if (!whole || (hankel ? n != 0 && n != 1 : std::abs(n) > highest_bessel_order)) {
    refuse(hankel ? "the order of hankel1 must be the number 0 or 1"
                  : "the order of besselj must be a whole number from -100 to 100");
  }
  const DType type = result_type(operation, z->dtype);
  return make_expression(
      {.operation = operation, .dtype = type, .shape = z->shape, .number = n, .first = z});
}

Node::Pointer leaf(const Input& array) {
  if (!is_floating(array.dtype())) {
    refuse(concat("an expression takes arrays of f32, f64, c64 or c128, and not ",
                  to_string(array.dtype())));
  }
  return std::make_shared<const Node>(Node{
      .operation = LOCUM_EW_ARRAY, .dtype = array.dtype(), .shape = array.shape(), .array = array});
}

}  // namespace

void refuse(const std::string& message) { throw Error(Outcome::bad_argument, message); }

void refuse_too_many_steps() {
  refuse(concat("the expression has more than ", Expression::max_steps, " steps, the limit"));
}

std::optional<Dims> broadcast(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Dims shape = a;
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    std::int64_t& length = shape[a.size() - b.size() + axis];
    if (length == 1) length = b[axis];
    if (b[axis] != 1 && b[axis] != length) return std::nullopt;
  }
  return shape;
}

Expression apply(Operation operation, const Expression& z) {
  const DType type = result_type(operation, z.dtype());
  return make_expression(
      {.operation = operation, .dtype = type, .shape = z.shape(), .first = Node::of(z)});
}

Expression apply(Operation operation, const Expression& a, const Expression& b) {
  const Node::Pointer& first = Node::of(a);
  const Node::Pointer& second = Node::of(b);
  if (traits_of(operation).has_order()) return with_order(operation, *first, second);
  const auto shape = broadcast(a.shape(), b.shape());
  if (!shape) {
    refuse(concat("the shapes ", to_string(a.shape()), " and ", to_string(b.shape()),
                  " do not broadcast together"));
  }
  const bool doubles = first->is_number() == second->is_number()
                           ? is_double(a.dtype()) || is_double(b.dtype())
                           : is_double((first->is_number() ? b : a).dtype());
  const DType type =
      result_type(operation, type_with(is_complex(a.dtype()) || is_complex(b.dtype()), doubles));
  return make_expression(
      {.operation = operation, .dtype = type, .shape = *shape, .first = first, .second = second});
}

}  // namespace ew

Expression::Expression(const Input& array) : node_(ew::leaf(array)) {}

Expression::Expression(std::complex<double> number, DType dtype)
    : node_(std::make_shared<const ew::Node>(ew::Node{.dtype = dtype, .number = number})) {}

DType Expression::dtype() const { return node_->dtype; }
const Dims& Expression::shape() const { return node_->shape; }

using Arg = const Expression&;
Expression detail::add(Arg a, Arg b) { return ew::apply(LOCUM_EW_ADD, a, b); }
Expression detail::subtract(Arg a, Arg b) { return ew::apply(LOCUM_EW_SUB, a, b); }
Expression detail::multiply(Arg a, Arg b) { return ew::apply(LOCUM_EW_MUL, a, b); }
Expression detail::divide(Arg a, Arg b) { return ew::apply(LOCUM_EW_DIV, a, b); }
Expression detail::negative(Arg z) { return ew::apply(LOCUM_EW_NEG, z); }
Expression pow(Arg z, Arg w) { return ew::apply(LOCUM_EW_POW, z, w); }
Expression conj(Arg z) { return ew::apply(LOCUM_EW_CONJ, z); }
Expression real(Arg z) { return ew::apply(LOCUM_EW_REAL, z); }
Expression imag(Arg z) { return ew::apply(LOCUM_EW_IMAG, z); }
Expression abs(Arg z) { return ew::apply(LOCUM_EW_ABS, z); }
Expression arg(Arg z) { return ew::apply(LOCUM_EW_ARG, z); }
Expression sqrt(Arg z) { return ew::apply(LOCUM_EW_SQRT, z); }
Expression exp(Arg z) { return ew::apply(LOCUM_EW_EXP, z); }
Expression log(Arg z) { return ew::apply(LOCUM_EW_LOG, z); }
Expression sin(Arg z) { return ew::apply(LOCUM_EW_SIN, z); }
Expression cos(Arg z) { return ew::apply(LOCUM_EW_COS, z); }
Expression tan(Arg z) { return ew::apply(LOCUM_EW_TAN, z); }
Expression sinh(Arg z) { return ew::apply(LOCUM_EW_SINH, z); }
Expression cosh(Arg z) { return ew::apply(LOCUM_EW_COSH, z); }
Expression tanh(Arg z) { return ew::apply(LOCUM_EW_TANH, z); }
Expression asin(Arg z) { return ew::apply(LOCUM_EW_ASIN, z); }
Expression acos(Arg z) { return ew::apply(LOCUM_EW_ACOS, z); }
Expression atan(Arg z) { return ew::apply(LOCUM_EW_ATAN, z); }
Expression asinh(Arg z) { return ew::apply(LOCUM_EW_ASINH, z); }
Expression acosh(Arg z) { return ew::apply(LOCUM_EW_ACOSH, z); }
Expression atanh(Arg z) { return ew::apply(LOCUM_EW_ATANH, z); }
Expression besselj(std::int64_t order, Arg z) { return ew::apply(LOCUM_EW_BESSELJ, order, z); }
Expression hankel1(std::int64_t order, Arg z) { return ew::apply(LOCUM_EW_HANKEL1, order, z); }

}  // namespace locum
