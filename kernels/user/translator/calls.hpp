// Translates calls, of the source's own functions and of OpenCL's. Arguments are loaded and marked.
#pragma once

#include "context.hpp"

namespace locum::user {

Value call_of(Context& context, const Token& name, const Values& arguments);

/// What tells apart the parameters of functions that share a name.
std::string overload_key(const Type& type);

/// Throws unless there are that many arguments.
void expect_arguments(const Token& name, const Values& arguments, std::size_t count);

// Each of these gives nothing if `at` is not one of its functions.

/// Maths, integer, common, geometric and relational functions, and conversions.
std::optional<Value> numeric_builtin(Context& context, const Token& at, const Values& arguments);

/// Work-item functions, barriers, atomics, loads, stores and copies.
std::optional<Value> memory_builtin(Context& context, const Token& at, const Values& arguments);

/// Whether the function is a barrier, or is translated with one.
bool waits_for_group(const Token& name);

/// Removes `prefix` from `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);

/// Removes a mode such as "_rtz" from the end of `name`, and gives it in C++.
std::string take_rounding(std::string_view& name, std::string_view otherwise);

}  // namespace locum::user
