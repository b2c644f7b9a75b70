// The environment on Windows, as UTF-8. The C library's copy misses what other DLLs have set.
#include "platform/environment.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>

#include "platform/paths.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {

const char* variable(const char* name) {
  const std::wstring wide_name = widen(name);
  if (GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0) == 0) return nullptr;
  std::string value = narrow(text_from([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(wide_name.c_str(), text, size);
  }));
  // Each distinct value is kept for good, so that the pointer stays valid.
  static auto& mutex = *new std::mutex;
  static auto& values = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return values.insert(std::move(value)).first->c_str();
}

std::vector<std::string> environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  std::vector<std::string> settings;
  for (const wchar_t* at = block.get(); at != nullptr && *at != L'\0'; at += lstrlenW(at) + 1) {
    settings.push_back(narrow(at));
  }
  return settings;
}

// As in PATH, quotation marks let an entry hold a semicolon.
std::vector<std::filesystem::path> split_paths(std::string_view list) {
  std::vector<std::filesystem::path> paths;
  std::string entry;
  bool quoted = false;
  for (const char letter : list) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter != ';' || quoted) {
      entry += letter;
    } else if (!entry.empty()) {
      paths.push_back(to_path(std::exchange(entry, {})));
    }
  }
  if (!entry.empty()) paths.push_back(to_path(entry));
  return paths;
}

std::filesystem::path user_cache_folder() {
  const char* folder = variable("LOCALAPPDATA");
  return to_path(folder == nullptr ? "" : folder);
}

}  // namespace locum::os
