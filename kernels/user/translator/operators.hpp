// Translates OpenCL C's operators. `at` is the operator's token, for messages.
#pragma once

#include "context.hpp"

namespace locum::user {

Value binary_operation(Context& context, std::string_view symbol, Value left, Value right,
                       const Token& at);

/// `+`, `-`, `~` or `!`.
Value unary_operation(Context& context, Value operand, const Token& at);

/// The operands must have been marked, as must the left ones of `binary_operation`.
Value conditional_operation(Context& context, Value condition, Value yes, Value no,
                            const Token& at);

/// The text of a scalar or a pointer, as a `bool`.
std::string truth_of(Value value, const Token& at);

/// The type of a comparison of such operands.
Type comparison_type(const Type& operands);
/// Turns the `bool`s of a comparison into OpenCL's 1, or in a vector, -1.
std::string comparison_text(const Type& operands, const std::string& truths);

}  // namespace locum::user
