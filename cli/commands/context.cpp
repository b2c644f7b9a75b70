// A command's life: its checks, its failures, and the commit of its files.
#include "commands/context.hpp"

#include <future>
#include <nlohmann/json.hpp>

#include "io/utf8.hpp"
#include "platform/files.hpp"
#include "platform/interrupts.hpp"
#include "platform/paths.hpp"

namespace locum::cli {
namespace {

ExitStatus status_of(Outcome outcome) {
  return outcome == Outcome::bad_argument ? bad_input
         : outcome == Outcome::cancelled  ? interrupted
                                          : no_device;
}

void log_line(LogLevel level, std::string_view message) {
  constexpr std::array names{"trace", "debug", "info", "warning", "error", "critical"};
  tell(names.at(static_cast<std::size_t>(level)), message);
}

std::string json_with_error(const Report& report, const std::string& message) {
  auto json = nlohmann::ordered_json::parse(to_json(report));
  json["error"] = message;
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

/// A GPU's driver takes over 0.1 s to let a killed worker go, and the user need not wait for that.
/// All output is written by now.
ExitStatus end_promptly(std::optional<Runtime> runtime, ExitStatus status) {
  constexpr std::chrono::milliseconds patience{30};
  // Without a thread to spare, it is deferred, and runs below.
  auto ended = std::async(std::launch::async | std::launch::deferred, [&] { runtime.reset(); });
  if (ended.wait_for(patience) == std::future_status::timeout) std::_Exit(status);
  ended.get();
  return status;
}

}  // namespace

Context::Context(const std::string& kernel) : report_{.kernel = kernel} {
  control_.stop = os::stop_on_interrupt(interrupted);
  if (bar_.enabled()) control_.progress = [this](double fraction) { bar_.update(fraction); };
}

ExitStatus Context::run(const CommonFlags& flags, const std::string& kernel, const Paths& paths,
                        const Command& command) {
  Context context(kernel);
  context.reading_ = flags.reading;
  ExitStatus status = done;
  context.attempt([&] {
    context.open_report(flags, paths);
    check_paths(paths);
    context.runtime_.emplace(RuntimeOptions{.backend = flags.backend, .log_sink = log_line});
    status = command(context);
    context.commit_outputs_and_report();
  });
  if (!context.failure_) return end_promptly(std::move(context.runtime_), status);
  context.attempt([&] { context.report_failure(flags); });
  return context.failure_->status;
}

ExitStatus Context::refuse_usage(const CommonFlags& flags, const std::string& kernel,
                                 const Paths& paths, const std::string& message) {
  Context context(kernel);
  context.fail(bad_input, message);
  context.attempt([&] {
    context.open_report(flags, paths);
    context.report_failure(flags);
  });
  return bad_input;
}

void Context::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const ReaderLeft& error) {
    fail(other_failure, error.what(), true);
  } catch (const Error& error) {
    if (!error.report().kernel.empty()) set_report(error.report());
    fail(status_of(error.outcome()), error.what());
  } catch (const std::bad_alloc&) {
    fail(other_failure, "out of memory");
  } catch (const std::exception& error) {
    fail(other_failure, error.what());
  }
}

void Context::fail(ExitStatus status, const std::string& message, bool quietly) {
  const Failure failure = control_.stop.stop_requested() ? Failure{interrupted, "interrupted"}
                                                         : Failure{status, message};
  const bool repeated = failure_ && failure_->message == failure.message;
  if (!quietly && !repeated) tell("error", failure.message);
  if (!failure_) failure_ = failure;
}

void Context::open_report(const CommonFlags& flags, const Paths& paths) {
  if (!flags.report) return;
  check_report_path(*flags.report, paths);
  report_file_.emplace(*flags.report);
}

void Context::commit_outputs_and_report() {
  finish_outputs();
  std::vector<OutputFile*> files;
  for (OutputFile& output : outputs_) files.push_back(&output);
  if (report_file_) {
    report_written_ = true;
    report_file_->write(to_json(report_) + '\n');
    files.push_back(&*report_file_);  // Last, so that it never tells of files that are not there.
  }
  OutputFile::commit_together(files);
}

void Context::report_failure(const CommonFlags& flags) {
  outputs_.clear();  // First, because they may have filled the disk.
  if (!report_file_ || (report_written_ && report_file_->is_direct())) return;
  if (report_written_) report_file_.emplace(*flags.report);
  report_file_->write(json_with_error(report_, failure_->message) + '\n');
  report_file_->commit();
}

void Context::throw_if_interrupted() const {
  if (control_.stop.stop_requested()) throw Error(Outcome::cancelled, "interrupted");
}

OutputFile* Context::open_output(const std::optional<std::string>& path) {
  return path ? &outputs_.emplace_back(*path) : nullptr;
}

OutputFile* Context::open_plot(const std::optional<std::string>& path) {
  const std::string ending = path ? os::to_text(os::to_path(*path).extension()) : "";
  for (const char* other : {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp",
                            ".avif", ".pdf", ".eps", ".ps"}) {
    if (!equal_in_any_case(ending, other)) continue;
    refuse("--plot draws only SVG, and cannot write a " + ending +
           " file; give a name that ends in .svg, which any browser opens");
  }
  return open_output(path);
}

void Context::finish_outputs() {
  for (OutputFile& output : outputs_) output.finish();
  throw_if_interrupted();
}

Series Context::read_series(const std::string& path, const std::optional<std::string>& column) {
  Series series = cli::read_series(path, column, control_.stop, reading_);
  for (const std::string& warning : series.warnings) tell("warning", warning);
  return series;
}

std::vector<Series> Context::read_columns(const std::string& path,
                                          const std::vector<std::string>& columns) {
  std::vector<Series> all = cli::read_columns(path, columns, control_.stop, reading_);
  for (const std::string& warning : all.front().warnings) tell("warning", warning);
  return all;
}

Array Context::read_array(const std::string& path) {
  LoadedArray loaded = cli::read_array(path, control_.stop, reading_);
  for (const std::string& warning : loaded.warnings) tell("warning", warning);
  return std::move(loaded.values);
}

Series Context::read_second_series(const std::string& path, const std::string& flag,
                                   const std::optional<std::string>& column,
                                   const std::optional<std::string>& first_column) {
  constexpr std::string_view advice = "with --column";
  try {
    return read_series(path, column);
  } catch (const Error& error) {
    std::string message = error.what();
    const std::size_t at = message.rfind(advice);
    if (at == std::string::npos) throw;
    if (column || !first_column || !os::is_plain_file(os::to_path(path))) {
      refuse(message.replace(at, advice.size(), "with " + flag));
    }
  }
  try {
    return read_series(path, first_column);
  } catch (const Error& error) {
    throw Error(error.outcome(), error.what() + ("; to read another column, give " + flag));
  }
}

void refuse(const std::string& message) { throw Error(Outcome::bad_argument, message); }

}  // namespace locum::cli
