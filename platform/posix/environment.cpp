// The environment on POSIX systems.
#include "platform/environment.hpp"

#include <algorithm>
#include <cstdlib>

#include "platform/posix/extensions.hpp"

namespace locum::os {

const char* variable(const char* name) { return is_privileged() ? nullptr : std::getenv(name); }

std::vector<std::string> environment() {
  std::vector<std::string> settings;
  for (char** setting = environment_block(); setting != nullptr && *setting != nullptr; ++setting) {
    settings.emplace_back(*setting);
  }
  return settings;
}

std::vector<std::filesystem::path> split_paths(std::string_view list) {
  std::vector<std::filesystem::path> paths;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(':', start), list.size());
    if (end > start) paths.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return paths;
}

std::filesystem::path user_cache_folder() {
  const char* xdg = variable("XDG_CACHE_HOME");
  if (xdg != nullptr && xdg[0] == '/') return xdg;
  const char* home = variable("HOME");
  if (home != nullptr && home[0] == '/')
    return std::filesystem::path(home) / cache_folder_in_home();
  return {};
}

}  // namespace locum::os
