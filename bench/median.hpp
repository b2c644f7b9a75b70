// Times a call that is too long, or too particular, for the benchmark library.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace locum::bench {

inline double median_seconds(std::size_t calls, const std::function<void()>& call) {
  std::vector<double> times(calls);
  for (double& seconds : times) {
    const auto start = std::chrono::steady_clock::now();
    call();
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace locum::bench
