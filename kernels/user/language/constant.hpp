// Integer constant expressions, for #if and for the sizes in declarations.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cursor.hpp"

namespace locum::user {

/// A value of type int, uint, long or ulong.
struct Integer {
  std::int64_t value = 0;
  bool is_unsigned = false;
  bool is_long = false;
};

/// The value of an integer or character literal, and nothing for any other token.
std::optional<Integer> integer_literal(const Token& token);

/// How tightly a binary operator binds, from 1 for `||` to 10 for `*`. It is 0 for other tokens.
int precedence(const Token& token);

class ConstantReader {
 public:
  /// Reads an operand that needs declarations, such as a name or a cast, if one comes next.
  using Operand = std::function<std::optional<Integer>(ConstantReader&)>;

  /// Without `operand`, the rules are those of #if: every name is 0, and every number is long.
  explicit ConstantReader(Cursor& cursor, Operand operand = {})
      : cursor_(cursor), operand_(std::move(operand)) {}

  Integer expression();
  Integer unary();

 private:
  Integer binary(int least);
  Integer apply(const Token& operation, Integer left, Integer right) const;
  Integer fitted(Integer number) const;

  Cursor& cursor_;
  Operand operand_;
  int unevaluated_ = 0;  ///< Above 0 in a branch not taken, which may divide by zero.
};

}  // namespace locum::user
