// The CPU finishes on what the system grants. This program poses as a machine of 16 cores that may
// refuse threads, because the real limit on them does not bind root.
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace {

constexpr int posed_cores = 16;
std::atomic<int> threads_granted = 1 << 30;
std::atomic<int> threads_asked = 0;

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

LOCUM_VISIBLE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                 void* (*start)(void*), void* argument) noexcept {
  if (threads_asked++ >= threads_granted) return EAGAIN;
  using Create = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
  return real<Create>("pthread_create")(thread, attributes, start, argument);
}

LOCUM_VISIBLE int sched_getaffinity(pid_t, std::size_t bytes, cpu_set_t* cores) noexcept {
  CPU_ZERO_S(bytes, cores);
  for (int core = 0; core < posed_cores; ++core) CPU_SET_S(core, bytes, cores);
  return 0;
}

LOCUM_VISIBLE long sysconf(int name) noexcept {
  return name == _SC_NPROCESSORS_ONLN ? posed_cores : real<long(int)>("sysconf")(name);
}
}

namespace locum::test {
namespace {

Runtime cpu_runtime() { return Runtime({.backend = "cpu", .strict = true}); }

bool multiplies(Runtime& runtime, std::int64_t n) {
  const std::vector<double> ones(n * n, 1);
  const ArrayView matrix(ones.data(), {n, n});
  const Resident product = gemm(runtime, matrix, matrix);
  return product.report().device == "cpu:0" && product.report().attempts.size() == 1 &&
         std::ranges::count(product.values<double>(), n) == n * n;
}

bool runs_every_kernel() {
  Runtime runtime = cpu_runtime();
  std::vector<double> series(1 << 20);
  for (std::size_t i = 0; i < series.size(); ++i) series[i] = static_cast<double>(i % 100);
  const auto profile = matrix_profile(runtime, std::span(series).first(8000), {.window = 50});
  const Resident doubled = evaluate(runtime, 2 * Expression(series));
  return multiplies(runtime, 300) && profile.distance[7] < 1e-6 &&
         reduce(runtime, Reduction::max, doubled).item<double>() == 198;
}

std::int64_t memory_bytes(bool resident) {
  std::int64_t pages = 0;
  std::ifstream figures("/proc/self/statm");
  figures >> pages;
  if (resident) figures >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// In a new process, because a forked child never starts threads once its parent has.
#define EXPECT_IN_NEW_PROCESS(condition)          \
  GTEST_FLAG_SET(death_test_style, "threadsafe"); \
  EXPECT_EXIT(std::_Exit((condition) ? 0 : 1), testing::ExitedWithCode(0), "^$")

TEST(Limits, TheCpuFinishesOnTheThreadsThatItCanGet) {
  for (const int granted : {0, 1, 6}) {
    EXPECT_IN_NEW_PROCESS((threads_granted = granted, runs_every_kernel())) << granted;
  }
}

TEST(Limits, ThreadsLeaveRoomInALimitedAddressSpace) {
  const auto runs_within = [](std::int64_t megabytes) {
    const auto bytes = static_cast<rlim_t>(memory_bytes(false) + (megabytes << 20));
    const rlimit limit{bytes, bytes};
    return setrlimit(RLIMIT_AS, &limit) == 0 && runs_every_kernel();
  };
  for (const std::int64_t megabytes : {80, 200, 700}) {
    EXPECT_IN_NEW_PROCESS(runs_within(megabytes)) << megabytes;
  }
}

TEST(Limits, SeveralCallersShareOnePool) {
  Runtime runtime = cpu_runtime();
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> callers(4);
    for (auto& caller : callers) {
      caller = std::jthread([&] {
        for (int call = 0; call < 10; ++call) right += multiplies(runtime, 200);
      });
    }
  }
  EXPECT_EQ(right, 40);
}

TEST(Limits, ADestroyedRuntimeLeavesNoMemoryOrThreadBehind) {
  const auto use_runtimes = [](int count) {
    for (int i = 0; i < count; ++i) {
      Runtime runtime({.backend = "cpu", .strict = true, .threads = 2});
      ASSERT_TRUE(multiplies(runtime, 160));
    }
  };
  use_runtimes(200);
  const std::int64_t before = memory_bytes(true);
  constexpr int count = 1000;
  use_runtimes(count);
  EXPECT_LT((memory_bytes(true) - before) / count, 300);
  EXPECT_TRUE(eventually([] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) == 1;
  }));
}

}  // namespace
}  // namespace locum::test
