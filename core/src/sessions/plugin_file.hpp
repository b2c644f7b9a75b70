// Loads one plugin, and calls across the C interface.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "locum/plugin.h"

namespace locum::detail {

/// Returns the plugin's table, with the entries that it predates left null. The library stays
/// loaded for good. Throws a `Failure` with the reason.
locum_plugin load_plugin(const std::filesystem::path& file);

struct ListedUnit {
  std::string name;
  std::vector<std::string> environment;
};

std::vector<ListedUnit> list_units(const locum_plugin& plugin);

/// Calls `function` with a fresh `locum_status`, and throws what it returns as a `Failure`.
template <class Function>
void call_plugin(const Function& function) {
  std::array<char, 8192> message;
  message.front() = '\0';
  locum_status status{sizeof status, 0, 0, message.data(), message.size()};
  const locum_outcome outcome = function(&status);
  if (outcome == LOCUM_OK) return;
  message.back() = '\0';
  const bool known = outcome > LOCUM_OK && outcome <= LOCUM_TIMED_OUT;
  throw Failure{known ? static_cast<Outcome>(outcome) : Outcome::device_lost, message.data(),
                status.code, (status.flags & LOCUM_STATUS_THIS_TASK_ONLY) != 0};
}

/// A copy of a plugin's struct, which may be shorter or longer than ours.
template <class Struct>
Struct read_sized(const Struct* theirs) {
  Struct ours{};
  std::memcpy(&ours, theirs, std::min(sizeof ours, theirs->struct_size));
  return ours;
}

inline std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace locum::detail
