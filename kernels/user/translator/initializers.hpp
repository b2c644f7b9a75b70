// Reads first values: lists in braces, and the literals of vectors, structs and strings.
#pragma once

#include "context.hpp"

namespace locum::user {

/// Reads what follows a declaration's `=`. The result's type has the length of an array that was
/// declared without one. For an array or a struct, its text may be a list in braces.
Value read_initializer(Context& context, const Type& type);

/// Reads the braces of `(type){...}`.
Value read_compound_literal(Context& context, const Type& type);

Value read_string(Context& context);

/// The vector with the lanes of `parts`. If it `may_be_short`, zeros make up the rest.
Value vector_of(Context& context, const Type& type, Values parts, bool may_be_short,
                const Token& at);

}  // namespace locum::user
