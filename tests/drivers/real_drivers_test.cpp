// What real drivers do wrong by themselves, or when a setting provokes them.
#include <cfenv>
#include <clocale>
#include <deque>
#include <fstream>
#include <thread>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "support/harness.hpp"
#include "support/script.hpp"
#include "support/series.hpp"

namespace locum::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

const std::string pocl = "OCL_ICD_VENDORS=pocl.icd";
const std::string oclgrind = "OCL_ICD_VENDORS=" LOCUM_TEST_OCLGRIND;
const Strings mesa{"OCL_ICD_VENDORS=rusticl.icd", "RUSTICL_ENABLE=llvmpipe"};
const auto on_cpu = StartsWith("cpu:0 ");

class RealDrivers : public testing::Test {
 protected:
  Runtime with(const Strings& settings, RuntimeOptions options = {}) {
    std::deque<ScopedVariable> variables(settings.begin(), settings.end());
    options.backend = options.backend.value_or("opencl");
    options.log_level = LogLevel::debug;
    options.log_sink = log.sink();
    options.cache = options.cache_dir.has_value();
    return Runtime(options);
  }

  /// A series that repeats once, so the answer is known at any length.
  template <class T = double>
  static Report run(Runtime& runtime, std::int64_t half = 40, double scale = 1) {
    std::vector<T> series;
    for (const double value : make_series("noise", half, 16))
      series.push_back(static_cast<T>(value * scale));
    series.resize(2 * half);
    std::copy_n(series.begin(), half, series.begin() + half);
    const Profile profile = matrix_profile(runtime, series, {.window = 16});
    for (std::int64_t i = 0; i <= half - 16; ++i) {
      if (profile.neighbor[i] == i + half && profile.distance[i] == 0) continue;
      ADD_FAILURE() << "row " << i << " is wrong";
      break;
    }
    return profile.report;
  }

  static std::string vendors(const std::string& name, const Strings& libraries) {
    const fs::path folder = scratch_folder(name);
    for (char letter = 'a'; const std::string& library : libraries) {
      std::ofstream(folder / (std::string(1, letter++) + ".icd")) << library << '\n';
    }
    return "OCL_ICD_VENDORS=" + folder.string();
  }

  LogBook log;
};

TEST_F(RealDrivers, WithoutF64TheNextOpenClDeviceTakesOver) {
  Runtime runtime =
      with({vendors("pair", {"libRusticlOpenCL.so.1", "libpocl.so.2"}), mesa[1]}, {.strict = true});
  EXPECT_THAT(story(run(runtime)), ElementsAre("opencl:0 unsupported", "opencl:1 tuned ok"));
  EXPECT_THAT(story(run<float>(runtime)), ElementsAre("opencl:0 tuned ok"));
  EXPECT_THAT(children(), SizeIs(2));
}

TEST_F(RealDrivers, AGpuWithoutF64FallsBackToTheCpu) {
  Runtime runtime = with({mesa[0], mesa[1], "RUSTICL_DEVICE_TYPE=gpu"}, {.backend = "opencl:gpu"});
  EXPECT_THAT(story(run(runtime)), ElementsAre("opencl:0 unsupported", on_cpu));
  EXPECT_THAT(story(run<float>(runtime)), ElementsAre("opencl:0 tuned ok"));
}

TEST_F(RealDrivers, LoopsThatMesaCutsShortAreNoticed) {
  Runtime runtime = with(mesa);
  const std::vector<double> values = make_series("walk", 300'002, 16);
  const std::vector<float> series(values.begin(), values.end());
  const Profile profile = matrix_profile(runtime, series, {.window = 300'000, .exclusion = 1});
  EXPECT_THAT(profile.report.attempts.at(0).message, HasSubstr("loops short"));
  EXPECT_THAT(profile.neighbor, ElementsAre(2, -1, 0));
}

TEST_F(RealDrivers, OneOfTwoDevicesOnAPlatformFailsHalfway) {
  Script& script = Script::shared();
  script.reset();
  Runtime runtime = with({pocl, fault_layer, "POCL_DEVICES=pthread basic"}, {.strict = true});
  run(runtime);
  script.add({.point = "clFinish", .action = Action::fail, .code = -36, .skip = 1, .times = 1});
  EXPECT_THAT(story(run(runtime, 6000)),
              ElementsAre("opencl:0 tuned ok", "opencl:0 tuned device_lost", "opencl:1 tuned ok"));
}

TEST_F(RealDrivers, SmallLimitsAreRespected) {
  const std::pair<Strings, const char*> cases[] = {
      {{pocl, "POCL_MAX_WORK_GROUP_SIZE=1"}, "opencl:0 single ok"},
      {{oclgrind, "OCLGRIND_MAX_WGSIZE=1"}, "opencl:0 single ok"},
      {{oclgrind, "OCLGRIND_LOCAL_MEM_SIZE=1024"}, "opencl:0 portable ok"}};
  for (const auto& [settings, expected] : cases) {
    Runtime runtime = with(settings);
    EXPECT_THAT(story(run(runtime)), ElementsAre(expected));
  }
}

TEST_F(RealDrivers, ASeriesPastTheLargestBufferGoesInParts) {
  Runtime runtime = with({pocl, "POCL_MEMORY_LIMIT=1"}, {.strict = true});
  const std::vector<double> haystack = make_series("noise", 6'000'000, 8);
  const auto needle = std::span(haystack).subspan(5'999'000, 9);
  const Profile profile = matrix_profile(runtime, needle, haystack, {.window = 8});
  EXPECT_THAT(story(profile.report), ElementsAre("opencl:0 tuned ok"));
  EXPECT_THAT(profile.neighbor, ElementsAre(5'999'000, 5'999'001));
}

TEST_F(RealDrivers, ABuildFailureKeepsItsLogAndTheConsoleStaysClean) {
  Runtime runtime = with({pocl, "POCL_EXTRA_BUILD_FLAGS=-Dkernel=@"});
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Report report = run(runtime);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  ASSERT_THAT(story(report),
              ElementsAre("opencl:0 tuned build_failed", "opencl:0 portable build_failed",
                          "opencl:0 single build_failed", on_cpu));
  EXPECT_EQ(report.attempts[0].code, -11);
  EXPECT_THAT(report.attempts[0].message, HasSubstr("error"));
  EXPECT_THAT(log.with("printed: "), testing::Not(IsEmpty()));
}

TEST_F(RealDrivers, SubnormalsSurviveADeviceThatFlushesThem) {
  Runtime runtime =
      with({pocl, "POCL_EXTRA_BUILD_FLAGS=-cl-denorms-are-zero"}, {.variant = "portable"});
  EXPECT_THAT(story(run<float>(runtime, 40, 1e-41)), ElementsAre("opencl:0 portable ok"));
  EXPECT_THAT(story(run<double>(runtime, 40, 1e-315)), ElementsAre("opencl:0 portable ok"));
}

TEST_F(RealDrivers, ADamagedDriverCacheIsSurvived) {
  const fs::path folder = scratch_folder("pocl cache");
  const Strings settings{pocl, "POCL_CACHE_DIR=" + folder.string()};
  Runtime first = with(settings, {.variant = "portable"});
  ASSERT_EQ(run(first).device, "opencl:0");
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
  }
  Runtime second = with(settings, {.variant = "portable"});
  EXPECT_THAT(story(run(second)), ElementsAre("opencl:0 portable crashed", on_cpu));
}

TEST_F(RealDrivers, NoDriverABrokenOneAndOneNamedTwice) {
  Runtime none = with({vendors("none", {})});
  EXPECT_THAT(story(run(none)), ElementsAre("opencl unsupported", on_cpu));
  EXPECT_THAT(none.devices().skipped,
              ElementsAre(testing::Field(&Attempt::message, HasSubstr("no OpenCL driver"))));
  Runtime twice = with(
      {vendors("twice", {"libabsent.so", "libpocl.so.2", "libpocl.so.2", "libpocl.so.2.10.0"})});
  EXPECT_THAT(twice.devices().devices, SizeIs(2));
  EXPECT_THAT(children(), SizeIs(1));
}

TEST_F(RealDrivers, ASecondRuntimeOnAWarmCacheBuildsAndProvesNothing) {
  Script& script = Script::shared();
  const fs::path cache = scratch_folder("programs");
  const auto builds = [&] {
    script.reset();
    Runtime runtime =
        with({pocl, fault_layer}, {.strict = true, .cache_dir = cache, .variant = "portable"});
    run(runtime);
    return script.count("clCreateProgramWithSource");
  };
  EXPECT_EQ(builds(), 1);
  EXPECT_EQ(builds(), 0);
  EXPECT_EQ(script.count("clEnqueueNDRangeKernel"), 1);
  for (const auto& entry : fs::directory_iterator(cache)) {
    if (entry.file_size() > 1000) std::fstream(entry.path()).seekp(-100, std::ios::end) << "damage";
  }
  EXPECT_EQ(builds(), 1);
  EXPECT_EQ(builds(), 0);
}

TEST_F(RealDrivers, TheHostKeepsItsSignalHandlersWithOrWithoutIsolation) {
  for (const bool isolation : {true, false}) {
    expect_in_child([&] {
      const ScopedVariable driver(pocl);
      const auto handler = +[](int) {};
      const auto numbers = {SIGINT, SIGFPE, SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2, SIGABRT};
      for (const int number : numbers) std::signal(number, handler);
      Runtime runtime = with({}, {.strict = true, .isolation = isolation});
      run(runtime);
      EXPECT_EQ(children().size(), isolation ? 1 : 0);
      return std::ranges::all_of(
          numbers, [&](int number) { return std::signal(number, SIG_DFL) == handler; });
    });
  }
}

TEST_F(RealDrivers, UnmaskedTrapsAndDecimalCommasDoNoHarm) {
  for (const bool isolation : {true, false}) {
    expect_in_child([&] {
      const std::deque<ScopedVariable> driver(mesa.begin(), mesa.end());
      setenv("LOCPATH", LOCUM_TEST_LOCALES, 1);
      setenv("LC_ALL", "comma", 1);
      if (std::setlocale(LC_NUMERIC, "") == nullptr || *localeconv()->decimal_point != ',')
        return false;
      feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
      Runtime runtime = with({"LOCUM_TIMEOUT=30.5"}, {.isolation = isolation});
      const Report report = run<float>(runtime);
      EXPECT_EQ(run(runtime, 3000).device, "cpu:0");
      EXPECT_THAT(to_json(report), testing::ContainsRegex("\"seconds\": [0-9]+\\.[0-9]"));
      EXPECT_EQ(fegetexcept(), FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
      return report.device == "opencl:0";
    });
  }
}

TEST_F(RealDrivers, AForkedChildGetsRightAnswersFromEachBackend) {
  const std::pair<const char*, bool> cases[] = {
      {"cpu:0", true}, {"opencl:0", true}, {"opencl:0", false}};
  for (const auto& one : cases) {
    expect_in_child([&] {
      const ScopedVariable driver(pocl);
      Runtime runtime = with({}, {.backend = one.first, .strict = true, .isolation = one.second});
      run(runtime, 2000);
      expect_in_child([&] { return run(runtime, 2000).device == one.first; });
      return run(runtime, 2000).device == one.first;
    });
  }
}

TEST_F(RealDrivers, EightThreadsShareARuntimeWhileFaultsStrike) {
  Script& script = Script::shared();
  script.reset();
  script.add({.point = "clFinish", .action = Action::segfault, .skip = 10, .times = 1});
  script.add({.point = "clFinish", .action = Action::fail, .code = -9999, .skip = 30, .times = 1});
  script.add(
      {.point = "clCreateBuffer", .action = Action::fail, .code = -4, .skip = 30, .times = 2});
  script.add(
      {.point = "clEnqueueNDRangeKernel", .action = Action::do_nothing, .skip = 50, .times = 1});
  Runtime runtime = with({pocl, fault_layer}, {.rest = 0});
  std::atomic<int> on_device = 0;
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      for (int call = 0; call < 12; ++call)
        on_device += run(runtime, 100 + call).device == "opencl:0";
    });
  }
  threads.clear();
  EXPECT_EQ(script.fired, 5);
  EXPECT_GE(on_device, 90);
}

}  // namespace
}  // namespace locum::test
