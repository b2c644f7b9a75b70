// What the core offers to work that is done on the host. It is not installed.
#pragma once

#include "locum/runtime.hpp"

namespace locum::detail {

/// How many threads the runtime's settings and the process's limits allow: at least 1.
int host_threads(Runtime& runtime);

}  // namespace locum::detail
