// Resident arrays: where they stay, and how they outlive their device.
#include <thread>

#include "toy.hpp"

namespace locum::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

/// 2x, by a call that also takes `count` arrays of 24 MiB, which the host then drops.
Resident doubled_with_ballast(Runtime& runtime, const Resident& x, int count) {
  std::vector<Input> inputs{x};
  for (; count > 0; --count) inputs.emplace_back(runtime.upload(Array(DType::f64, {3 << 20})));
  const Control control;
  Job job(runtime, control, "toy", DType::f64, {});
  return job.produce(inputs, DType::f64, x.shape(), [](Job& in, auto views, const auto& output) {
    ToyStage stage(toy_program(), views[0], output, 1, Access::write);
    in.run(stage);
  });
}

class Residents : public Scripted {
 protected:
  void kill_worker() {
    const std::vector<int> workers = children();
    ASSERT_EQ(workers.size(), 1);
    kill_process(workers.front());
  }

  Runtime runtime{options("remote:0")};
};

TEST_F(Residents, StayOnTheDeviceUntilReadAndAreThenKept) {
  const Resident x = runtime.upload(ramp(1000));
  EXPECT_EQ(x.report().device, "remote:0");
  doubled(runtime, x);
  script.reset();
  const Resident result = doubled(runtime, doubled(runtime, x));
  EXPECT_EQ(result.device(), "remote:0");
  EXPECT_EQ(script.count("read"), 0);
  expect_multiple(result, 4);
  kill_worker();
  script.reset();
  expect_multiple(result, 4);
  EXPECT_EQ(script.calls, 0);
}

TEST_F(Residents, AStoppedReadNeverReachesTheDeviceAndLosesNothing) {
  const Resident result = doubled(runtime, runtime.upload(ramp(100)));
  std::stop_source source;
  source.request_stop();
  script.reset();
  for (int call = 0; call < 50; ++call) {
    EXPECT_EQ(error_of([&] { result.view({.stop = source.get_token()}); }).outcome(),
              Outcome::cancelled);
  }
  EXPECT_EQ(script.count("read"), 0);
  expect_multiple(result, 2);
}

TEST_F(Residents, AResultOfHostOperandsIsOnTheHost) {
  const Resident result = doubled(runtime, ramp(1));
  EXPECT_EQ(result.device(), "");
  EXPECT_EQ(result.item<double>(), 2);
  EXPECT_THAT(error_of([&] { doubled(runtime, ramp(2)).item<double>(); }).what(),
              HasSubstr("not one number"));
  EXPECT_THAT(error_of([&] { result.item<float>(); }).what(), HasSubstr("read as f32"));
}

TEST_F(Residents, AWrongResultThatLandedInANewArrayIsOverwritten) {
  script.add({.point = "run", .action = Action::garble, .skip = 1});
  const Resident result = doubled(runtime, ramp(4000), 4e5, 2);
  EXPECT_EQ(result.report().device, "steady:0");
  expect_multiple(result, 4);
}

TEST_F(Residents, UploadCopiesAViewAndTakesOverAnArray) {
  Values values{1, 9, 2, 9, 3};
  const Resident copied = runtime.upload({values.data(), {3}, {2}});
  values[0] = 7;
  expect_multiple(doubled(runtime, copied), 2);
  Array owned(DType::f64, {5});
  const void* memory = owned.view().data();
  EXPECT_EQ(runtime.upload(std::move(owned)).view().data(), memory);
  EXPECT_EQ(doubled(runtime, runtime.upload(Values())).size(), 0);
}

TEST_F(Residents, SurviveAWorkerKilledAtAnyStep) {
  for (int step = 0; step < 4; ++step) {
    Runtime fresh(options("remote"));
    Resident array = fresh.upload(ramp(1000));
    for (int done = 0; done < 4; ++done) {
      if (done == step) kill_worker();
      if (done < 3) array = doubled(fresh, array);
    }
    expect_multiple(array, 8);
    EXPECT_EQ(array.device(), step < 3 ? "remote:1" : "");
    if (step == 3) {
      EXPECT_THAT(story(array.report()), Contains("remote:0 crashed"));
      EXPECT_EQ(array.report().stages.back().name, "rebuild toy");
    }
  }
}

TEST_F(Residents, AnOutputLostHalfwayIsMadeAgain) {
  for (const locum_outcome outcome :
       {LOCUM_DEVICE_LOST, LOCUM_LAUNCH_REFUSED, LOCUM_UNSUPPORTED, LOCUM_OUT_OF_MEMORY}) {
    for (const int skip : {0, 1, 2, 3, 4}) {
      Runtime fresh(options("local"));
      const Resident x = fresh.upload(ramp(4000));
      script.reset();
      Rule rule = failing("run", outcome);
      rule.skip = skip;
      rule.times = 1;
      script.add(rule);
      expect_multiple(doubled(fresh, x, 4e5, 3), 6);
      EXPECT_EQ(script.fired, 1);
    }
  }
}

TEST_F(Residents, MoveToADeviceThatCanServeThem) {
  Runtime both(options("remote"));
  const Resident x = doubled(both, both.upload(ramp(100)));
  script.add(failing("run", LOCUM_UNSUPPORTED));
  const Resident result = doubled(both, x);
  EXPECT_EQ(x.device() + result.device(), "remote:1remote:1");
  expect_multiple(result, 4);
}

TEST_F(Residents, ReturnToALostDeviceOnceItWorks) {
  RuntimeOptions chosen = options("auto");
  chosen.rest = 0;
  Runtime automatic(chosen);
  Resident array = doubled(automatic, automatic.upload(ramp(100)));
  EXPECT_EQ(array.device(), "local:0");
  script.add(failing("run", LOCUM_DEVICE_LOST));
  array = doubled(automatic, array);
  EXPECT_EQ(array.report().device, "steady:0");
  script.reset();
  array = doubled(automatic, array);
  EXPECT_EQ(array.device(), "local:0");
  expect_multiple(array, 8);
}

TEST_F(Residents, AWrongResultOrAGarbledReadIsNoticedOnReading) {
  for (const Rule& rule :
       {Rule{.point = "run", .action = Action::garble, .times = 1},
        Rule{.point = "read", .action = Action::garble, .times = 1},
        Rule{.point = "read", .action = Action::garble, .skip = 1, .times = 1}}) {
    script.reset();
    Runtime fresh(options("remote:0"));
    const Resident x = fresh.upload(ramp(1000));
    doubled(fresh, x);
    script.add(rule);
    const Resident result = doubled(fresh, x);
    expect_multiple(result, 2);
    EXPECT_THAT(story(result.report()), Contains("remote:0 wrong_result"));
  }
  // A single number comes back at once, from an operand that the host cannot check it against.
  const Resident pair = doubled(runtime, runtime.upload(ramp(2)));
  script.reset();
  script.add({.point = "read", .action = Action::garble, .times = 1});
  Values y{10, 10};
  const Control control;
  Job job(runtime, control, "toy", DType::f64, {});
  ToyStage stage(toy_program(), job.use(pair), y, 1);
  job.run(stage);
  EXPECT_THAT(y, ElementsAre(14, 18));
  EXPECT_THAT(story(job.finish()), ElementsAre("remote:0 fast wrong_result", "remote:0 safe ok"));
}

TEST_F(Residents, AVariantFoundWrongOnReadingIsNotUsedAgain) {
  Runtime automatic(options("auto"));
  const Resident x = automatic.upload(ramp(1000));
  script.add({.point = "run", .action = Action::garble, .variant = "fast"});
  expect_multiple(doubled(automatic, x), 2);
  const Resident unchecked = doubled(automatic, doubled(automatic, x));
  EXPECT_THAT(story(unchecked.report()),
              ElementsAre("local:0 fast wrong_result", "local:0 safe ok"));
  expect_multiple(unchecked, 4);
}

TEST_F(Residents, AStrictFailureToRebuildLosesNothing) {
  RuntimeOptions chosen = options("local");
  chosen.strict = true;
  chosen.rest = 0;
  Runtime strict(chosen);
  const Resident result = doubled(strict, strict.upload(ramp(100)));
  script.add(failing("*", LOCUM_DEVICE_LOST));
  EXPECT_THAT(error_of([&] { result.view(); }).what(), HasSubstr("cannot be rebuilt yet"));
  script.reset();
  expect_multiple(result, 2);
}

TEST_F(Residents, AnEndlessLoopKeepsABoundedHistoryAndNoOperandsBuffers) {
  Resident array = runtime.upload(ramp(10));
  for (int step = 0; step < 900; ++step) array = doubled(runtime, array);
  EXPECT_TRUE(eventually([&] { return script.live_buffers == 1; }));
  kill_worker();
  expect_multiple(array, 0x1p900);
  EXPECT_LE(array.report().stages.size(), 130);
  EXPECT_GT(array.report().stages.size(), 1);
}

TEST_F(Residents, HostMemoryHeldOnlyForARebuildIsBounded) {
  Runtime local(options("local"));
  Resident sum = local.upload(ramp(2));
  int copied_back = 0;
  for (int step = 0; step < 6; ++step) {
    script.reset();
    sum = doubled_with_ballast(local, sum, 1);
    copied_back += step > 0 && script.count("read") > 0;
  }
  EXPECT_EQ(copied_back, 1);
  expect_multiple(sum, 64);
}

TEST_F(Residents, AResultLetsGoOfOperandsThatTheHostDropsLater) {
  Runtime local(options("local"));
  const Resident x = local.upload(ramp(2));
  const Resident kept = doubled_with_ballast(local, x, 3);
  doubled(local, x);
  script.reset();
  expect_multiple(kept, 2);
  EXPECT_EQ(script.calls, 0);
}

TEST_F(Residents, AnArrayPastTheLargestBufferStaysOnTheHost) {
  const Resident x = runtime.upload(ramp(9 << 20));
  EXPECT_THAT(story(x.report()), ElementsAre("remote:0 out_of_memory"));
  const Resident result = doubled(runtime, x);
  EXPECT_EQ(result.report().device, "remote:0");
  expect_multiple(result, 2);
}

TEST_F(Residents, OutliveTheirRuntimeAndServeAnother) {
  std::optional<Runtime> first(options("local"));
  const Resident x = doubled(*first, first->upload(ramp(100)));
  first.reset();
  expect_multiple(doubled(runtime, x), 4);
}

TEST_F(Residents, AForkedChildRebuildsThemAndSparesItsParents) {
  SKIP_IF_FORK_IS_UNSAFE();
  std::optional<Resident> x = doubled(runtime, runtime.upload(ramp(100)));
  expect_in_child([&] {
    expect_multiple(doubled(runtime, *x), 4);
    x.reset();
    return true;
  });
  expect_multiple(*x, 2);
  EXPECT_THAT(story(x->report()), ElementsAre("remote:0 fast ok"));
}

TEST_F(Residents, AChildForkedDuringAReadCanReadToo) {
  SKIP_IF_FORK_IS_UNSAFE();
  const Resident x = doubled(runtime, runtime.upload(ramp(100)));
  script.add({.point = "read", .action = Action::delay, .code = 300, .times = 1});
  const std::jthread reader([&] { expect_multiple(x, 2); });
  ASSERT_TRUE(eventually([&] { return script.fired == 1; }));
  expect_in_child([&] {
    x.view({.deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20)});
    expect_multiple(x, 2);
    return true;
  });
}

TEST_F(Residents, ThreadsShareThemWhileTheDeviceIsLost) {
  RuntimeOptions chosen = options("remote");
  chosen.rest = 0;
  Runtime shared(chosen);
  const Resident x = doubled(shared, shared.upload(ramp(100)));
  script.add({.point = "run", .action = Action::segfault, .skip = 30, .times = 1});
  std::vector<std::jthread> threads(8);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      for (int call = 0; call < 10; ++call) expect_multiple(doubled(shared, doubled(shared, x)), 8);
    });
  }
  threads.clear();
  EXPECT_EQ(script.fired, 1);
}

}  // namespace
}  // namespace locum::test
