// Each row of the table of outcomes, in the host's process and in a worker.
#include <thread>

#include "core/toy.hpp"

namespace locum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

const std::string fallback = "steady:0 plain ok";

class Dispatch : public Scripted, public testing::WithParamInterface<const char*> {
 protected:
  RuntimeOptions strict() {
    RuntimeOptions chosen = options(device);
    chosen.strict = true;
    return chosen;
  }

  const std::string device = GetParam();
  Runtime runtime{options(device)};
};

INSTANTIATE_TEST_SUITE_P(, Dispatch, testing::Values("local:0", "remote:0"),
                         [](const auto& test) { return test.index == 0 ? "local" : "remote"; });

TEST_P(Dispatch, RunsTheBestVariantAndReportsIt) {
  const Report report = run(runtime);
  EXPECT_THAT(story(report), ElementsAre(device + " fast ok"));
  EXPECT_EQ(report.device, device);
  EXPECT_EQ(report.variant, "fast");
  EXPECT_EQ(report.devices.at(0).name, "Scripted one");
  EXPECT_GE(report.seconds, report.attempts.at(0).seconds);
  EXPECT_TRUE(eventually([&] { return script.live_buffers == 0; }));
}

TEST_P(Dispatch, MovesEmptyAndLargeOperands) {
  EXPECT_EQ(run(runtime, Toy(0)).device, device);
  EXPECT_THAT(story(run(runtime, Toy(2'500'001))), ElementsAre(device + " fast ok"));
}

TEST_P(Dispatch, SendsABufferOnceForManyTasks) {
  run(runtime);
  script.reset();
  const Report report = run(runtime, long_toy());
  ASSERT_GT(report.attempts.at(0).count, 1);
  EXPECT_EQ(script.count("write"), report.attempts.at(0).count + 1);
}

TEST_P(Dispatch, BadArgumentEndsTheCallAndBlamesNobody) {
  Rule once = failing("run", LOCUM_BAD_ARGUMENT);
  once.times = 1;
  script.add(once);
  Toy toy;
  EXPECT_EQ(error_of([&] { toy.run(runtime); }).outcome(), Outcome::bad_argument);
  EXPECT_EQ(toy.finished(), 0);
  EXPECT_THAT(story(run(runtime)), ElementsAre(device + " fast ok"));
}

TEST_P(Dispatch, UnsupportedSkipsTheDeviceAndIsRemembered) {
  for (const char* point : {"variants", "run"}) {
    script.reset();
    script.add(failing(point, LOCUM_UNSUPPORTED));
    Runtime fresh(options(device));
    const Report first = run(fresh);
    ASSERT_THAT(story(first), ElementsAre(HasSubstr("unsupported"), fallback));
    EXPECT_FALSE(first.attempts[0].remembered);
    EXPECT_TRUE(run(fresh).attempts.at(0).remembered);
    EXPECT_EQ(script.fired, 1);
  }
}

TEST_P(Dispatch, AFailedVariantGivesWayToTheNextAndIsRemembered) {
  for (const locum_outcome outcome :
       {LOCUM_LAUNCH_REFUSED, LOCUM_BUILD_FAILED, LOCUM_WRONG_RESULT}) {
    const std::string name(to_string(static_cast<Outcome>(outcome)));
    script.reset();
    log.clear();
    script.add(failing("run", outcome, "fast"));
    Runtime fresh(options(device));
    for (const bool remembered : {false, true}) {
      const Report report = run(fresh);
      ASSERT_THAT(story(report), ElementsAre(device + " fast " + name, device + " safe ok"));
      EXPECT_EQ(report.attempts[0].code, -42);
      EXPECT_EQ(report.attempts[0].remembered, remembered);
    }
    EXPECT_EQ(script.fired, 1);
    EXPECT_THAT(log.with(name), SizeIs(1));
  }
}

TEST_P(Dispatch, AFailureOfOneProgramLeavesTheOthers) {
  script.add(failing("run", LOCUM_BUILD_FAILED));
  EXPECT_THAT(story(run(runtime)),
              ElementsAre(device + " fast build_failed", device + " safe build_failed", fallback));
  script.reset();
  EXPECT_EQ(Toy().run(runtime, {}, toy_program("other")).device, device);
}

TEST_P(Dispatch, ARefusalOfOneShapeIsNotRemembered) {
  Rule rule = failing("run", LOCUM_LAUNCH_REFUSED, "fast");
  rule.flags = LOCUM_STATUS_THIS_TASK_ONLY;
  rule.above = 50;
  script.add(rule);
  EXPECT_EQ(run(runtime, Toy(100)).variant, "safe");
  EXPECT_THAT(story(run(runtime, Toy(10))), ElementsAre(device + " fast ok"));
}

TEST_P(Dispatch, ProofsAndSpotChecksCatchWrongResults) {
  script.add({.point = "prove", .action = Action::garble, .variant = "fast"});
  script.add({.point = "run", .action = Action::garble, .skip = 1});
  const Report report = run(runtime, long_toy());
  ASSERT_THAT(story(report), ElementsAre(device + " fast wrong_result", device + " safe ok",
                                         device + " safe wrong_result", fallback));
  EXPECT_THAT(report.attempts[0].message, HasSubstr("known answer 'seven'"));
  EXPECT_THAT(report.attempts[2].message, HasSubstr("spot check"));
}

TEST_P(Dispatch, OutOfMemoryMakesTasksSmallerForThisCallOnly) {
  Rule rule = failing("allocate", LOCUM_OUT_OF_MEMORY);
  rule.above = 1000;
  script.add(rule);
  EXPECT_THAT(story(run(runtime, Toy(2000))),
              ElementsAre(device + " fast out_of_memory", device + " fast ok"));
  script.reset();
  EXPECT_EQ(run(runtime, Toy(2000)).attempts.at(0).count, 1);
  script.add(failing("allocate", LOCUM_OUT_OF_MEMORY));
  EXPECT_THAT(story(run(runtime)), ElementsAre(device + " fast out_of_memory", fallback));
}

TEST_P(Dispatch, ALostDeviceCostsOnlyItsCurrentTask) {
  for (const char* point : {"allocate", "write", "run", "read"}) {
    script.reset();
    Runtime fresh(options(device));
    run(fresh);
    Rule rule = failing(point, 77);  // An unknown outcome.
    rule.skip = 2;
    script.add(rule);
    EXPECT_THAT(story(run(fresh, long_toy())),
                ElementsAre(device + " fast ok", device + " fast device_lost", fallback))
        << point;
  }
}

TEST_P(Dispatch, ALostDeviceRestsLongerEachTimeAndComesBack) {
  RuntimeOptions brief = options(device);
  brief.rest = 0.2;
  Runtime fresh(brief);
  const auto state = [&] {
    const auto devices = fresh.devices().devices;
    return *std::ranges::find(devices, device, &DeviceInfo::id);
  };
  state();
  script.add(failing("run", LOCUM_DEVICE_LOST));
  for (const int losses : {1, 2, 3}) {
    ASSERT_TRUE(eventually([&] { return !run(fresh).attempts.at(0).remembered; }));
    EXPECT_EQ(state().losses, losses);
    EXPECT_EQ(script.fired, losses);
  }
  EXPECT_GT(state().resting_seconds, 0.4);
  EXPECT_EQ(state().last_failure.value().outcome, Outcome::device_lost);
  script.reset();
  EXPECT_TRUE(eventually([&] { return run(fresh).device == device; }));
  EXPECT_EQ(state().losses, 0);
}

TEST_P(Dispatch, StrictFailureListsEveryAttemptAndLeavesTheOutput) {
  script.add(failing("run", LOCUM_LAUNCH_REFUSED));
  Runtime only(strict());
  Toy toy;
  const Error error = error_of([&] { toy.run(only); });
  EXPECT_EQ(error.outcome(), Outcome::launch_refused);
  EXPECT_THAT(error.what(), HasSubstr(device + " (fast): launch_refused: scripted"));
  EXPECT_THAT(error.what(), HasSubstr(device + " (safe): launch_refused: scripted"));
  EXPECT_EQ(error.report().device, "");
  EXPECT_FALSE(error.output_committed());
  EXPECT_EQ(toy.finished(), 0);
}

TEST_P(Dispatch, AnErrorSaysThatSomeOutputWasCommitted) {
  Rule rule = failing("run", LOCUM_DEVICE_LOST);
  rule.skip = 1;
  script.add(rule);
  Runtime only(strict());
  Toy toy = long_toy();
  EXPECT_TRUE(error_of([&] { toy.run(only); }).output_committed());
  EXPECT_GT(toy.finished(), 0);
  EXPECT_FALSE(toy.right());
}

TEST_P(Dispatch, AHelperStageMayUseTheLastResortWhenStrict) {
  Runtime only(strict());
  const Report report = Toy().run(only, {}, toy_program("helper"));
  EXPECT_EQ(report.stages.at(0).device, "steady:0");
  EXPECT_THAT(report.attempts, SizeIs(0));
}

TEST_P(Dispatch, CancellationBlamesNobody) {
  script.add({.point = "run", .action = Action::slow, .code = 600'000, .times = 2});
  std::stop_source source;
  Toy toy;
  const Control stopping{.stop = source.get_token(),
                         .progress = [&](double) { source.request_stop(); }};
  EXPECT_EQ(error_of([&] { toy.run(runtime, stopping); }).outcome(), Outcome::cancelled);
  const Control late{.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(300)};
  EXPECT_THAT(error_of([&] { toy.run(runtime, late); }).what(), HasSubstr("deadline"));
  EXPECT_EQ(toy.finished(), 0);
  script.reset();
  EXPECT_THAT(story(run(runtime)), ElementsAre(device + " fast ok"));
}

TEST_P(Dispatch, APluginCannotCancelAWantedCall) {
  script.add(failing("run", LOCUM_CANCELLED));
  EXPECT_THAT(story(run(runtime)), ElementsAre(device + " fast device_lost", fallback));
}

TEST_P(Dispatch, ProgressRisesToOneOnTheCallingThread) {
  script.add({.point = "run", .action = Action::slow, .code = 30});
  std::vector<double> seen;
  const auto caller = std::this_thread::get_id();
  long_toy().run(runtime, {.progress = [&](double fraction) {
                   EXPECT_EQ(std::this_thread::get_id(), caller);
                   seen.push_back(fraction);
                 }});
  ASSERT_GT(seen.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
  EXPECT_EQ(seen.back(), 1);
  const Control throwing{.progress = [](double) { throw std::domain_error("the host's own"); }};
  EXPECT_THROW(long_toy().run(runtime, throwing), std::domain_error);
}

TEST_P(Dispatch, EightThreadsGetRightAnswersWhileFaultsStrike) {
  RuntimeOptions restless = options(device);
  restless.rest = 0;
  Runtime shared(restless);
  const Action fatal = device == "remote:0" ? Action::segfault : Action::fail;
  for (std::int64_t skip : {20, 40, 60}) {
    script.add(
        {.point = "run", .action = fatal, .outcome = LOCUM_DEVICE_LOST, .skip = skip, .times = 2});
  }
  script.add({.point = "allocate",
              .action = Action::fail,
              .outcome = LOCUM_OUT_OF_MEMORY,
              .skip = 50,
              .times = 9});
  script.add({.point = "run", .action = Action::garble, .variant = "fast", .skip = 90});
  std::atomic<int> on_device = 0;
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      for (int call = 0; call < 40; ++call) on_device += run(shared).device == device;
      shared.devices();
    });
  }
  threads.clear();
  EXPECT_GE(script.fired, 16);
  EXPECT_GT(on_device, 280);
}

TEST_F(Scripted, ACancelledWriteInPlaceCountsAsCommitted) {
  script.add({.point = "steady", .action = Action::slow, .code = 600'000});
  Runtime runtime(options("steady"));
  std::stop_source source;
  const Control control{.stop = source.get_token(),
                        .progress = [&](double) { source.request_stop(); }};
  EXPECT_TRUE(error_of([&] { Toy().run(runtime, control); }).output_committed());
}

}  // namespace
}  // namespace locum::test
