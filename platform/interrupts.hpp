// Turns Ctrl-C into a request to stop. This is for a program: a library leaves signals alone.
#pragma once

#include <stop_token>

namespace locum::os {

/// The first Ctrl-C, or request to terminate, stops the token and makes the calling thread's
/// blocked writes fail. If a second has come and the process still runs two seconds after the
/// first, it exits with `status`. A closed pipe or a file over its limit becomes a failed write.
///
/// No thread is started, so the token is only for polling: a `stop_callback` would run inside a
/// signal handler.
std::stop_token stop_on_interrupt(int status);

}  // namespace locum::os
