// Reads declarations, and finds each variable a home in C++.
#pragma once

#include "context.hpp"

namespace locum::user {

/// Reads the declarators after `specifiers`, and the `;`. Returns the statements that they need.
std::string read_declarators(Context& context, const Specifiers& specifiers);

/// The index of the function, which is added unless it has been declared before.
std::size_t declare_function(Context& context, const Declared& declared, bool is_kernel);

/// Adds the parameter to `function`. Returns the statements that it needs at the start.
std::string declare_parameter(Context& context, const Declared& parameter, Function& function);

}  // namespace locum::user
