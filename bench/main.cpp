// Times each benchmark, and checks what ran and what it gave.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "bench.hpp"

namespace locum::bench {
namespace {

using Clock = std::chrono::steady_clock;

bool any_failed = false;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string setting_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

std::string pinned_variant() { return setting_or("LOCUM_BENCH_VARIANT", ""); }

std::string label_of(const Report& report) {
  const auto device = std::ranges::find(report.devices, report.device, &Report::Device::id);
  return report.device + " " + report.variant + ", " + device->name;
}

/// With LOCUM_BENCH_PACED set, each turn is announced on standard error and waits for a byte of
/// standard input. A peer can then run between turns, so that noise strikes both alike.
bool take_turn(int taken, Clock::time_point start) {
  if (std::getenv("LOCUM_BENCH_PACED") == nullptr) return taken < 3 || seconds_since(start) < 1;
  std::fputs("ready\n", stderr);
  return std::getchar() != EOF;
}

/// LOCUM_BENCH_WARM is seconds to go on for, since `auto` starts a GPU only once that would pay.
Report warm_up(const Subject& subject) {
  const char* seconds = std::getenv("LOCUM_BENCH_WARM");
  const auto start = Clock::now();
  while (seconds != nullptr && seconds_since(start) < std::atof(seconds)) subject.call();
  return subject.call();
}

void measure(benchmark::State& state, const Subject& subject, bool calls_locum) {
  constexpr double turn_seconds = 0.1;
  const Expected expected{setting_or("LOCUM_BACKEND", "auto"), pinned_variant(),
                          subject.suits_matrix_units};
  Report report = warm_up(subject);
  std::vector<double> times;
  const auto start = Clock::now();
  for (int turn = 0; take_turn(turn, start); ++turn) {
    for (const auto began = Clock::now(); seconds_since(began) < turn_seconds;) {
      const auto before = Clock::now();
      report = subject.call();
      times.push_back(seconds_since(before));
      if (calls_locum) expected.check(report);
    }
  }
  if (times.empty()) throw Wrong{"no turn was given"};
  subject.check();
  if (calls_locum) expected.check_type(runtime(), report);
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  while (state.KeepRunning()) state.SetIterationTime(median);
  if (calls_locum) state.SetLabel(label_of(report));
  state.counters["rate"] = subject.work / median;
  if (report.stages.size() < 2) return;
  for (const Report::Stage& stage : report.stages) state.counters[stage.name] += stage.seconds;
}

}  // namespace

Runtime& runtime() {
  static Runtime shared({.strict = true, .variant = pinned_variant()});
  return shared;
}

void add(const std::string& name, std::function<Subject()> setup) {
  const auto body = [name, setup = std::move(setup)](benchmark::State& state) {
    try {
      measure(state, setup(), !name.starts_with("limit/"));
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      any_failed = true;
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace locum::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  locum::bench::add_elementwise();
  locum::bench::add_gemm();
  locum::bench::add_limits();
  locum::bench::add_matrix_profile();
  locum::bench::add_reduce();
  return benchmark::RunSpecifiedBenchmarks() > 0 && !locum::bench::any_failed ? 0 : 1;
}
