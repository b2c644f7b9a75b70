// The registry of programs, and the examination of every device with them.
#include "locum/doctor.hpp"

#include "dispatch/call_monitor.hpp"
#include "dispatch/route.hpp"
#include "dispatch/runner.hpp"
#include "locum/error.hpp"

namespace locum {
namespace {

using namespace detail;

struct Registry {
  std::mutex mutex;
  std::vector<Program> programs;
};

Registry& registry() {
  static auto* const instance = new Registry;  // Never destroyed: a host may call from its exit.
  return *instance;
}

bool is_fault(const Attempt& attempt) {
  return attempt.outcome != Outcome::ok && attempt.outcome != Outcome::unsupported;
}

class Examination {
 public:
  Examination(Engine& engine, CallMonitor& monitor)
      : engine_(engine), monitor_(monitor), runner_(engine, monitor, alone_) {}

  Diagnosis run() {
    const std::vector<Device*> devices = choose_devices();
    const std::vector<Program> programs = registered_programs();
    for (const Program& program : programs) {
      monitor_.reach(static_cast<double>(diagnosis_.programs.size()) /
                     static_cast<double>(programs.size()));
      Diagnosis::Program& result = diagnosis_.programs.emplace_back();
      result.kernel = program.kernel;
      result.key = program.key;
      std::vector<std::pair<Device*, std::string>> working;
      for (Device* device : devices) {
        const std::size_t first = result.attempts.size();
        examine(*device, program, result.attempts);
        const auto tried = std::span(result.attempts).subspan(first);
        const auto best = std::ranges::find(tried, Outcome::ok, &Attempt::outcome);
        if (best != tried.end()) working.emplace_back(device, best->variant);
      }
      predict_choice(program, working, result);
      diagnosis_.healthy &= std::ranges::none_of(result.attempts, is_fault);
    }
    for (Device* device : devices) {
      device->health().describe(diagnosis_.devices.devices.emplace_back(device->info()));
    }
    diagnosis_.healthy &=
        !devices.empty() && std::ranges::none_of(diagnosis_.devices.skipped, is_fault);
    for (const auto& backend : engine_.backends) diagnosis_.healthy &= !is_missed(*backend);
    return std::move(diagnosis_);
  }

 private:
  /// A plugin of locum's own may lack its system library, which is no fault unless it is named.
  bool is_missed(const Backend& backend) const {
    if (backend.loaded()) return backend.lacks_worker();
    return std::ranges::count(engine_.chain, &backend, &Selector::backend) > 0 ||
           !(backend.shipped() || engine_.settings.strict);
  }

  std::vector<Device*> choose_devices() {
    const auto skip = [this](const Attempt& one) { add_once(diagnosis_.devices.skipped, one); };
    return engine_.settings.strict ? engine_.named_devices(monitor_, skip)
                                   : engine_.all_devices(monitor_, skip);
  }

  void examine(Device& device, const Program& program, std::vector<Attempt>& attempts) {
    const auto start = Clock::now();
    try {
      revive(device);
      device.forget(program);
      const auto record = device.record(program, monitor_);
      for (VariantRecord& variant : record->variants) {
        attempts.push_back(prove(device, program, *record, variant));
      }
    } catch (const Failure& failure) {
      if (failure.outcome == Outcome::cancelled) throw;
      note(device, failure);
      attempts.push_back(failure.attempt(device.id(), {}, seconds_since(start)));
    } catch (const SessionEnded&) {
      examine(device, program, attempts);
    }
  }

  Attempt prove(Device& device, const Program& program, ProgramRecord& record,
                VariantRecord& variant) {
    revive(device);
    const auto start = Clock::now();
    const Connection connection = device.connect(monitor_);
    const Target target{device, connection, program, variant};
    try {
      runner_.prove(target);
    } catch (const Failure& failure) {
      if (failure.outcome == Outcome::cancelled) throw;
      runner_.blame(target, record, failure);
      note(device, failure);
      return failure.attempt(device.id(), variant.listed.name, seconds_since(start));
    }
    if (variant.lacks_cases) {
      return Failure{Outcome::unsupported, std::string(not_proved)}.attempt(device.id(),
                                                                            variant.listed.name);
    }
    return {.device = device.id(), .variant = variant.listed.name, .seconds = seconds_since(start)};
  }

  // A crash in one variant says nothing of the next, but each hang would cost the whole timeout.
  void revive(Device& device) {
    if (const auto hang = hangs_.find(&device); hang != hangs_.end()) throw hang->second.recalled();
    device.health().record_success();
  }

  void note(Device& device, const Failure& failure) {
    if (failure.outcome == Outcome::timed_out) hangs_.emplace(&device, failure);
  }

  void predict_choice(const Program& program,
                      const std::vector<std::pair<Device*, std::string>>& working,
                      Diagnosis::Program& result) {
    constexpr Work large_job{1e15, 0};
    Settings quiet = engine_.settings;
    quiet.log_level = LogLevel::off;
    Log no_log(quiet);
    ReportBuilder unused(no_log, program.kernel, DType::f64, {});
    Route route(engine_, program, monitor_, unused);
    while (Device* device = route.next(large_job)) {
      for (const auto& [candidate, variant] : working) {
        if (candidate != device) continue;
        result.device = device->id();
        result.variant = variant;
        return;
      }
      route.drop(*device, Outcome::unsupported);
    }
  }

  Engine& engine_;
  CallMonitor& monitor_;
  ThreadTeam alone_{1};
  Runner runner_;
  Diagnosis diagnosis_;
  std::map<Device*, Failure> hangs_;
};

}  // namespace

void register_program(Program program) {
  const std::lock_guard lock(registry().mutex);
  registry().programs.push_back(std::move(program));
}

std::vector<Program> registered_programs() {
  const std::lock_guard lock(registry().mutex);
  return registry().programs;
}

Diagnosis doctor(Runtime& runtime, const Control& control) {
  Engine& engine = Engine::of(runtime);
  CallMonitor monitor(control, engine);
  try {
    Diagnosis diagnosis = Examination(engine, monitor).run();
    monitor.reach(1);
    monitor.rethrow_from_callback();
    return diagnosis;
  } catch (const Failure& failure) {
    monitor.rethrow_from_callback();
    throw Error(failure.outcome, monitor.reason());
  }
}

}  // namespace locum
