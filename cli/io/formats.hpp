// What stands between a file's bytes and its text: compression, an encoding, or another format.
#pragma once

#include "io/read_options.hpp"
#include "io/source.hpp"

namespace locum::cli {

/// Makes `source` give what is inside it, if it is gzip, and says whether that is .npy. If it is
/// not, `source` gives UTF-8. Without an encoding, a format that is known not to be that is
/// refused.
bool opens_as_npy(Source& source, const ReadOptions& options);

}  // namespace locum::cli
