// What stands between a file's bytes and its text: compression, an encoding, or another format.
#pragma once

#include "io/source.hpp"

namespace locum::cli {

/// Makes `source` give what is inside it, if it is gzip.
void unpack_gzip(Source& source);

/// Makes `source` give UTF-8. Without an encoding, refuses a format that is known not to be that.
void decode_text(Source& source, const std::optional<std::string>& encoding);

}  // namespace locum::cli
