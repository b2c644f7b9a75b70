#include "context.hpp"

#include "signals.hpp"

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

}  // namespace

ExitStatus Context::run(const CommonFlags& flags, const std::string& kernel, const Paths& paths,
                        const Command& command) {
  Context context;
  context.report_.kernel = kernel;
  context.control_.stop = stop_on_signals();
  if (context.bar_.enabled()) {
    context.control_.progress = [&](double fraction) { context.bar_.update(fraction); };
  }
  return context.attempt([&] {
    if (flags.report) check_report_path(*flags.report, paths);
    const auto report_file = open_output(flags.report);
    const ExitStatus status = context.attempt([&] {
      check_paths(paths);
      context.runtime_.emplace(RuntimeOptions{.backend = flags.backend, .log_sink = log_line});
      return command(context);
    });
    if (report_file) {
      report_file->write(to_json(context.report_) + '\n');
      report_file->commit();
    }
    return status;
  });
}

ExitStatus Context::attempt(const std::function<ExitStatus()>& step) {
  ExitStatus status = other_failure;
  std::string message;
  try {
    return step();
  } catch (const ReaderLeft&) {
    return other_failure;
  } catch (const Error& error) {
    if (!error.report().kernel.empty()) keep(error.report());
    status = status_of(error.outcome());
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  if (control_.stop.stop_requested()) status = interrupted;
  tell("error", status == interrupted ? "interrupted" : message);
  return status;
}

void Context::throw_if_interrupted() const {
  if (control_.stop.stop_requested()) throw Error(Outcome::cancelled, "interrupted");
}

Series Context::read_series(const std::string& path, const std::optional<std::string>& column) {
  Series series = cli::read_series(path, column, control_.stop);
  for (const std::string& warning : series.warnings) tell("warning", warning);
  return series;
}

Array Context::read_array(const std::string& path) {
  Loaded loaded = cli::read_array(path, control_.stop);
  for (const std::string& warning : loaded.warnings) tell("warning", warning);
  return std::move(loaded.values);
}

void refuse(const std::string& message) { throw Error(Outcome::bad_argument, message); }

std::unique_ptr<OutputFile> open_output(const std::optional<std::string>& path) {
  return path ? std::make_unique<OutputFile>(*path) : nullptr;
}

}  // namespace locum::cli
