// Programs that are proved, and timed, a part at a time. It is not installed.
#pragma once

#include <string>
#include <string_view>

#include "locum/kernel.hpp"

namespace locum::detail {

/// The key of a `Program` that has only some of another's tasks and known answers. Plugins take a
/// key as a C string, so to them it is still that other program. An empty part is the whole.
inline std::string key_of_part(std::string whole, std::string_view part) {
  if (!part.empty()) whole.append(1, '\0').append(part);
  return whole;
}

/// The key as plugins and people see it.
inline std::string_view shown_key(const Program& program) {
  return std::string_view(program.key).substr(0, program.key.find('\0'));
}

}  // namespace locum::detail
