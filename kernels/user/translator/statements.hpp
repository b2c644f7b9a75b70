// Reads OpenCL C's statements, and translates them.
#pragma once

#include "context.hpp"

namespace locum::user {

/// Reads the braces of the function that `context` is in.
std::string read_function_body(Context& context);

/// Reads a declaration or a `_Static_assert`.
std::string read_declaration(Context& context);

}  // namespace locum::user
