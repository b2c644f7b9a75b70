// Expressions over arrays, each run in one pass. See docs/expressions.md.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

namespace detail {
struct ExpressionNode;

/// Text is an array of characters too, but never meant as one.
template <class T>
concept ArrayOperand =
    std::convertible_to<const T&, Input> && !std::convertible_to<const T&, std::string_view>;
}  // namespace detail

/// A formula that has not been evaluated. It is immutable, and copies share it. It keeps a
/// `Resident` alive, but only points at the caller's memory, which must outlive the evaluation.
/// Whatever makes one throws `Error` if types or shapes disagree, or a limit is passed.
class LOCUM_API Expression {
 public:
  static constexpr std::size_t max_text_bytes = 16384;
  static constexpr int max_nesting = 100;  ///< Of brackets, calls, signs and powers in a text.
  static constexpr int max_steps = 1024;   ///< Distinct operands, operations and conversions.
  static constexpr int max_arrays = 32;

  /// An array of rank 0 is a scalar that keeps its type.
  Expression(const Input& array);
  template <detail::ArrayOperand Viewable>
  Expression(const Viewable& array) : Expression(Input(array)) {}

  /// A number, which takes the precision of the arrays that it meets, as Python's do in NumPy.
  template <std::floating_point Real>
  Expression(Real number) : Expression(static_cast<double>(number), DType::f64) {}
  template <std::integral Whole>
  Expression(Whole number)
      : Expression(static_cast<double>(number), static_cast<std::uint64_t>(number),
                   std::same_as<Whole, bool>) {}
  template <class Real>
  Expression(std::complex<Real> number) : Expression(std::complex<double>(number), DType::c128) {}

  // Copied even when moved from, so that there is no empty state.
  Expression(const Expression&) = default;
  Expression& operator=(const Expression&) = default;

  /// The result's type and shape.
  DType dtype() const;
  const Dims& shape() const;

 private:
  friend struct detail::ExpressionNode;
  Expression(std::complex<double> number, DType dtype);
  Expression(double number, std::uint64_t bits, bool is_bool);
  explicit Expression(const std::shared_ptr<const detail::ExpressionNode>& node) : node_(node) {}

  std::shared_ptr<const detail::ExpressionNode> node_;
};

/// What a name in a text stands for: an array, a number, or another expression.
struct NamedOperand {
  std::string name;
  Expression value;
};

/// Reads a text such as "exp(a)*conj(b)+c". The `Error` for a mistake gives its column.
LOCUM_API Expression parse_expression(std::string_view text,
                                      const std::vector<NamedOperand>& operands);

struct EvaluateOptions {
  Control control{};
};

/// Computes a new array. Throws `Error`.
LOCUM_API Resident evaluate(Runtime& runtime, const Expression& expression,
                            const EvaluateOptions& options = {});
LOCUM_API Resident evaluate(Runtime& runtime, std::string_view text,
                            const std::vector<NamedOperand>& operands,
                            const EvaluateOptions& options = {});

/// Computes into `output`, which may be or overlap an operand. The result is broadcast to its shape
/// and converted to its type, but never to an earlier kind among bool, integer, real and complex.
/// Throws `Error`.
LOCUM_API Report evaluate_into(Runtime& runtime, const Expression& expression,
                               const MutableView& output, const EvaluateOptions& options = {});
LOCUM_API Report evaluate_into(Runtime& runtime, std::string_view text,
                               const std::vector<NamedOperand>& operands, const MutableView& output,
                               const EvaluateOptions& options = {});

LOCUM_API Expression pow(const Expression& z, const Expression& w);
LOCUM_API Expression conj(const Expression& z);
LOCUM_API Expression real(const Expression& z);
LOCUM_API Expression imag(const Expression& z);
LOCUM_API Expression abs(const Expression& z);
LOCUM_API Expression arg(const Expression& z);
LOCUM_API Expression sqrt(const Expression& z);
LOCUM_API Expression exp(const Expression& z);
LOCUM_API Expression log(const Expression& z);
LOCUM_API Expression sin(const Expression& z);
LOCUM_API Expression cos(const Expression& z);
LOCUM_API Expression tan(const Expression& z);
LOCUM_API Expression sinh(const Expression& z);
LOCUM_API Expression cosh(const Expression& z);
LOCUM_API Expression tanh(const Expression& z);
LOCUM_API Expression asin(const Expression& z);
LOCUM_API Expression acos(const Expression& z);
LOCUM_API Expression atan(const Expression& z);
LOCUM_API Expression asinh(const Expression& z);
LOCUM_API Expression acosh(const Expression& z);
LOCUM_API Expression atanh(const Expression& z);
/// The Bessel function of the first kind, for an order from -100 to 100.
LOCUM_API Expression besselj(std::int64_t order, const Expression& z);
/// The Hankel function of the first kind, for the order 0 or 1.
LOCUM_API Expression hankel1(std::int64_t order, const Expression& z);

// These are NumPy's functions of the same names.
LOCUM_API Expression where(const Expression& condition, const Expression& a, const Expression& b);
LOCUM_API Expression minimum(const Expression& a, const Expression& b);
LOCUM_API Expression maximum(const Expression& a, const Expression& b);
LOCUM_API Expression clip(const Expression& x, const Expression& low, const Expression& high);
LOCUM_API Expression floor_divide(const Expression& a, const Expression& b);
LOCUM_API Expression floor(const Expression& x);
LOCUM_API Expression ceil(const Expression& x);
LOCUM_API Expression round(const Expression& x);
LOCUM_API Expression trunc(const Expression& x);
LOCUM_API Expression sign(const Expression& x);
LOCUM_API Expression atan2(const Expression& y, const Expression& x);
LOCUM_API Expression hypot(const Expression& x, const Expression& y);
LOCUM_API Expression log1p(const Expression& x);
LOCUM_API Expression expm1(const Expression& x);
LOCUM_API Expression log2(const Expression& x);
LOCUM_API Expression log10(const Expression& x);
LOCUM_API Expression isnan(const Expression& z);
LOCUM_API Expression isinf(const Expression& z);
LOCUM_API Expression isfinite(const Expression& z);
LOCUM_API Expression astype(const Expression& z, DType dtype);
/// `complex(re, im)` in a text.
LOCUM_API Expression make_complex(const Expression& re, const Expression& im);

namespace detail {
/// Applies the operator that a text writes as `sign`.
LOCUM_API Expression binary(std::string_view sign, const Expression& a, const Expression& b);
LOCUM_API Expression invert(const Expression& x);
/// For Python: an array whose integers become f64 when they enter arithmetic.
LOCUM_API Expression widening(const Input& array);
LOCUM_API Expression add(const Expression& a, const Expression& b);
LOCUM_API Expression subtract(const Expression& a, const Expression& b);
LOCUM_API Expression multiply(const Expression& a, const Expression& b);
LOCUM_API Expression divide(const Expression& a, const Expression& b);
LOCUM_API Expression negative(const Expression& z);

/// One of locum's own types. The operators need one, so that they never capture other arithmetic.
template <class T>
concept OwnOperand = std::same_as<T, Expression> || std::derived_from<T, Layout>;
template <class A, class B>
concept OperandPair = (OwnOperand<A> || OwnOperand<B>)&&std::convertible_to<
    const A&, Expression>&& std::convertible_to<const B&, Expression>;
}  // namespace detail

// clang-format off
#define LOCUM_OPERATOR(sign, value)                                                     \
  template <class A, class B>                                                           \
  requires detail::OperandPair<A, B> Expression operator sign(const A& a, const B& b) { \
    return value;                                                                       \
  }
LOCUM_OPERATOR(+, detail::add(a, b))
LOCUM_OPERATOR(-, detail::subtract(a, b))
LOCUM_OPERATOR(*, detail::multiply(a, b))
LOCUM_OPERATOR(/, detail::divide(a, b))
LOCUM_OPERATOR(%, detail::binary("%", a, b))
LOCUM_OPERATOR(&, detail::binary("&", a, b))
LOCUM_OPERATOR(|, detail::binary("|", a, b))
LOCUM_OPERATOR(^, detail::binary("^", a, b))
LOCUM_OPERATOR(<, detail::binary("<", a, b))
LOCUM_OPERATOR(<=, detail::binary("<=", a, b))
LOCUM_OPERATOR(>, detail::binary(">", a, b))
LOCUM_OPERATOR(>=, detail::binary(">=", a, b))
LOCUM_OPERATOR(==, detail::binary("==", a, b))
LOCUM_OPERATOR(!=, detail::binary("!=", a, b))
#undef LOCUM_OPERATOR
// clang-format on

template <detail::OwnOperand Z>
Expression operator-(const Z& z) {
  return detail::negative(z);
}
template <detail::OwnOperand X>
Expression operator~(const X& x) {
  return detail::invert(x);
}

}  // namespace locum
