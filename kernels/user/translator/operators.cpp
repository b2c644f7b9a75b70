// Arithmetic, comparisons and conditions, on scalars, vectors and pointers.
#include "operators.hpp"

#include <algorithm>
#include <array>

namespace locum::user {
namespace {

struct Operator {
  enum class Kind { arithmetic, division, bitwise, integer, comparison };

  std::string_view symbol;
  const char* function;
  Kind kind;
};

const Operator& operator_named(std::string_view symbol) {
  using enum Operator::Kind;
  static constexpr std::array<Operator, 18> operators{{{"+", "add", arithmetic},
                                                       {"-", "subtract", arithmetic},
                                                       {"*", "multiply", arithmetic},
                                                       {"/", "divide", division},
                                                       {"%", "modulo", integer},
                                                       {"<<", "shift_left", integer},
                                                       {">>", "shift_right", integer},
                                                       {"&", "bit_and", bitwise},
                                                       {"|", "bit_or", bitwise},
                                                       {"^", "bit_xor", bitwise},
                                                       {"==", "isequal", comparison},
                                                       {"!=", "isnotequal", comparison},
                                                       {"<", "isless", comparison},
                                                       {"<=", "islessequal", comparison},
                                                       {">", "isgreater", comparison},
                                                       {">=", "isgreaterequal", comparison},
                                                       {"&&", "both", comparison},
                                                       {"||", "either", comparison}}};
  return *std::ranges::find(operators, symbol, &Operator::symbol);
}

std::string infix(const std::string& left, std::string_view symbol, const std::string& right) {
  return "(" + left + " " + std::string(symbol) + " " + right + ")";
}

/// Whether C++'s own operator gives OpenCL's answer for every operand of that type.
bool is_same_in_cpp(const Operator& operation, const Type& type) {
  using enum Operator::Kind;
  if (is_vector(type)) return false;
  if (operation.kind == arithmetic) return type.dtype >= DType::u8;
  return operation.kind == division ? is_float(type) : operation.kind != integer;
}

/// Both operands have one type.
Value arithmetic_operation(Context& context, const Operator& operation, const Value& left,
                           const Value& right) {
  const Type& type = left.type;
  const bool compares = operation.kind == Operator::Kind::comparison;
  const bool in_order = !context.precedes_barrier(left);
  Value result = context.combine(
      compares ? comparison_type(type) : type, {left, right}, [&](const Strings& x) {
        const std::string text =
            is_same_in_cpp(operation, type)
                ? infix(x[0], operation.symbol, x[1])
                : lanewise(type.lanes, operation.function + ("<" + cpp_type(type.dtype) + ">"), x);
        return compares ? comparison_text(type, text) : text;
      });
  if (operation.kind == Operator::Kind::arithmetic && is_integer(type) && !is_vector(type) &&
      type.dtype != DType::u32 && !result.has_effects && in_order) {
    result.index_text = infix(left.as_index(), operation.symbol, right.as_index());
    result.index_terms = left.index_terms;
    result.index_terms.insert(result.index_terms.end(), right.index_terms.begin(),
                              right.index_terms.end());
  }
  return result;
}

/// The count has a type of its own, which does not change the result's.
Value shift_count(Value count, const Type& shifted, const Token& at) {
  if (!is_vector(count.type)) return converted(std::move(count), shifted, at);
  if (count.type.lanes != shifted.lanes) {
    fail(at, "cannot shift " + describe(shifted) + " by " + describe(count.type));
  }
  const std::string cast =
      "cast<" + cpp_type(shifted.dtype) + ", " + cpp_type(count.type.dtype) + ">";
  count.text = lanewise(shifted.lanes, cast, {count.text});
  count.type = shifted;
  return count;
}

/// As in Clang, a pointer to void moves by bytes.
Value steppable(Value pointer, const Token& at) {
  if (pointer.type.inner->is(Type::Kind::none)) {
    return converted(std::move(pointer), derived_type(Type::Kind::pointer, number_type(DType::u8)),
                     at);
  }
  if (!size_in_bytes(*pointer.type.inner)) fail(at, "this points to a type of no known size");
  return pointer;
}

Value pointer_operation(Context& context, std::string_view symbol, Value left, Value right,
                        const Token& at) {
  const auto write = [&](const Strings& x) { return infix(x[0], symbol, x[1]); };
  const bool pointer_is_left = left.type.is(Type::Kind::pointer);
  Value& pointer = pointer_is_left ? left : right;
  Value& other = pointer_is_left ? right : left;
  const Type type = pointer.type;
  if (operator_named(symbol).kind == Operator::Kind::comparison) {
    other = converted(other, type, at);
    return converted(context.combine({Type::Kind::boolean, DType::u8}, {left, right}, write),
                     number_type(DType::i32), at);
  }
  pointer = steppable(pointer, at);
  if (symbol == "-" && pointer_is_left && other.type.is(Type::Kind::pointer)) {
    other = converted(other, pointer.type, at);
    return context.combine(number_type(DType::i64), {left, right},
                           [&](const Strings& x) { return "((i64)" + write(x) + ")"; });
  }
  const bool moves = symbol == "+" || (symbol == "-" && pointer_is_left);
  if (!moves || !is_integer(other.type) || is_vector(other.type)) {
    fail(at, shown(at) + " cannot take " + describe(left.type) + " and " + describe(right.type));
  }
  other.text = context.use_as_index(other);
  return converted(context.combine(pointer.type, {left, right}, write), type, at);
}

/// Moves the condition into the prelude, so that the barriers after it are reached only if it has
/// the value `wanted`. The caller closes the block.
std::string branch_prelude(Context& context, Value& condition, bool wanted, const Token& at) {
  std::string name = context.frame_temporary({Type::Kind::boolean, DType::u8});
  context.body.prelude.insert(
      condition.prelude_size,
      name + " = " + truth_of(condition, at) + "; if (" + (wanted ? "" : "!") + name + ") { ");
  return name;
}

Value logical_operation(Context& context, std::string_view symbol, Value left, const Value& right,
                        const Token& at) {
  std::string first = truth_of(left, at);
  if (context.precedes_barrier(left)) {
    first = branch_prelude(context, left, symbol == "&&", at);
    context.body.prelude += "} ";
    left.is_constant = false;
  }
  return {.type = number_type(DType::i32),
          .text = "((i32)" + infix(first, symbol, truth_of(right, at)) + ")",
          .has_effects = left.has_effects || right.has_effects,
          .is_constant = left.is_constant && right.is_constant};
}

Type type_of_branches(const Type& yes, const Type& no, const Token& at) {
  if (is_arithmetic(yes) && is_arithmetic(no)) return common_type(yes, no, at);
  if (no.is(Type::Kind::none) || is_arithmetic(yes)) return no;
  const bool is_void_pointer = yes.is(Type::Kind::pointer) && yes.inner->is(Type::Kind::none);
  return is_void_pointer && no.is(Type::Kind::pointer) ? no : yes;
}

/// Both branches are evaluated, and each lane chooses for itself.
Value vector_conditional(Context& context, const Value& condition, const Value& yes,
                         const Value& no, const Token& at) {
  Type type = common_type(yes.type, no.type, at);
  if (yes.type.dtype == no.type.dtype) type.dtype = yes.type.dtype;
  type.lanes = condition.type.lanes;
  if (is_float(condition.type)) fail(at, "a vector condition must hold integers: write v != 0");
  const std::string select =
      "select_lane<" + cpp_type(type.dtype) + ", " + cpp_type(condition.type.dtype) + ">";
  return context.combine(type, {condition, converted(yes, type, at), converted(no, type, at)},
                         [&](const Strings& x) {
                           return lanewise(type.lanes, select, {x[2], x[1], x[0]});
                         });
}

}  // namespace

Type comparison_type(const Type& operands) {
  return number_type(is_vector(operands) ? signed_of_width(operands.dtype) : DType::i32,
                     operands.lanes);
}

std::string comparison_text(const Type& operands, const std::string& truths) {
  if (!is_vector(operands)) return "((i32)" + truths + ")";
  return lanewise(operands.lanes, "mask<" + cpp_type(signed_of_width(operands.dtype)) + ">",
                  {truths});
}

std::string truth_of(Value value, const Token& at) {
  if (is_vector(value.type)) fail(at, "a vector is no condition: write any(...) or all(...)");
  return converted(std::move(value), {Type::Kind::boolean, DType::u8}, at).text;
}

Value binary_operation(Context& context, std::string_view symbol, Value left, Value right,
                       const Token& at) {
  left = promoted(std::move(left), at);
  right = promoted(std::move(right), at);
  if ((symbol == "&&" || symbol == "||") && !is_vector(left.type) && !is_vector(right.type)) {
    return logical_operation(context, symbol, std::move(left), right, at);
  }
  if (left.type.is(Type::Kind::pointer) || right.type.is(Type::Kind::pointer)) {
    return pointer_operation(context, symbol, std::move(left), std::move(right), at);
  }
  const Operator& operation = operator_named(symbol);
  const bool needs_integers =
      operation.kind == Operator::Kind::bitwise || operation.kind == Operator::Kind::integer;
  if (needs_integers && (!is_integer(left.type) || !is_integer(right.type))) {
    fail(at, shown(at) + " needs integers" + (symbol == "%" ? ": write fmod(a, b)" : ""));
  }
  if (symbol == "<<" || symbol == ">>") {
    return arithmetic_operation(context, operation, left,
                                shift_count(std::move(right), left.type, at));
  }
  const Type type = common_type(left.type, right.type, at);
  return arithmetic_operation(context, operation, converted(std::move(left), type, at),
                              converted(std::move(right), type, at));
}

Value unary_operation(Context& context, Value operand, const Token& at) {
  if (at.is("!")) return binary_operation(context, "==", std::move(operand), integer_value({}), at);
  operand = promoted(std::move(operand), at);
  const Type type = operand.type;
  if (at.is("~") ? !is_integer(type) : !is_arithmetic(type)) {
    fail(at, shown(at) + " cannot take " + describe(type));
  }
  if (at.is("+")) return operand;
  const bool is_plain = !is_vector(type) && (is_float(type) || at.is("~"));
  const std::string function =
      (at.is("~") ? "complement<" : "negate<") + cpp_type(type.dtype) + ">";
  return context.combine(type, {operand}, [&](const Strings& x) {
    return is_plain ? "(" + at.text + x[0] + ")" : lanewise(type.lanes, function, x);
  });
}

Value conditional_operation(Context& context, Value condition, Value yes, Value no,
                            const Token& at) {
  yes = loaded(std::move(yes), at);
  no = loaded(std::move(no), at);
  if (is_vector(condition.type)) {
    return vector_conditional(context, loaded(std::move(condition), at), yes, no, at);
  }
  std::string test = truth_of(condition, at);
  if (context.precedes_barrier(condition)) {
    context.body.prelude.insert(yes.prelude_size, "} else { ");
    test = branch_prelude(context, condition, true, at);
    context.body.prelude += "} ";
  }
  const Type type = type_of_branches(yes.type, no.type, at);
  return {.type = type,
          .text = "(" + test + " ? " + converted(promoted(yes, at), type, at).text + " : " +
                  converted(promoted(no, at), type, at).text + ")",
          .has_effects = condition.has_effects || yes.has_effects || no.has_effects,
          .is_constant = condition.is_constant && yes.is_constant && no.is_constant};
}

}  // namespace locum::user
