// Times users' kernels as compiled for the CPU, beside PoCL on the same cores.
//
//   locum_stand_ins [NAME...]
//
// locum's time is a whole call on the caller's arrays. PoCL's is a launch on buffers that it holds.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <stdexcept>

#include "user/plain_opencl.hpp"

namespace locum::bench {
namespace {

/// The least of several calls. On a busy machine, only the processor's time means much.
struct Least {
  double wall_ms = INFINITY;
  double processor_ms = INFINITY;

  void time(const std::function<void()>& call) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    const std::clock_t ticks = std::clock();
    call();
    const std::chrono::duration<double, std::milli> wall = Clock::now() - start;
    processor_ms =
        std::min(processor_ms, 1e3 * static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
    wall_ms = std::min(wall_ms, wall.count());
  }
};

struct Mean {
  double wall_logs = 0;
  double processor_logs = 0;
  int count = 0;

  void print(const char* label) const {
    if (count == 0) return;
    std::printf("| Geometric mean, %s | | | %.2fx | %.2fx |\n", label, std::exp(wall_logs / count),
                std::exp(processor_logs / count));
  }
};

void require_right(const test::Problem& problem, const std::string& who) {
  const std::string mismatch = problem.mismatch();
  if (!mismatch.empty()) throw std::runtime_error(who + ": " + mismatch);
}

void compare(Runtime& runtime, const test::Example& example, Mean& mean) {
  test::Problem problem = example.make(test::Scale::large, 1);
  test::PlainOpenCL pocl("Portable", example.source);
  pocl.upload(example.name, problem);
  example.launch(runtime, problem, {});
  require_right(problem, example.name + " on the CPU");
  pocl.launch();
  pocl.download(problem);
  require_right(problem, example.name + " on PoCL");

  Least ours;
  Least theirs;
  for (int turn = 0; turn < 5; ++turn) {
    for (int i = 0; i < 3; ++i) ours.time([&] { example.launch(runtime, problem, {}); });
    for (int i = 0; i < 3; ++i) theirs.time([&] { pocl.launch(); });
  }
  const double by_wall = theirs.wall_ms / ours.wall_ms;
  const double by_processor = theirs.processor_ms / ours.processor_ms;
  std::printf("| `%s` | %.2f | %.2f | %.2fx | %.2fx |\n", example.name.c_str(), ours.wall_ms,
              theirs.wall_ms, by_wall, by_processor);
  mean = {mean.wall_logs + std::log(by_wall), mean.processor_logs + std::log(by_processor),
          mean.count + 1};
}

void print_table(const std::vector<std::string>& names) {
  Runtime runtime({.backend = "cpu"});
  std::puts(
      "| Kernel | locum, ms | PoCL, ms | Speed | Speed by processor time |\n|---|---|---|---|---|");
  for (const bool has_barriers : {false, true}) {
    Mean mean;
    for (const test::Example& example : test::examples()) {
      const bool chosen = names.empty() || std::ranges::count(names, example.name) > 0;
      if (chosen && example.has_barriers == has_barriers) compare(runtime, example, mean);
    }
    mean.print(has_barriers ? "with barriers" : "without barriers");
  }
}

}  // namespace
}  // namespace locum::bench

int main(int count, char** arguments) try {
  locum::bench::print_table({arguments + 1, arguments + count});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
