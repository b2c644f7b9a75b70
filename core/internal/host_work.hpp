// For long loops that a kernel runs on the host, between its stages. It is not installed.
#pragma once

#include "locum/kernel.hpp"
#include "locum/thread_team.hpp"

namespace locum::detail {

/// How many threads the runtime's settings and the process's limits allow: at least 1.
int host_threads(Runtime& runtime);

/// Throws the job's `Error` if it is cancelled or out of time. Only the job's thread may call this.
void throw_if_cancelled(Job& job);

/// As `ThreadTeam::share`, for items of about `operations` each, and can be cancelled meanwhile.
template <class Body>
void share_on_host(Job& job, std::int64_t items, double operations, const Body& body) {
  const auto least = static_cast<std::int64_t>(1e5 / operations) + 1;
  for (std::int64_t start = 0; start < items; start += 512 * least) {
    throw_if_cancelled(job);
    job.thread_team().share(
        std::min(512 * least, items - start), least,
        [&](std::int64_t first, std::int64_t count) { body(start + first, count); });
  }
}

}  // namespace locum::detail
