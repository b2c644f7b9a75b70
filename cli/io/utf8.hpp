// Checks, compares and quotes UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace locum::cli {

/// Whether `bytes` are UTF-8 with no NUL, which UTF-16 and binary files are full of.
bool is_utf8_text(std::string_view bytes);

/// Compares two UTF-8 names without regard to letter case.
bool equal_in_any_case(std::string_view left, std::string_view right);

/// `text` in quotes for a message: shortened, and with nothing that a terminal would act on.
std::string quote(std::string_view text);

}  // namespace locum::cli
