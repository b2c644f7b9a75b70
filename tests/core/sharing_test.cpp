// Several tasks in flight: on several devices, and on one whose transfers overlap its launches.
#include <future>

#include "locum/doctor.hpp"
#include "toy.hpp"

namespace locum::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

/// The parameter is the backend: in the host's process, or in workers.
class Sharing : public Paced, public testing::WithParamInterface<std::string> {
 protected:
  std::string id(int device) const { return GetParam() + ':' + std::to_string(device); }
  Runtime both() { return Runtime(strict(id(0) + '+' + id(1))); }

  static Rule on_device_one(Action action, locum_outcome outcome = LOCUM_OK) {
    Rule rule = failing("run", outcome, "one");
    rule.action = action;
    rule.skip = 1;
    return rule;
  }
};

INSTANTIATE_TEST_SUITE_P(, Sharing, testing::Values("near", "far"),
                         [](const auto& one) { return one.param; });

TEST_P(Sharing, FollowsTheMeasuredSpeeds) {
  const ScopedVariable paces("LOCUM_TEST_PACES=600 200 0");
  Runtime runtime = both();
  run(runtime);
  const Report report = run(runtime, long_toy());
  auto share = shares(report);
  EXPECT_NEAR(share[id(1)], 0.75, 0.15);
  EXPECT_NEAR(share[id(0)] + share[id(1)], 1, 1e-12);
  EXPECT_EQ(report.device, id(1));
  EXPECT_EQ(story(report).back(), id(1) + " fast ok");
  EXPECT_EQ(report.stages.size(), 1);
}

TEST_P(Sharing, OneThatFailsMidwayHandsItsTicketsBack) {
  const ScopedVariable paces("LOCUM_TEST_PACES=50 50 0");
  const std::pair<Rule, const char*> faults[] = {
      {on_device_one(Action::fail, LOCUM_DEVICE_LOST), "device_lost"},
      {on_device_one(Action::fail, LOCUM_OUT_OF_MEMORY), "out_of_memory"},
      {on_device_one(Action::fail, LOCUM_LAUNCH_REFUSED), "launch_refused"},
      {on_device_one(Action::garble), "wrong_result"}};
  for (const auto& [rule, outcome] : faults) {
    script.reset();
    Runtime runtime = both();
    run(runtime, Toy(0));
    script.reset();
    script.add(rule);
    const Report report = run(runtime, long_toy());
    EXPECT_THAT(story(report), Contains(id(1) + " fast " + outcome));
    EXPECT_EQ(report.device, id(0));
    EXPECT_GT(shares(report)[id(1)], 0);
  }
}

TEST_P(Sharing, ASlowDeviceIsRelievedOfItsTicket) {
  const ScopedVariable paces("LOCUM_TEST_PACES=50 100000000 0");
  Runtime runtime = both();
  run(runtime, Toy(0));
  const Report report = run(runtime, long_toy());
  EXPECT_THAT(story(report), ElementsAre(id(1) + " fast timed_out", id(0) + " fast ok"));
  EXPECT_THAT(shares(report), ElementsAre(Pair(id(0), 1)));
  for (const DeviceInfo& device : runtime.devices().devices) EXPECT_EQ(device.losses, 0);
  EXPECT_EQ(run(runtime, long_toy()).device, id(0));
}

TEST_P(Sharing, IfAllFailEachElementIsDoneOrUntouched) {
  Runtime runtime = both();
  Rule rule = failing("run", LOCUM_DEVICE_LOST);
  rule.skip = 2;
  script.add(rule);
  Toy toy = long_toy();
  const Error error = error_of([&] { toy.run(runtime); });
  EXPECT_EQ(error.outcome(), Outcome::device_lost);
  double done = 0;
  for (std::size_t i = 0; i < toy.x.size(); ++i) {
    ASSERT_THAT(toy.y[2 * i + 1], testing::AnyOf(10, 10 + 2 * toy.x[i]));
    done += toy.y[2 * i + 1] != 10;
  }
  EXPECT_EQ(error.output_committed(), done > 0);
  auto share = shares(error.report());
  EXPECT_NEAR(share[id(0)] + share[id(1)], done / 4000, 1e-6);
}

TEST_P(Sharing, ProgressRisesOnTheCallersThreadWhichMayCancel) {
  const ScopedVariable paces("LOCUM_TEST_PACES=2000 200 0");
  Runtime runtime = both();
  std::stop_source stop;
  std::vector<double> told;
  const auto progress = [&, caller = std::this_thread::get_id()](double share) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    told.push_back(share);
    if (share > 0.1) stop.request_stop();
  };
  Toy toy(40000, 4e5);
  const Control control{.stop = stop.get_token(), .progress = progress};
  EXPECT_EQ(error_of([&] { toy.run(runtime, control); }).outcome(), Outcome::cancelled);
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_LT(told.back(), 1);
  EXPECT_TRUE(eventually([&] { return script.live_buffers == 0; }));
  run(runtime);
}

TEST_P(Sharing, TicketsEndInAnyOrderAndFailAtRandom) {
  int failures = 0;
  int shared = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    const ScopedVariable chaos("LOCUM_TEST_CHAOS", std::to_string(seed));
    RuntimeOptions settings = strict(GetParam() + (seed % 2 == 0 ? "+steady" : "+" + id(0)));
    settings.strict = false;
    settings.rest = 0;
    Runtime runtime(settings);
    const auto three_calls = [&] {
      return std::array{run(runtime, Toy(3000, 4e6)), run(runtime, long_toy()), run(runtime)};
    };
    auto other_caller = std::async(std::launch::async, three_calls);
    for (const auto& reports : {three_calls(), other_caller.get()}) {
      for (const Report& report : reports) {
        shared += shares(report).size() > 1;
        for (const Attempt& attempt : report.attempts) failures += attempt.outcome != Outcome::ok;
      }
    }
  }
  EXPECT_GT(failures, 10);
  EXPECT_GT(shared, 10);
}

TEST_F(Paced, AWorkersCrashOrHangTouchesOnlyItsDevice) {
  const ScopedVariable paces("LOCUM_TEST_PACES=50 50 0");
  for (const Action action : {Action::segfault, Action::hang}) {
    RuntimeOptions settings = strict("far:0+far:1");
    settings.timeout = 1.5;
    Runtime runtime(settings);
    script.reset();
    run(runtime, Toy(0));
    Rule rule = failing("run", LOCUM_OK, "one");
    rule.action = action;
    script.add(rule);
    const Strings told = story(run(runtime, long_toy()));
    EXPECT_THAT(told,
                ElementsAre(action == Action::hang ? "far:1 fast timed_out" : "far:1 fast crashed",
                            "far:0 fast ok"));
    // No call waits for a hung device, whose silence adds up until it rests.
    EXPECT_TRUE(eventually([&] { return run(runtime, long_toy()).attempts.front().remembered; }));
    EXPECT_EQ(children().size(), 1);
  }
}

TEST_F(Paced, TransfersGoOnWhileAnotherTaskComputes) {
  const ScopedVariable paces("LOCUM_TEST_PACES=50 0 0");
  Runtime runtime(strict("far:0"));
  EXPECT_THAT(story(run(runtime, long_toy())), ElementsAre("far:0 fast ok"));
  EXPECT_GT(script.count("overlap"), 0);
}

TEST_F(Paced, AStageWithoutTicketsGetsOneTaskAtATimeOnTheFirstDevice) {
  struct Plain final : Stage {
    explicit Plain(Stage& of) : inner(of) {}
    const Program& program() const override { return inner.program(); }
    bool done() const override { return inner.done(); }
    Work remaining() const override { return inner.remaining(); }
    void cut(const Work& limit, Task& task) override { inner.cut(limit, task); }
    Fault spot_check(const Task& task, const Sample& sample) const override {
      return inner.spot_check(task, sample);
    }
    void advance() override { inner.advance(); }
    Stage& inner;
  };
  const ScopedVariable paces("LOCUM_TEST_PACES=50 0 0");
  Runtime runtime(strict("far:0+far:1"));
  const std::vector<double> x(4000, 1);
  std::vector<double> y(4000, 1);
  ToyStage toy(toy_program(), x, y, 4e5);
  Plain stage(toy);
  const Control control;
  Job job(runtime, control, "toy", DType::f64, {});
  job.run(stage);
  EXPECT_THAT(story(job.finish()), ElementsAre("far:0 fast ok"));
  EXPECT_EQ(y, std::vector<double>(4000, 3));
  EXPECT_EQ(script.count("overlap"), 0);
}

TEST_F(Paced, DevicesOfOneDriverServeDifferentThreadsAtOnce) {
  Runtime runtime(strict("far:0,far:1"));
  Rule hang = failing("run", LOCUM_OK, "zero");
  hang.action = Action::hang;
  Rule refusal = failing("allocate", LOCUM_OUT_OF_MEMORY, "zero");
  refusal.times = 1;
  script.add(refusal);
  const Resident on_one = runtime.upload(std::vector<double>{1, 2});
  ASSERT_EQ(on_one.device(), "far:1");
  script.add(hang);
  std::stop_source stop;
  auto stuck = std::async(std::launch::async, [&] {
    return error_of([&] { Toy().run(runtime, {.stop = stop.get_token()}); }).outcome();
  });
  EXPECT_TRUE(eventually([&] { return script.fired == 2; }));
  EXPECT_EQ(doubled(runtime, on_one).values<double>()[1], 4);
  stop.request_stop();
  EXPECT_EQ(stuck.get(), Outcome::cancelled);
}

TEST_F(Paced, AutoSharesLongWorkBetweenLikeDevices) {
  const ScopedVariable paces("LOCUM_TEST_PACES=300 300 300");
  RuntimeOptions settings = strict("auto");
  settings.plugin_path = {{paced_folder / "near"}};
  Runtime runtime(settings);
  doctor(runtime);  // So that every device has built the program.
  EXPECT_EQ(shares(run(runtime)).size(), 1);
  EXPECT_GT(shares(run(runtime, Toy(2000, 4e7))).size(), 1);
}

TEST_F(Paced, APlusJoinsDevicesOrIsPartOfAName) {
  Runtime blanks(strict(" near:7 + NEAR:1 +"));
  EXPECT_THAT(story(run(blanks)), ElementsAre("near:7 unsupported", "near:1 fast ok"));
  Runtime named(strict("near:r7+ pro+near:two"));
  EXPECT_THAT(story(run(named)), ElementsAre("near:r7+ pro unsupported", "near:2 fast ok"));
  EXPECT_THAT(error_of([&] { Runtime{strict("near:0+nera")}; }).what(),
              testing::HasSubstr("'nera'"));
  EXPECT_THAT(error_of([&] { Runtime{strict("near+auto")}; }).what(),
              testing::HasSubstr("auto alone"));
}

}  // namespace
}  // namespace locum::test
