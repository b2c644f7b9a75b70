#pragma once

#include <stop_token>

namespace locum::cli {

/// The first Ctrl-C, SIGTERM or SIGHUP asks for a clean stop, and makes the calling thread's
/// blocked writes fail. A second ends the process at once. Call it before any thread starts.
std::stop_token stop_on_signals();

}  // namespace locum::cli
