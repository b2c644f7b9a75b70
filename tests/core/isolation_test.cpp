// Workers: crashes, hangs, their lifetime, and hosts with habits of their own.
#include <cfenv>
#include <thread>

#include "core/toy.hpp"

namespace locum::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Isolation : public Scripted {
 protected:
  RuntimeOptions impatient(const std::string& backend) {
    RuntimeOptions chosen = options(backend);
    chosen.timeout = 0.8;
    return chosen;
  }
  void inject(const char* point, Action action) {
    script.reset();
    Rule rule = failing(point, 0);
    rule.action = action;
    rule.code = 3;
    script.add(rule);
  }
};

TEST_F(Isolation, ACrashAnywhereIsAnAttemptAndDoesNotHideTheOtherDriver) {
  const std::pair<Action, std::string> ends[] = {
      {Action::segfault, words_for_crash},
      {Action::abort, words_for_abort + std::string("; it printed: the driver says hello")},
      {Action::exit, "exited with status 3"}};
  for (const char* point :
       {"create", "devices", "variants", "allocate", "write", "prove", "run", "read"}) {
    for (const auto& [action, words] : ends) {
      inject(point, action);
      Runtime runtime(options("remote"));
      const Report report = run(runtime);
      ASSERT_THAT(story(report), ElementsAre(HasSubstr("crashed"), HasSubstr("fast ok"))) << point;
      EXPECT_THAT(report.attempts[0].message, HasSubstr(words));
      EXPECT_EQ(report.devices.back().name, "Scripted two");
    }
  }
}

TEST_F(Isolation, AHangAnywhereTimesOut) {
  for (const char* point : {"devices", "prove", "run", "read"}) {
    inject(point, Action::hang);
    Runtime runtime(impatient("remote:gpu"));
    const Report report = run(runtime);
    EXPECT_EQ(report.attempts.at(0).outcome, Outcome::timed_out) << point;
    EXPECT_EQ(report.device, "steady:0");
    run(runtime);
    EXPECT_EQ(script.fired, 1);
  }
}

TEST_F(Isolation, NeitherASlowTaskNorTheWaitBehindItIsCutOff) {
  script.add({.point = "run", .action = Action::slow, .code = 2000, .times = 1});
  Runtime runtime(impatient("remote:0"));
  std::jthread slow([&] { EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast ok")); });
  ASSERT_TRUE(eventually([&] { return script.fired == 1; }));
  EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast ok"));
}

TEST_F(Isolation, CancellingAHungCallFreesTheDeviceForThoseWaiting) {
  script.add({.point = "run", .action = Action::hang, .times = 1});
  Runtime runtime(options("remote:0"));
  std::jthread hung([&](const std::stop_token& stop) {
    EXPECT_EQ(error_of([&] { Toy().run(runtime, {.stop = stop}); }).outcome(), Outcome::cancelled);
  });
  ASSERT_TRUE(eventually([&] { return script.fired == 1; }));
  const Control brief{.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50)};
  EXPECT_EQ(error_of([&] { Toy().run(runtime, brief); }).outcome(), Outcome::cancelled);
  hung.request_stop();
  EXPECT_THAT(story(run(runtime, long_toy())), ElementsAre("remote:0 fast ok"));
}

TEST_F(Isolation, TheProgressCallbackRunsWhileADeviceHangs) {
  script.add({.point = "run", .action = Action::hang});
  Runtime runtime(options("remote:0"));
  int while_hung = 0;
  const auto give_up = [&](double) {
    if (script.fired > 0 && ++while_hung == 3) throw std::domain_error("enough");
  };
  EXPECT_THROW(Toy().run(runtime, {.progress = give_up}), std::domain_error);
}

TEST_F(Isolation, WhatTheCallbackThrowsEndsEveryKindOfCall) {
  const Control control{.progress = [](double) { throw std::domain_error("enough"); }};
  script.add({.point = "devices", .action = Action::delay, .code = 200});
  EXPECT_THROW(Runtime(options("remote")).devices(control), std::domain_error);
  EXPECT_THROW(Runtime(options("remote")).upload(Array(), control), std::domain_error);
}

TEST_F(Isolation, ACallbackMayCallAnotherRuntimeButNotItsOwn) {
  Runtime runtime(options("remote:0"));
  Runtime other(options("local"));
  Toy().run(runtime, {.progress = [&](double) { run(other); }});
  const Error error =
      error_of([&] { Toy().run(runtime, {.progress = [&](double) { run(runtime); }}); });
  EXPECT_THAT(error.what(), HasSubstr("must not call its own runtime"));
  run(runtime);
}

TEST_F(Isolation, DeadlinesShorterThanTheTimeoutDoNotHideAHangForEver) {
  for (const char* point : {"devices", "run"}) {
    inject(point, Action::hang);
    script.rules[0].times = Rule().times;
    Runtime runtime(impatient("remote:gpu"));
    for (int call = 1; call <= 2; ++call) {
      const auto stop_once_hung = [&](double) {
        if (script.fired == call) throw std::domain_error("enough");
      };
      // The second call is spared if the first one's silence alone was long enough.
      try {
        Toy().run(runtime, {.progress = stop_once_hung});
      } catch (const std::domain_error&) {
      }
    }
    const Report report = run(runtime);
    EXPECT_EQ(report.attempts.at(0).outcome, Outcome::timed_out) << point;
    EXPECT_TRUE(report.attempts.at(0).remembered) << point;
  }
}

TEST_F(Isolation, WhatADriverPrintsOrLogsGoesToTheLog) {
  inject("run", Action::print);
  Runtime runtime(options("remote:0"));
  run(runtime);
  EXPECT_THAT(log.with("one printed: the driver says hello"), SizeIs(1));
  EXPECT_THAT(log.with("listing devices"), SizeIs(1));
}

TEST_F(Isolation, AWorkerThatCannotStartIsARecordedSkip) {
  for (const auto& [path, words] : {std::pair("/absent", "no worker can start"),
                                    std::pair(LOCUM_TEST_IDLE_PROGRAM, "exited with status 0")}) {
    RuntimeOptions chosen = options("remote");
    chosen.worker_path = path;
    Runtime runtime(chosen);
    const Report report = run(runtime);
    EXPECT_THAT(report.attempts.at(0).message, HasSubstr(words));
    EXPECT_EQ(report.device, "steady:0");
  }
}

TEST_F(Isolation, CanBeTurnedOff) {
  const ScopedVariable off("LOCUM_ISOLATION", "OFF");
  Runtime runtime(options("remote"));
  EXPECT_EQ(run(runtime).device, "remote:0");
  EXPECT_EQ(script.last_process, process_id());
  EXPECT_THAT(children(), IsEmpty());
}

TEST_F(Isolation, WorkersStartOnNeedAndLeaveNothingBehind) {
  const auto descriptors = open_descriptors();
  {
    RuntimeOptions chosen = options("remote:0");
    chosen.rest = 0;
    Runtime runtime(chosen);
    EXPECT_THAT(children(), IsEmpty());
    std::jthread([&] { run(runtime); }).join();  // The worker must outlive the spawning thread.
    const std::vector<int> first = children();
    EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast ok"));
    EXPECT_THAT(children(), AllOf(SizeIs(1), first));
    inject("run", Action::segfault);
    for (int call = 0; call < 10; ++call) run(runtime);
    EXPECT_THAT(children(), IsEmpty());
    script.reset();
    EXPECT_EQ(run(runtime).device, "remote:0");
  }
  EXPECT_THAT(children(), IsEmpty());
  EXPECT_EQ(open_descriptors(), descriptors);
}

TEST_F(Isolation, TheHostsFloatingPointModeIsKeptAndItsCallbackRunsInIt) {
  Runtime runtime(options("local"));
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  int in_callback = 0;
  Toy().run(runtime, {.progress = [&](double) { in_callback = std::fegetround(); }});
  const std::pair after(std::fegetround(), std::fetestexcept(FE_ALL_EXCEPT));
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(in_callback, FE_UPWARD);
  EXPECT_EQ(after, std::pair(FE_UPWARD, 0));

  // In the default mode too, which takes a quicker path.
  std::fesetenv(FE_DFL_ENV);
  Toy().run(runtime);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
}

}  // namespace
}  // namespace locum::test
