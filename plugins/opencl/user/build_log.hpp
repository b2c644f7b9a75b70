// Gives a build log the user's own line numbers.
#pragma once

#include <string>
#include <string_view>

namespace locum::opencl::users {

/// NVIDIA's compiler ignores `#line` in its messages, and counts the lines of `source` instead.
std::string with_users_lines(std::string_view log, std::string_view source);

}  // namespace locum::opencl::users
