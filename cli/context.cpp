#include "context.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

namespace locum::cli {
namespace {

/// The first Ctrl-C or SIGTERM asks for a clean stop, and a second ends the process at once.
std::stop_token stop_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
    // One Ctrl-C can arrive twice, from the terminal and from a wrapper that passes it on.
    std::this_thread::sleep_for(std::chrono::seconds(2));
    sigwait(&signals, &number);
    std::_Exit(interrupted);
  }).detach();
  return source.get_token();
}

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

ExitStatus Context::run(const CommonFlags& flags, const std::string& kernel,
                        const Command& command) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file that grows too large is then an ordinary error.
  Context context;
  context.report_.kernel = kernel;
  context.control_.stop = stop_on_signals();
  if (context.bar_.enabled()) {
    context.control_.progress = [&](double fraction) { context.bar_.update(fraction); };
  }
  try {
    const auto report_file = open_output(flags.report);
    const ExitStatus status = context.attempt(flags, command);
    if (report_file) {
      report_file->write(to_json(context.report_) + '\n');
      report_file->commit();
    }
    return status;
  } catch (const Error& error) {
    tell("error", error.what());
    return status_of(error.outcome());
  }
}

ExitStatus Context::attempt(const CommonFlags& flags, const Command& command) {
  try {
    runtime_.emplace(RuntimeOptions{.backend = flags.backend, .log_sink = log_line});
    return command(*this);
  } catch (const Error& error) {
    if (!error.report().kernel.empty()) keep(error.report());
    tell("error", error.outcome() == Outcome::cancelled ? "interrupted" : error.what());
    return status_of(error.outcome());
  } catch (const std::bad_alloc&) {
    tell("error", "out of memory");
  } catch (const std::exception& error) {
    tell("error", error.what());
  }
  return other_failure;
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
