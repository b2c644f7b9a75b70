// Calls that return before their device has finished.
#include <thread>

#include "toy.hpp"

namespace locum::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Deferring : public Paced {
 protected:
  static Resident doubled_again(Runtime& runtime, Resident x, int times) {
    for (; times > 0; --times) x = doubled(runtime, x);
    return x;
  }

  Runtime deferred(const std::string& backend, double timeout = 60) {
    RuntimeOptions settings = strict(backend);
    settings.timeout = timeout;
    return {settings, Deferred()};
  }

  void add(const char* point, Action action, locum_outcome outcome = LOCUM_OK, int skip = 0) {
    Rule rule = failing(point, outcome);
    rule.action = action;
    rule.skip = skip;
    rule.times = 1;
    script.add(rule);
  }
};

TEST_F(Deferring, ACallReturnsThoughTheDeviceHasNotFinished) {
  Runtime runtime = deferred("far:0,steady", 1.5);
  const Resident x = runtime.upload(ramp(100));
  add("run", Action::hang);
  const Resident result = doubled_again(runtime, x, 10);
  EXPECT_THAT(result.report().attempts.back().message, HasSubstr("queued"));

  const Control soon{.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50)};
  EXPECT_EQ(error_of([&] { runtime.wait(soon); }).outcome(), Outcome::cancelled);
  EXPECT_EQ(error_of([&] { result.view(soon); }).outcome(), Outcome::cancelled);
  EXPECT_EQ(children().size(), 1);
  expect_multiple(result, 1024);
  EXPECT_THAT(story(result.report()), Contains("far:0 timed_out"));
}

TEST_F(Deferring, AReportSaysWhatRanOnceThatIsKnown) {
  Runtime runtime = deferred("far:0");
  const Resident result = doubled(runtime, runtime.upload(ramp(100)), 1, 1, "passed on");
  runtime.wait();
  EXPECT_EQ(script.count("run"), 1);
  const Report report = result.report();
  EXPECT_EQ(report.variant, "safe");
  EXPECT_EQ(report.stages.back().variant, "safe");
  EXPECT_EQ(report.attempts.back().message, "");
}

TEST_F(Deferring, TasksGoInBatchesAndReuseTheirMemory) {
  Runtime runtime = deferred("far:0");
  // A batch ends when the queue is empty, so it must fill however slowly this thread runs.
  script.add({.point = "run", .action = Action::delay, .code = 700, .skip = 1, .times = 1});
  expect_multiple(doubled_again(runtime, runtime.upload(ramp(100)), 120), 0x1p120);
  EXPECT_EQ(script.count("run"), 120);
  EXPECT_LT(script.count("finish"), 60);
  EXPECT_LT(script.count("allocate"), 10);
}

TEST_F(Deferring, TheQueueIsBounded) {
  const ScopedVariable paces("LOCUM_TEST_PACES=100 0 0");
  Runtime runtime = deferred("far:0");
  const Resident x = runtime.upload(ramp(2));
  for (int call = 0; call < 600; ++call) doubled(runtime, x);
  EXPECT_GE(script.count("run"), 600 - 256);
  EXPECT_LT(script.live_buffers, 12);
}

TEST_F(Deferring, ALateFailureIsRepairedFromTheHistory) {
  const std::tuple<const char*, Action, locum_outcome, const char*> faults[] = {
      {"run", Action::segfault, LOCUM_OK, "crashed"},
      {"run", Action::fail, LOCUM_LAUNCH_REFUSED, "launch_refused"},
      {"finish", Action::fail, LOCUM_WRONG_RESULT, "wrong_result"},
      {"finish", Action::fail, LOCUM_DEVICE_LOST, "device_lost"},
      {"allocate", Action::fail, LOCUM_OUT_OF_MEMORY, "out_of_memory"}};
  for (const auto& [point, action, outcome, word] : faults) {
    for (const bool waits : {false, true}) {
      Runtime runtime = deferred("far:0,steady");
      const Resident earlier = doubled(runtime, runtime.upload(ramp(100)));
      runtime.wait();
      script.reset();
      add(point, action, outcome);
      const Resident result = doubled_again(runtime, earlier, 5);
      if (waits) runtime.wait();
      expect_multiple(result, 64);
      EXPECT_THAT(story(result.report()), Contains(std::string("far:0 ") + word));
      expect_multiple(doubled(runtime, earlier), 4);
    }
  }
}

TEST_F(Deferring, OrRaisedByTheReadWithItsReport) {
  Runtime runtime = deferred("far:0");
  add("finish", Action::fail, LOCUM_DEVICE_LOST);
  const Resident result = doubled(runtime, runtime.upload(ramp(100)));
  const Error error = error_of([&] { result.view(); });
  EXPECT_EQ(error.outcome(), Outcome::device_lost);
  EXPECT_EQ(error.report().attempts.front().code, -42);
}

TEST_F(Deferring, AFirstReleasePluginAndOneInTheHostServeToo) {
  for (const char* backend : {"remote:0", "near:0"}) {
    Runtime runtime = deferred(backend);
    const Resident result = doubled_again(runtime, runtime.upload(ramp(100)), 300);
    expect_multiple(result, 0x1p300);
    EXPECT_EQ(result.report().device, backend);
  }
}

TEST_F(Deferring, QueuedAndAwaitedCallsMixAndFailAtRandom) {
  for (int seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    const ScopedVariable chaos("LOCUM_TEST_CHAOS", std::to_string(seed));
    RuntimeOptions settings = strict("far:0,steady");
    settings.rest = 0;
    Runtime runtime(settings, Deferred());
    const auto chain = [&] {
      expect_multiple(doubled_again(runtime, runtime.upload(ramp(50)), 40), 0x1p40);
    };
    const std::jthread first(chain), second(chain);
    for (int call = 0; call < 3; ++call) run(runtime, long_toy());
  }
}

}  // namespace
}  // namespace locum::test
