// What the runtime itself costs: dispatch, isolation and spot checks, and whether crashes leak.
// LOCUM_BACKEND names the isolated device; the default is opencl:0.
#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <random>

#include "expected.hpp"
#include "locum/locum.hpp"
#include "locum/plugin.h"
#include "locum/tasks/gemm.h"

namespace {

using namespace locum;
using Clock = std::chrono::steady_clock;
using Call = std::function<void()>;

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

/// The median seconds of each call. They take turns, so that noise strikes all alike.
std::vector<double> medians(const std::vector<Call>& calls, int turns, int repeats) {
  std::vector<std::vector<double>> times(calls.size());
  for (int turn = -1; turn < turns; ++turn) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const auto start = Clock::now();
      for (int repeat = 0; repeat < repeats; ++repeat) calls[i]();
      if (turn >= 0)
        times[i].push_back(std::chrono::duration<double>(Clock::now() - start).count() / repeats);
    }
  }
  std::vector<double> middles;
  for (auto& one : times) {
    std::ranges::sort(one);
    middles.push_back(one[one.size() / 2]);
  }
  return middles;
}

std::vector<int> children() {
  std::vector<int> found;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream list(thread.path() / "children");
    for (int child = 0; list >> child;) found.push_back(child);
  }
  return found;
}

std::vector<double> random_walk(std::int64_t count) {
  std::mt19937_64 generator(1);
  std::normal_distribution<double> step;
  std::vector<double> walk(count);
  std::ranges::generate(walk, [&, level = 0.0]() mutable { return level += step(generator); });
  return walk;
}

RuntimeOptions isolated_device() {
  const char* backend = std::getenv("LOCUM_BACKEND");
  return {.backend = backend == nullptr ? "opencl:0" : backend, .strict = true};
}

void require_isolated_device(const Report& report, bool suits_matrix_units = false) {
  bench::Expected{isolated_device().backend.value_or(""), "", suits_matrix_units}.check(report);
}

void profile(Runtime& runtime, std::span<const double> series) {
  require_isolated_device(matrix_profile(runtime, series, {.window = 256}).report, true);
}

/// A 4 by 4 product through the library, and straight through the CPU plugin's table.
void dispatch() {
  std::vector<double> a(16, 1);
  std::vector<double> c(16);
  Runtime runtime({.backend = "auto", .strict = true});
  const auto whole = [&] {
    return gemm_into(runtime, ArrayView(a.data(), {4, 4}), ArrayView(a.data(), {4, 4}),
                     {c.data(), {4, 4}});
  };
  const std::string variant = whole().variant;

  const auto file =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/locum-plugin-cpu.so";
  void* entry = dlsym(dlopen(file.c_str(), RTLD_NOW), "locum_plugin_entry");
  require(entry != nullptr, "the CPU plugin does not load");
  const locum_plugin& plugin =
      *reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(LOCUM_ABI_VERSION);
  const locum_host host{sizeof host, nullptr, "", "", 0, nullptr, nullptr, nullptr, nullptr, 0};
  std::array<char, 256> message{};
  locum_status status{sizeof status, 0, 0, message.data(), message.size()};
  void* instance = nullptr;
  require(plugin.create(&host, &instance, &status) == LOCUM_OK, message.data());
  const std::array<std::int64_t, 3> shape{1, 4, 4};
  const std::array<std::int64_t, 3> strides{16, 4, 1};
  const locum_operand in{sizeof in,    a.data(),      0, LOCUM_F64, LOCUM_READ, 3,
                         shape.data(), strides.data()};
  const locum_operand out{sizeof out,   c.data(),      0, LOCUM_F64, LOCUM_WRITE, 3,
                          shape.data(), strides.data()};
  const std::array operands{&in, &in, &out};
  const locum_gemm_params params{{1, 0}, {0, 0}, 0, 0};
  const locum_task task{sizeof task,   LOCUM_GEMM_KERNEL, "f64", &params,
                        sizeof params, operands.data(),   3,     0};
  const locum_control control{sizeof control, nullptr, [](void*, double) {},
                              [](void*) { return 0; }, [](void*, const char*) {}};
  const auto bare = [&] {
    require(plugin.run(instance, 0, variant.c_str(), &task, &control, &status) == LOCUM_OK,
            message.data());
  };

  const auto times = medians({whole, bare}, 101, 1000);
  plugin.destroy(instance);
  bench::Expected{"cpu"}.check(whole());
  require(c.back() == 4 && children().empty(), "a small call was wrong, or started a process");
  std::printf("| A small call under auto, beyond the kernel's %.2f us | %.2f us |\n",
              times[1] * 1e6, (times[0] - times[1]) * 1e6);
}

void isolation(std::int64_t profile_length) {
  RuntimeOptions options = isolated_device();
  Runtime apart(options);
  options.isolation = false;
  Runtime within(options);
  const auto compare = [&](const std::function<void(Runtime&)>& call, int turns, int repeats) {
    return medians({[&] { call(apart); }, [&] { call(within); }}, turns, repeats);
  };
  const std::vector<float> ones(64, 1);
  const auto task = compare(
      [&](Runtime& runtime) {
        const Resident sum = reduce(runtime, Reduction::sum, ones);
        require(sum.item<float>() == 64, "a wrong sum");
        require_isolated_device(sum.report());
      },
      41, 50);
  std::printf("| Isolation, on a task of %.0f us | %.0f us |\n", task[1] * 1e6,
              (task[0] - task[1]) * 1e6);
  const std::vector<double> walk = random_walk(profile_length);
  const auto job = compare([&](Runtime& runtime) { profile(runtime, walk); }, 7, 1);
  std::printf("| Isolation, on a matrix profile of %.3f s | %.1f%% |\n", job[1],
              100 * (job[0] / job[1] - 1));
}

void spot_checks(std::int64_t profile_length) {
  double checking = 0;
  RuntimeOptions options = isolated_device();
  options.log_level = LogLevel::trace;
  options.log_sink = [&](LogLevel, std::string_view line) {
    constexpr std::string_view prefix = "spot check, seconds: ";
    if (line.starts_with(prefix)) checking += std::stod(std::string(line.substr(prefix.size())));
  };
  Runtime runtime(options);
  const std::vector<double> walk = random_walk(1 << 22);
  const ArrayView matrix(walk.data(), {1024, 1024});
  const std::pair<const char*, Call> calls[] = {
      {"a matrix profile", [&] { profile(runtime, std::span(walk).first(profile_length)); }},
      {"a sum", [&] { require_isolated_device(reduce(runtime, Reduction::sum, walk).report()); }},
      {"an expression",
       [&] {
         require_isolated_device(evaluate(runtime, "sin(a)*a", {{"a", walk}}).report());
       }},
      {"GEMM", [&] { require_isolated_device(gemm(runtime, matrix, matrix).report(), true); }}};
  for (const auto& [name, call] : calls) {
    call();
    checking = 0;
    const auto start = Clock::now();
    for (int turn = 0; turn < 5; ++turn) call();
    require(checking > 0, "nothing was checked");
    std::printf("| Spot checks, on %s | %.1f%% |\n", name,
                100 * checking / std::chrono::duration<double>(Clock::now() - start).count());
  }
}

void crashes() {
  RuntimeOptions options = isolated_device();
  options.strict = false;
  options.rest = 0;
  options.log_level = LogLevel::off;
  Runtime runtime(options);
  const std::vector<float> ones(64, 1);
  int crashed = 0;
  for (int call = 1; call <= 10'000; ++call) {
    for (const int worker : call % 100 == 50 ? children() : std::vector<int>())
      kill(worker, SIGKILL);
    const Resident sum = reduce(runtime, Reduction::sum, ones);
    require(sum.item<float>() == 64, "a wrong sum");
    if (call % 100 == 50) {
      crashed += sum.report().attempts.front().outcome == Outcome::crashed;
      require(crashed == call / 100 + 1, "a killed worker was not reported");
    } else {
      require_isolated_device(sum.report());
    }
    if (call != 1000 && call != 10'000) continue;
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    std::printf("| After %d calls and %d crashes | %ld KiB, %td descriptors |\n", call, crashed,
                pages * getpagesize() / 1024,
                std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto given = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  const std::int64_t profile_length = given("gpu") ? 1 << 20 : 1 << 14;
  if (given("dispatch")) dispatch();
  if (given("crashes")) crashes();
  if (given("checks")) spot_checks(profile_length);
  if (given("isolation")) isolation(profile_length);
  require(argc > 1, "usage: locum_costs [gpu] [dispatch] [crashes] [checks] [isolation]");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
