// What every command is given: the runtime, its inputs and outputs, Ctrl-C and the report.
#pragma once

#include <functional>
#include <list>
#include <optional>

#include "commands/paths.hpp"
#include "io/input.hpp"
#include "io/output_file.hpp"
#include "io/terminal.hpp"
#include "locum/locum.hpp"

namespace locum::cli {

/// The flags that every command takes.
struct CommonFlags {
  std::optional<std::string> backend;
  std::optional<std::string> report;
  ReadOptions reading;
};

enum ExitStatus { done = 0, other_failure = 1, bad_input = 2, no_device = 3, interrupted = 130 };

class Context {
 public:
  using Command = std::function<ExitStatus(Context&)>;

  /// Runs a command, and catches Ctrl-C and errors. If all went well, its outputs and the report
  /// are put in place together. Otherwise only the report is, with the error.
  static ExitStatus run(const CommonFlags& flags, const std::string& kernel, const Paths& paths,
                        const Command& command);
  /// Reports a command line that did not parse.
  static ExitStatus refuse_usage(const CommonFlags& flags, const std::string& kernel,
                                 const Paths& paths, const std::string& message);

  Runtime& runtime() { return *runtime_; }
  /// Stops on Ctrl-C, and draws the progress bar.
  const Control& control() const { return control_; }
  void throw_if_interrupted() const;
  /// What --report will write.
  void set_report(Report report) { report_ = std::move(report); }

  const ReadOptions& reading() const { return reading_; }
  /// These show the reader's warnings.
  Series read_series(const std::string& path, const std::optional<std::string>& column);
  /// Every numeric column if `columns` is empty.
  std::vector<Series> read_columns(const std::string& path,
                                   const std::vector<std::string>& columns);
  Array read_array(const std::string& path);
  /// Without a column of its own, a table of several takes that of the first series. Errors name
  /// `flag` as the way to choose its column.
  Series read_second_series(const std::string& path, const std::string& flag,
                            const std::optional<std::string>& column,
                            const std::optional<std::string>& first_column);

  /// Call it before the work starts, so that a bad path costs nothing. Null without a path.
  OutputFile* open_output(const std::optional<std::string>& path);
  /// The same, but it refuses a name that promises a picture other than SVG.
  OutputFile* open_plot(const std::optional<std::string>& path);
  /// Writes the rest of each output, so that a summary comes after them, or not at all.
  void finish_outputs();

 private:
  struct Failure {
    ExitStatus status;
    std::string message;
  };

  explicit Context(const std::string& kernel);

  /// Turns what `step` throws into a message. The first failure decides the exit status.
  void attempt(const std::function<void()>& step);
  void fail(ExitStatus status, const std::string& message, bool quietly = false);
  void open_report(const CommonFlags& flags, const Paths& paths);
  void commit_outputs_and_report();
  void report_failure(const CommonFlags& flags);

  ProgressBar bar_;
  Control control_;
  ReadOptions reading_;
  std::optional<Runtime> runtime_;
  std::list<OutputFile> outputs_;
  Report report_;
  std::optional<OutputFile> report_file_;
  bool report_written_ = false;
  std::optional<Failure> failure_;
};

/// Throws the error for bad usage or input.
[[noreturn]] void refuse(const std::string& message);

}  // namespace locum::cli
