// Checks, compares and quotes UTF-8 text.
#pragma once

#include <string>
#include <string_view>

namespace locum::cli {

/// With U+FFFD for each byte that is not UTF-8.
std::string as_utf8(std::string_view bytes);

/// The end of a message that names --encoding, if `as_utf8` changed `text`; or else nothing.
std::string encoding_advice(std::string_view text);

/// Compares two UTF-8 names without regard to letter case.
bool equal_in_any_case(std::string_view left, std::string_view right);

/// `text` in quotes for a message: shortened, and with nothing that a terminal would act on.
std::string quote(std::string_view text);

}  // namespace locum::cli
