// Helpers for every test program.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "locum/error.hpp"
#include "locum/runtime.hpp"
#include "support/system.hpp"

namespace locum {
void PrintTo(Outcome outcome, std::ostream* out);
}

namespace locum::test {

using Strings = std::vector<std::string>;

/// A folder that lasts as long as the test program.
std::filesystem::path scratch_folder(const std::string& name);

/// Each attempt as "device variant outcome".
Strings story(const Report& report);

/// The `Error` that `action` must throw.
Error error_of(const std::function<void()>& action);

/// Polls for up to ten seconds.
bool eventually(const std::function<bool()>& condition);

/// Runs `action` in a forked child, and expects it to return true. On Windows the child runs the
/// test again from its start, up to this call.
void expect_in_child(const std::function<bool()>& action);

class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  /// From "NAME=value".
  explicit ScopedVariable(const std::string& setting);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> old_;
};

/// Keeps a runtime's log.
class LogBook {
 public:
  std::function<void(LogLevel, std::string_view)> sink();
  /// The lines so far that contain `part`.
  Strings with(std::string_view part) const;
  void clear();

 private:
  mutable std::mutex mutex_;
  Strings lines_;
};

}  // namespace locum::test
