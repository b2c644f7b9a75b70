// `locum devices` and `locum doctor`.

#include "commands/commands.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

using detail::concat;
using Rows = std::vector<std::vector<std::string>>;

std::string problem(const Attempt& attempt) {
  return concat(to_string(attempt.outcome), ": ", attempt.message);
}

std::string device_table(const DeviceList& list) {
  Rows rows{{"id", "type", "f64", "name", "driver"}};
  for (const DeviceInfo& device : list.devices) {
    rows.push_back({device.id, std::string(to_string(device.type)), device.f64 ? "yes" : "no",
                    device.name, device.driver});
  }
  std::string text = table(rows);
  for (const Attempt& skip : list.skipped) {
    text += printable(concat("skipped ", skip.device, ": ", problem(skip), '\n'));
  }
  return text;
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

}  // namespace locum::cli
