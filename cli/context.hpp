#pragma once

#include <functional>
#include <optional>

#include "io/input.hpp"
#include "io/output_file.hpp"
#include "locum/locum.hpp"
#include "paths.hpp"
#include "terminal.hpp"

namespace locum::cli {

/// The flags that every command takes.
struct CommonFlags {
  std::optional<std::string> backend;
  std::optional<std::string> report;
};

enum ExitStatus { done = 0, other_failure = 1, bad_input = 2, no_device = 3, interrupted = 130 };

/// What a command is given.
class Context {
 public:
  using Command = std::function<ExitStatus(Context&)>;

  /// Runs a command: catches Ctrl-C and errors, and writes the report however it ends.
  static ExitStatus run(const CommonFlags& flags, const std::string& kernel, const Paths& paths,
                        const Command& command);

  Runtime& runtime() { return *runtime_; }
  /// Stops on Ctrl-C, and draws the progress bar.
  const Control& control() const { return control_; }
  void throw_if_interrupted() const;
  /// The report that --report gets.
  void keep(Report report) { report_ = std::move(report); }

  /// These show the reader's warnings.
  Series read_series(const std::string& path, const std::optional<std::string>& column);
  Array read_array(const std::string& path);

 private:
  /// Turns what `step` throws into a message and a status.
  ExitStatus attempt(const std::function<ExitStatus()>& step);

  ProgressBar bar_;
  Control control_;
  std::optional<Runtime> runtime_;
  Report report_;
};

/// Throws the error for bad usage or input.
[[noreturn]] void refuse(const std::string& message);

/// Opened before the work starts, so that a bad path costs nothing. Null without a path.
std::unique_ptr<OutputFile> open_output(const std::optional<std::string>& path);

}  // namespace locum::cli
