// `locum devices`, `locum doctor` and `locum tune`.

#include "commands/commands.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

using detail::concat;
using Rows = std::vector<std::vector<std::string>>;

std::string problem(const Attempt& attempt) {
  return concat(to_string(attempt.outcome), ": ", attempt.message);
}

std::string skips_in(const DeviceList& list) {
  std::string text;
  for (const Attempt& skip : list.skipped) {
    text += printable(concat("skipped ", skip.device, ": ", problem(skip), '\n'));
  }
  return text;
}

std::string device_table(const DeviceList& list) {
  Rows rows{{"id", "type", "f64", "name", "driver"}};
  for (const DeviceInfo& device : list.devices) {
    rows.push_back({device.id, std::string(to_string(device.type)), device.f64 ? "yes" : "no",
                    device.name, device.driver});
  }
  return table(rows) + skips_in(list);
}

/// A row for each device: the variants that pass, and a mark for each failure, which `notes` gets.
void add_program(const Diagnosis::Program& program, Rows& rows, std::vector<std::string>& notes) {
  std::string device;
  for (const Attempt& attempt : program.attempts) {
    if (attempt.device != device) {
      const bool first = device.empty();
      device = attempt.device;
      rows.push_back({first ? program.kernel : "", first ? program.key : "", device,
                      device == program.device ? program.variant : "", ""});
    }
    std::string& results = rows.back().back();
    if (!results.empty()) results += ", ";
    if (!attempt.variant.empty()) results += attempt.variant + ' ';
    results += to_string(attempt.outcome);
    if (attempt.outcome == Outcome::ok) continue;
    if (attempt.outcome == Outcome::unsupported) {
      results += ": " + attempt.message;
      continue;
    }
    const auto number = std::ranges::find(notes, problem(attempt)) - notes.begin();
    if (number == std::ssize(notes)) notes.push_back(problem(attempt));
    results += concat(" [", number + 1, ']');
  }
}

std::string verdict_on(const Tuning::Result& result) {
  if (result.after != result.before) {
    return concat(significant(result.speed_up, 3), " times as fast as ", result.before);
  }
  if (!result.problem.empty()) return "stopped by a failure";
  return result.tried > 0 ? "none was faster" : "not reached in the time";
}

std::string results_on(const DeviceInfo& device, const Tuning& tuning) {
  Rows rows{{"kernel", "program", "tried", "failed", "shape", "result"}};
  std::string problems;
  for (const Tuning::Result& result : tuning.results) {
    if (result.device != device.id) continue;
    rows.push_back({result.kernel, result.program, concat(result.tried), concat(result.failed),
                    result.after, verdict_on(result)});
    if (result.problem.empty()) continue;
    problems += printable(concat(result.kernel, ' ', result.program, ": ", result.problem, '\n'));
  }
  const std::string name = printable(concat(device.id, " (", device.name, ')'));
  return rows.size() == 1 ? name + " is left as it is.\n"
                          : concat(name, '\n', table(rows), problems);
}

using Clock = std::chrono::steady_clock;

Report report_on(const char* kernel, const DeviceList& list, Clock::time_point start) {
  Report report{.kernel = kernel,
                .seconds = std::chrono::duration<double>(Clock::now() - start).count()};
  for (const DeviceInfo& device : list.devices) {
    report.devices.push_back({device.id, device.name, device.driver});
  }
  return report;
}

}  // namespace

ExitStatus list_devices(Context& context, bool json) {
  const auto start = Clock::now();
  const DeviceList list = context.runtime().devices(context.control());
  context.set_report(report_on("devices", list, start));
  print(json ? to_json(list) + '\n' : device_table(list));
  return done;
}

ExitStatus examine_devices(Context& context, bool json) {
  const auto start = Clock::now();
  const Diagnosis diagnosis = doctor(context.runtime(), context.control());
  Report report = report_on("doctor", diagnosis.devices, start);
  Rows rows{{"kernel", "program", "device", "will use", "known answers"}};
  std::vector<std::string> notes;
  for (const Diagnosis::Program& program : diagnosis.programs) {
    add_program(program, rows, notes);
    report.attempts.insert(report.attempts.end(), program.attempts.begin(), program.attempts.end());
  }
  context.set_report(std::move(report));
  std::string text =
      concat("locum ", version(), "\n\n", device_table(diagnosis.devices), '\n', table(rows), '\n');
  for (std::size_t i = 0; i < notes.size(); ++i) {
    text += printable(concat('[', i + 1, "] ", notes[i], '\n'));
  }
  text += diagnosis.healthy ? "No fault was found.\n" : "A fault was found.\n";
  print(json ? to_json(diagnosis) + '\n' : text);
  return diagnosis.healthy ? done : other_failure;
}

ExitStatus tune_devices(Context& context, const TuneOptions& flags) {
  const auto start = Clock::now();
  const Tuning tuning =
      tune(context.runtime(), {flags.seconds, flags.from_scratch, context.control()});
  Report report = report_on("tune", tuning.devices, start);
  report.attempts = tuning.devices.skipped;
  context.set_report(std::move(report));
  std::string text = skips_in(tuning.devices);
  for (const DeviceInfo& device : tuning.devices.devices) {
    text += (text.empty() ? "" : "\n") + results_on(device, tuning);
  }
  if (tuning.results.empty()) text += "No device has shapes to tune.\n";
  print(text);
  const auto ended_well = [](const Tuning::Result& result) { return result.problem.empty(); };
  return std::ranges::all_of(tuning.results, ended_well) ? done : other_failure;
}

}  // namespace locum::cli
