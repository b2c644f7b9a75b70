// A runtime's settings.
#pragma once

#include "locum/runtime.hpp"

namespace locum::detail {

/// A runtime's options, with the environment and the defaults filled in.
struct Settings {
  /// Throws `Error` for a malformed value, naming its variable.
  explicit Settings(const RuntimeOptions& options);

  std::string backend = "auto";
  bool strict = false;
  std::vector<std::filesystem::path> plugin_path;
  int threads = 0;
  int cores;  ///< That the process may use.
  double timeout = 60;
  bool isolation = true;
  std::filesystem::path cache_folder;  ///< Empty if the cache is off.
  LogLevel log_level = LogLevel::warn;
  std::function<void(LogLevel, std::string_view)> log_sink;
  std::filesystem::path worker;
  std::vector<std::string> worker_environment;
  double rest = 1;
  std::string variant;
  bool deferred = false;
};

/// Without surrounding blanks, and in lower case whatever the locale.
std::string normalised(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);

}  // namespace locum::detail
