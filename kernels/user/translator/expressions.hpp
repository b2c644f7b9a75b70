// Reads OpenCL C's expressions, and translates them.
#pragma once

#include "context.hpp"

namespace locum::user {

Value read_expression(Context& context);
/// An expression that ends at a comma.
Value read_assignment(Context& context);

/// The operand of `sizeof`, which is not evaluated.
Type read_operand_type(Context& context);

/// Operands with commas between them, up to `closer`. Each is loaded and marked.
Values read_list(Context& context, std::string_view closer);

}  // namespace locum::user
