// Evaluates integer constant expressions, wrapping on overflow.
#include "constant.hpp"

#include <charconv>

namespace locum::user {
namespace {

Integer character_value(const Token& token) {
  const std::string bytes = literal_bytes(token);
  if (bytes.empty()) fail(token, "this character literal is empty");
  if (bytes.size() == 1) return {static_cast<signed char>(bytes[0])};
  std::uint32_t packed = 0;
  for (const char c : bytes) packed = packed << 8 | static_cast<unsigned char>(c);
  return {static_cast<std::int32_t>(packed)};
}

template <class T>
std::optional<bool> compare(const Token& operation, T a, T b) {
  if (operation.is("==")) return a == b;
  if (operation.is("!=")) return a != b;
  if (operation.is("<")) return a < b;
  if (operation.is(">")) return a > b;
  if (operation.is("<=")) return a <= b;
  if (operation.is(">=")) return a >= b;
  return std::nullopt;
}

std::uint64_t arithmetic(char operation, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  // clang-format off
  switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    default: break;
  }
  // clang-format on
  if (b == 0) return 0;
  if (is_unsigned) return operation == '/' ? a / b : a % b;
  if (signed_b == -1) return operation == '/' ? 0 - a : 0;
  return static_cast<std::uint64_t>(operation == '/' ? signed_a / signed_b : signed_a % signed_b);
}

}  // namespace

std::optional<Integer> integer_literal(const Token& token) {
  if (token.kind == Token::Kind::character) return character_value(token);
  if (token.kind != Token::Kind::number) return std::nullopt;
  std::string_view digits = token.text;
  int base = digits[0] == '0' ? 8 : 10;
  if (base == 8 && digits.find_first_of("xXbB") == 1) {
    base = (digits[1] | 0x20) == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), last, value, base);
  const std::string_view suffix(stop, last);
  if (suffix.size() > 3 || suffix.find_first_not_of("uUlL") != std::string_view::npos) return {};
  if (error != std::errc()) fail(token, shown(token) + " is not an integer of 64 bits or fewer");
  const bool says_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  const std::uint64_t most_short = says_unsigned || base != 10 ? 0xFFFFFFFF : 0x7FFFFFFF;
  const bool is_long = suffix.find_first_of("lL") != std::string_view::npos || value > most_short;
  const bool fills_sign = (value >> (is_long ? 63 : 31)) != 0;
  return Integer{static_cast<std::int64_t>(value), says_unsigned || fills_sign, is_long};
}

int precedence(const Token& token) {
  if (token.kind != Token::Kind::symbol) return 0;
  int level = 0;
  for (const auto& operators :
       std::initializer_list<std::initializer_list<std::string_view>>{{"||"},
                                                                      {"&&"},
                                                                      {"|"},
                                                                      {"^"},
                                                                      {"&"},
                                                                      {"==", "!="},
                                                                      {"<", ">", "<=", ">="},
                                                                      {"<<", ">>"},
                                                                      {"+", "-"},
                                                                      {"*", "/", "%"}}) {
    ++level;
    if (token.is_any(operators)) return level;
  }
  return 0;
}

Integer ConstantReader::expression() {
  const Integer condition = binary(1);
  if (!cursor_.accept("?")) return condition;
  const Nesting nesting = cursor_.nest();
  const auto branch = [&](bool taken) {
    unevaluated_ += !taken;
    const Integer value = expression();
    unevaluated_ -= !taken;
    return value;
  };
  const Integer yes = branch(condition.value != 0);
  cursor_.expect(":");
  const Integer no = branch(condition.value == 0);
  Integer result = apply({.text = "|"}, yes, no);  // For its type.
  result.value = condition.value != 0 ? yes.value : no.value;
  return fitted(result);
}

Integer ConstantReader::binary(int least) {
  Integer left = unary();
  while (precedence(cursor_.peek()) >= least) {
    const Token& operation = cursor_.take();
    const bool settled = operation.is(left.value != 0 ? "||" : "&&");
    unevaluated_ += settled;
    const Integer right = binary(precedence(operation) + 1);
    unevaluated_ -= settled;
    left = fitted(apply(operation, left, right));
  }
  return left;
}

Integer ConstantReader::unary() {
  const Nesting nesting = cursor_.nest();
  if (operand_) {
    if (const std::optional<Integer> known = operand_(*this)) return fitted(*known);
  }
  const Token& token = cursor_.take();
  if (token.is("(")) {
    const Integer inner = expression();
    cursor_.expect(")");
    return inner;
  }
  if (token.is("!")) return fitted({unary().value == 0});
  if (token.is("~")) return fitted(apply({.text = "^"}, {-1}, unary()));
  if (token.is_any({"+", "-"})) return fitted(apply(token, {0}, unary()));
  if (std::optional<Integer> literal = integer_literal(token)) {
    if (!operand_ && token.text.find_first_of("uU") == std::string::npos) {
      literal->is_unsigned &= literal->is_long;
    }
    return fitted(*literal);
  }
  if (token.is_word() && !operand_) return fitted({token.is("true")});
  fail(token, "expected an integer constant, and found " + shown(token));
}

Integer ConstantReader::apply(const Token& operation, Integer left, Integer right) const {
  if (operation.is("&&")) return {left.value != 0 && right.value != 0};
  if (operation.is("||")) return {left.value != 0 || right.value != 0};
  if (operation.is_any({"<<", ">>"})) {
    const std::int64_t count = right.value & (left.is_long ? 63 : 31);
    const auto bits = static_cast<std::uint64_t>(left.value);
    left.value = operation.is("<<") ? static_cast<std::int64_t>(bits << count)
                 : left.is_unsigned ? static_cast<std::int64_t>(bits >> count)
                                    : left.value >> count;
    return left;
  }
  const bool is_long = left.is_long || right.is_long;
  const bool is_unsigned = (left.is_unsigned && left.is_long == is_long) ||
                           (right.is_unsigned && right.is_long == is_long);
  const std::int64_t a = fitted({left.value, is_unsigned, is_long}).value;
  const std::int64_t b = fitted({right.value, is_unsigned, is_long}).value;
  const auto a_bits = static_cast<std::uint64_t>(a);
  const auto b_bits = static_cast<std::uint64_t>(b);
  const auto truth = is_unsigned ? compare(operation, a_bits, b_bits) : compare(operation, a, b);
  if (truth) return {*truth};
  if (operation.is_any({"/", "%"}) && b == 0 && unevaluated_ == 0) {
    fail(operation, "this constant expression divides by zero");
  }
  return {static_cast<std::int64_t>(arithmetic(operation.text[0], a_bits, b_bits, is_unsigned)),
          is_unsigned, is_long};
}

Integer ConstantReader::fitted(Integer number) const {
  number.is_long |= !operand_;
  if (number.is_long) return number;
  number.value = number.is_unsigned ? std::int64_t{static_cast<std::uint32_t>(number.value)}
                                    : std::int64_t{static_cast<std::int32_t>(number.value)};
  return number;
}

}  // namespace locum::user
