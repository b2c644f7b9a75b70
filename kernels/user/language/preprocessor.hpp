// The C99 preprocessor, with OpenCL's macros.
#pragma once

#include "source.hpp"
#include "token.hpp"

namespace locum::user {

/// The last token is `end`.
Tokens preprocess(std::string_view text, const SourceOptions& options);

/// The tokens as text in which no predefined macro expands again.
std::string preprocessed_text(const Tokens& tokens);

/// Each predefined macro with its text. One whose text is its name is left to the compiler.
const std::map<std::string, std::string>& predefined_macros();

/// The functions of <locum/complex.cl>, with no `end`.
const Tokens& complex_header();

}  // namespace locum::user
