// Keeps a command from writing over its own files.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace locum::cli {

/// The files that a command line names, apart from the report. "-" is a standard stream.
struct Paths {
  std::vector<std::optional<std::string>> inputs{};
  std::vector<std::optional<std::string>> outputs{};
  bool in_place = false;  ///< Whether an output may replace a .npy input.
};

/// Refuses to read standard input twice, or to write over an input or another output.
void check_paths(const Paths& paths);

/// Refuses a report that would be written over any of `paths`.
void check_report_path(const std::string& report, const Paths& paths);

}  // namespace locum::cli
