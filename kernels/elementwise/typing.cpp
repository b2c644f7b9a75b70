// NumPy's rules for the type that each operation works in, and the type that it gives.
#include <cmath>

#include "elementwise/node.hpp"
#include "locum/text.hpp"

namespace locum::ew {
namespace {

using detail::concat;

constexpr double highest_bessel_order = 100;

/// Whether it computes a number, and does not only compare, choose or combine bits.
bool is_arithmetic(const Traits& traits) {
  return traits.types != Traits::Types::bits && traits.result != Traits::Result::boolean &&
         traits.propagation != Traits::Propagation::choice;
}

std::string_view written_as(Operation operation) {
  // clang-format off
  switch (operation) {
    case LOCUM_EW_LT: case LOCUM_EW_LE: return "a comparison";
    case LOCUM_EW_AND: return "'&'";
    case LOCUM_EW_OR: return "'|'";
    case LOCUM_EW_XOR: return "'^'";
    case LOCUM_EW_FLOORDIV: return "'//'";
    case LOCUM_EW_MOD: return "'%'";
    default: return traits_of(operation).name;
  }
  // clang-format on
}

void check_type(Operation operation, DType common) {
  const Traits::Types types = traits_of(operation).types;
  if (types == Traits::Types::bits && is_floating(common)) {
    refuse(concat(written_as(operation), " takes integers or bool, and not ", to_string(common),
                  operation == LOCUM_EW_XOR ? "; a power is written a**b"
                                            : "; comparisons need brackets, as in (a<b) & (b<c)"));
  }
  if ((types == Traits::Types::reals || types == Traits::Types::floats) && is_complex(common))
    refuse(concat(written_as(operation), " takes real numbers, and not ", to_string(common)));
  if (common == DType::boolean && (operation == LOCUM_EW_SUB || operation == LOCUM_EW_NEG))
    refuse("'-' does not take bool; use '^' or '~', or a cast such as i8(x)");
}

/// NumPy would use f16 for the narrowest, which locum lacks.
DType inexact(const Node& a, const Node& b) {
  const DType common = common_type(a, b);
  if (a.is_number() && b.is_number()) return DType::f64;
  const auto least = [&](const Node& one) {
    return promoted(one.is_number() ? common : one.dtype, DType::f32);
  };
  return promoted(least(a), least(b));
}

DType working_type(Operation operation, const Node& a, const Node& b) {
  const Traits& traits = traits_of(operation);
  const DType common = common_type(a, b);
  if (is_arithmetic(traits) && (a.widens || b.widens)) return promoted(common, DType::f64);
  if (is_floating(common)) return common;
  if (operation == LOCUM_EW_DIV) return DType::f64;
  if (traits.types == Traits::Types::inexact || traits.types == Traits::Types::floats)
    return inexact(a, b);
  if (common != DType::boolean || !is_arithmetic(traits)) return common;
  if (a.is_number() && b.is_number()) return DType::i64;
  const bool counts = operation == LOCUM_EW_POW || operation == LOCUM_EW_FLOORDIV ||
                      operation == LOCUM_EW_MOD || operation == LOCUM_EW_CONJ;
  return counts ? DType::i8 : common;
}

DType result_type(Operation operation, DType common, bool of_numbers) {
  const Traits::Result result = traits_of(operation).result;
  if (result == Traits::Result::boolean) return DType::boolean;
  if (!is_floating(common)) return of_numbers && common != DType::boolean ? DType::f64 : common;
  if (result == Traits::Result::common) return common;
  return result == Traits::Result::real ? as_real(common) : as_complex(common);
}

/// On bool, sums and products are logic, as are the extremes.
Operation on_booleans(Operation operation) {
  if (operation == LOCUM_EW_ADD || operation == LOCUM_EW_MAXIMUM) return LOCUM_EW_OR;
  return operation == LOCUM_EW_MUL || operation == LOCUM_EW_MINIMUM ? LOCUM_EW_AND : operation;
}

Node typed(Operation operation, const Node::Pointer& a, const Node::Pointer& b) {
  const Node& other = b ? *b : *a;
  const bool of_numbers = a->is_number() && other.is_number() && operation != LOCUM_EW_WHERE;
  DType common = working_type(operation, *a, other);
  bool widens = a->widens || other.widens;
  for (const Node* number : {a.get(), &other}) {
    if (of_numbers || !number->is_number() || is_floating(common) || fits(*number, common))
      continue;
    if (!widens) {
      refuse(concat("the number ", number->number.real(), " is out of the range of ",
                    to_string(common), "; cast the array to a wider type"));
    }
    common = DType::f64;
  }
  if (traits_of(operation).types == Traits::Types::bits && is_integer(a->dtype) &&
      is_integer(other.dtype) && is_floating(common))
    refuse("no integer type holds both u64 and a signed one; cast one of them");
  check_type(operation, common);
  if (operation == LOCUM_EW_POW && !of_numbers && is_integer(common) && other.number.real() < 0)
    refuse("an integer has no negative powers; cast it, as in f64(x)");
  const DType dtype = result_type(operation, common, of_numbers);
  widens = widens && dtype == common && !is_floating(dtype) &&
           traits_of(operation).result != Traits::Result::boolean;
  return {.operation = common == DType::boolean ? on_booleans(operation) : operation,
          .dtype = dtype,
          .common = common,
          .widens = widens,
          .first = a,
          .second = b};
}

Expression with_order(Operation operation, const Node& order, const Node::Pointer& z) {
  const bool hankel = operation == LOCUM_EW_HANKEL1;
  const double n = order.number.real();
  const bool whole = order.is_number() && !is_complex(order.dtype) && n == std::trunc(n);
  if (!whole || (hankel ? n != 0 && n != 1 : std::abs(n) > highest_bessel_order)) {
    refuse(hankel ? "the order of hankel1 must be the number 0 or 1"
                  : "the order of besselj must be a whole number from -100 to 100");
  }
  Node node = typed(operation, z, nullptr);
  node.number = n;
  return make_expression(std::move(node));
}

}  // namespace

DType common_type(const Node& a, const Node& b) {
  if (a.is_number() == b.is_number())
    return a.is_number() ? promoted(a.common, b.common) : promoted(a.dtype, b.dtype);
  const DType array = a.is_number() ? b.dtype : a.dtype;
  const DType number = a.is_number() ? a.common : b.common;
  if (kind_of(number) <= kind_of(array)) return array;
  return is_floating(array) ? as_complex(array) : number;
}

Expression apply(Operation operation, const Expression& z) {
  Node node = typed(operation, Node::of(z), nullptr);
  if (is_floating(node.common) || node.first->is_number()) return make_expression(std::move(node));
  if (operation == LOCUM_EW_IMAG) return detail::binary("^", z, z);
  const bool changes =
      operation == LOCUM_EW_NEG || (operation == LOCUM_EW_ABS && node.common < DType::u8);
  return changes ? make_expression(std::move(node)) : astype(z, node.dtype);
}

Expression apply(Operation operation, const Expression& a, const Expression& b) {
  if (traits_of(operation).has_order()) return with_order(operation, *Node::of(a), Node::of(b));
  return make_expression(typed(operation, Node::of(a), Node::of(b)));
}

}  // namespace locum::ew

namespace locum {

Expression where(const Expression& condition, const Expression& a, const Expression& b) {
  ew::Node node = ew::typed(LOCUM_EW_WHERE, ew::Node::of(a), ew::Node::of(b));
  node.condition = ew::Node::of(astype(condition, DType::boolean));
  return ew::make_expression(std::move(node));
}

Expression astype(const Expression& z, DType dtype) {
  const ew::Node::Pointer& node = ew::Node::of(z);
  const Layout checked(dtype, {});
  if (z.dtype() == dtype && !node->is_number() && !node->widens) return z;
  if (dtype == DType::boolean && z.dtype() != dtype) return astype(z != 0, dtype);
  if (is_complex(z.dtype()) && !is_complex(dtype)) {
    ew::refuse(detail::concat("a cast to ", to_string(dtype), " would drop the imaginary part of ",
                              to_string(z.dtype()), "; take real(z) or abs(z) first"));
  }
  return ew::make_expression({.operation = LOCUM_EW_CAST, .dtype = dtype, .first = node});
}

}  // namespace locum
