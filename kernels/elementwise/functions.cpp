// The public functions and operators. Those that are no operation are made of several.
#include <cmath>
#include <limits>

#include "elementwise/node.hpp"
#include "locum/text.hpp"

namespace locum {
namespace ew {
namespace {

constexpr double infinite_number = std::numeric_limits<double>::infinity();

/// Whether it is, or would have to be, of a type that i64 and u64 do not both hold.
bool is_only(DType type, const Node& node) {
  const DType other = type == DType::i64 ? DType::u64 : DType::i64;
  if (node.is_number()) return !fits(node, other);
  return type == DType::u64 ? node.dtype == type : node.dtype < DType::u8;
}

/// Integers compare exactly, whatever their types and sizes.
Expression compare_integers(Operation operation, const Expression& a, const Expression& b) {
  const Node& left = *Node::of(a);
  const Node& right = *Node::of(b);
  const auto is_huge = [](const Node& one) {
    return is_only(DType::i64, one) && is_only(DType::u64, one);
  };
  const auto beyond = [](const Node& number) { return number.number.real() * infinite_number; };
  if (is_huge(left)) return apply(operation, beyond(left), astype(b, DType::f32));
  if (is_huge(right)) return apply(operation, astype(a, DType::f32), beyond(right));
  const bool is_large = is_only(DType::u64, left) || is_only(DType::u64, right);
  const DType wide = is_large ? DType::u64 : DType::i64;
  const Expression result = apply(operation, astype(a, wide), astype(b, wide));
  const bool left_is_signed = is_only(DType::i64, left);
  if (!is_large || (!left_is_signed && !is_only(DType::i64, right))) return result;
  const Expression negative = (left_is_signed ? a : b) < 0;
  const bool holds = operation == LOCUM_EW_NE || (operation != LOCUM_EW_EQ && left_is_signed);
  return holds ? result | negative : result & ~negative;
}

Expression compare(Operation operation, const Expression& a, const Expression& b) {
  const Node& left = *Node::of(a);
  const Node& right = *Node::of(b);
  const DType common = common_type(left, right);
  if (is_complex(common) && operation == LOCUM_EW_EQ)
    return (real(a) == real(b)) & (imag(astype(a, common)) == imag(astype(b, common)));
  if (is_complex(common) && operation == LOCUM_EW_NE) return ~compare(LOCUM_EW_EQ, a, b);
  if (left.is_number() && right.is_number()) return apply(operation, a, b);
  const auto is_exact = [](const Node& one) {
    return one.is_number() ? one.is_whole_number() : !is_floating(one.dtype);
  };
  const auto is_held = [&](const Node& one) { return !one.is_number() || fits(one, common); };
  if (is_exact(left) && is_exact(right) &&
      (is_floating(common) || !is_held(left) || !is_held(right))) {
    return compare_integers(operation, a, b);
  }
  // Where f32 gives the same answer, a device needs no f64.
  const auto suits_f32 = [](const Node& one) {
    const DefaultArithmetic mode;
    return one.is_number() ? static_cast<float>(one.number.real()) == one.number.real()
                           : size_of(one.dtype) <= 2;
  };
  if (common == DType::f64 && suits_f32(left) && suits_f32(right))
    return apply(operation, astype(a, DType::f32), astype(b, DType::f32));
  return apply(operation, a, b);
}

/// Whether `bound` is a whole number that no value of an integer `x` passes, on that side.
bool is_no_bound(const Expression& bound, const Expression& x, double side) {
  const Node& number = *Node::of(bound);
  return number.is_whole_number() && is_integer(x.dtype()) && !fits(number, x.dtype()) &&
         number.number.real() * side > 0;
}

}  // namespace
}  // namespace ew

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

Expression minimum(Arg a, Arg b) { return ew::apply(LOCUM_EW_MINIMUM, a, b); }
Expression maximum(Arg a, Arg b) { return ew::apply(LOCUM_EW_MAXIMUM, a, b); }
Expression floor_divide(Arg a, Arg b) { return ew::apply(LOCUM_EW_FLOORDIV, a, b); }
Expression atan2(Arg a, Arg b) { return ew::apply(LOCUM_EW_ATAN2, a, b); }
Expression hypot(Arg a, Arg b) { return ew::apply(LOCUM_EW_HYPOT, a, b); }
Expression make_complex(Arg a, Arg b) { return ew::apply(LOCUM_EW_COMPLEX, a, b); }
Expression floor(Arg x) { return ew::apply(LOCUM_EW_FLOOR, x); }
Expression ceil(Arg x) { return ew::apply(LOCUM_EW_CEIL, x); }
Expression trunc(Arg x) { return ew::apply(LOCUM_EW_TRUNC, x); }
Expression log1p(Arg x) { return ew::apply(LOCUM_EW_LOG1P, x); }
Expression expm1(Arg x) { return ew::apply(LOCUM_EW_EXPM1, x); }
Expression log2(Arg x) { return ew::apply(LOCUM_EW_LOG2, x); }
Expression log10(Arg x) { return ew::apply(LOCUM_EW_LOG10, x); }

Expression round(Arg x) {
  if (is_complex(x.dtype())) return make_complex(round(real(x)), round(imag(x)));
  return ew::apply(LOCUM_EW_ROUND, x);
}

Expression clip(Arg x, Arg low, Arg high) {
  // A tie tells the two zeros apart. NumPy then keeps x only if the bounds are single numbers.
  const bool keeps_x = low.shape().empty() && high.shape().empty();
  const Expression raised = ew::is_no_bound(low, x, -1) ? x
                            : keeps_x                   ? maximum(low, x)
                                                        : maximum(x, low);
  if (ew::is_no_bound(high, raised, 1)) return raised;
  return keeps_x ? minimum(high, raised) : minimum(raised, high);
}

Expression sign(Arg x) {
  const bool widens = ew::Node::of(x)->widens;
  if (is_complex(x.dtype()) || (x.dtype() == DType::boolean && !widens))
    ew::refuse(detail::concat("sign takes real numbers, and not ", to_string(x.dtype())));
  if (ew::Node::of(x)->is_number() && !std::isnan(ew::Node::of(x)->number.real())) {
    const ew::Node& node = *ew::Node::of(x);
    const int unit = (node.number.real() > 0) - (node.number.real() < 0);
    return node.is_whole_number() ? Expression(unit) : Expression(static_cast<double>(unit));
  }
  const DType type = widens ? DType::f64 : x.dtype();
  const Expression unit = astype(x > 0, type) - astype(x < 0, type);
  return is_floating(x.dtype()) ? where(isnan(x), x, unit) : unit;
}

Expression isnan(Arg z) { return detail::binary("!=", z, z); }

Expression isinf(Arg z) {
  if (is_complex(z.dtype())) return isinf(real(z)) | isinf(imag(z));
  return is_floating(z.dtype()) ? abs(z) == ew::infinite_number : isnan(z);
}

Expression isfinite(Arg z) {
  if (is_complex(z.dtype())) return isfinite(real(z)) & isfinite(imag(z));
  return is_floating(z.dtype()) ? abs(z) < ew::infinite_number : ~isnan(z);
}

Expression detail::invert(Arg x) {
  const ew::Node& node = *ew::Node::of(x);
  const DType type = node.is_number() ? node.common : node.dtype;
  if (is_floating(type))
    ew::refuse(concat("'~' takes integers or bool, and not ", to_string(type)));
  if (type == DType::boolean) return x ^ true;
  return x ^ (is_unsigned(type) ? Expression(~std::uint64_t{0} >> (64 - 8 * size_of(type))) : -1);
}

Expression detail::binary(std::string_view sign, Arg a, Arg b) {
  constexpr std::pair<std::string_view, ew::Operation> operators[] = {
      {"+", LOCUM_EW_ADD},  {"-", LOCUM_EW_SUB}, {"*", LOCUM_EW_MUL},       {"/", LOCUM_EW_DIV},
      {"**", LOCUM_EW_POW}, {"%", LOCUM_EW_MOD}, {"//", LOCUM_EW_FLOORDIV}, {"&", LOCUM_EW_AND},
      {"|", LOCUM_EW_OR},   {"^", LOCUM_EW_XOR}, {"<", LOCUM_EW_LT},        {"<=", LOCUM_EW_LE},
      {"==", LOCUM_EW_EQ},  {"!=", LOCUM_EW_NE}};
  if (sign == ">" || sign == ">=") return binary(sign == ">" ? "<" : "<=", b, a);
  for (const auto& [written, operation] : operators) {
    if (written != sign) continue;
    const bool compares = traits_of(operation).result == ew::Traits::Result::boolean;
    return compares ? ew::compare(operation, a, b) : ew::apply(operation, a, b);
  }
  ew::refuse(concat('\'', sign, "' is not an operator"));
}

}  // namespace locum
