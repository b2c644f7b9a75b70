// A runtime's log.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "base/settings.hpp"

namespace spdlog {
class logger;
}

namespace locum::detail {

/// A runtime's own logger. It is in no registry, so a host's spdlog never sees it.
class Log {
 public:
  explicit Log(const Settings& settings);
  ~Log();

  bool wants(LogLevel level) const { return level >= level_; }
  void write(LogLevel level, std::string_view message);
  /// Warns of a failed attempt, unless its like has been logged before.
  void warn_once(std::string_view kernel, const Attempt& attempt);

 private:
  LogLevel level_;
  std::unique_ptr<spdlog::logger> logger_;
  std::mutex mutex_;
  std::set<std::string> warned_;
};

/// Such as "opencl:0 (tiled): launch_refused: CL_INVALID_WORK_GROUP_SIZE from ...".
std::string describe(const Attempt& attempt);

}  // namespace locum::detail
