// Translates a whole source to C++ that means what OpenCL C means.
#pragma once

#include "user/language/source.hpp"

namespace locum::user {

/// Definitions for the namespace `locum::opencl_c`. For each kernel `k`, there is a function
/// `entry_k` that is a `locum_compiled_kernel`. Throws `SourceError`.
std::string translate(const Source& source);

}  // namespace locum::user
