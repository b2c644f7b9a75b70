// Runs parts of one call side by side.
#pragma once

#include <functional>

#include "base/monitor.hpp"

namespace locum::detail {

/// Calls `body(0)` on this thread, and `body(1)` to `body(count - 1)` on others, as far as threads
/// can be had. When all have ended, it throws the gravest of what they threw.
void together(std::size_t count, const Monitor& monitor,
              const std::function<void(std::size_t)>& body);

}  // namespace locum::detail
