// Translates what names a place in memory, and what writes there. `at` is for messages.
#pragma once

#include "context.hpp"

namespace locum::user {

Value dereferenced(Value pointer, const Token& at);
Value address_of(Context& context, const Value& place, const Token& at);

/// An element of an array, or a lane of a vector. `base` must have been marked.
Value subscripted(Context& context, Value base, Value index, const Token& at);

/// A member of a struct, or a swizzle of a vector.
Value member_of(Value whole, const Token& name);

/// `at` is `=`, or one such as `+=`.
Value assignment_to(Context& context, Value place, Value value, const Token& at);

/// `at` is `++` or `--`.
Value stepped(Context& context, Value place, bool gives_old_value, const Token& at);

}  // namespace locum::user
