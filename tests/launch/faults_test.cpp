// A sound kernel on a driver that fails.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "launch/launch.hpp"

namespace locum::test {
namespace {

class Faults : public UnderLayer {
 protected:
  /// Runs `twice`, checks its result, and gives the report.
  Report run(const LaunchOptions& options = {{1024}}) {
    std::vector<int> y(1024, 1);
    Report report = twice(runtime, options, {x, y, 5}).report;
    for (int i = 0; i < 1024; ++i) {
      if (y[i] == 2 * i + 6) continue;
      ADD_FAILURE() << "element " << i << " is " << y[i];
      break;
    }
    return report;
  }

  Runtime runtime = new_runtime();
  Kernel twice{twice_source, "twice", {.stand_in = twice_on_host}};
  const std::vector<int> x = counting<int>(1024);
};

TEST_F(Faults, ADeviceThatMiscomputesIsCaughtBeforeItsFirstResult) {
  inject("clCreateProgramWithSource", {.action = Action::garble});
  const Report report = run({{1024}, {64}});
  EXPECT_THAT(story(report), ElementsAre("opencl:0 tuned wrong_result", "cpu:0 stand-in ok"));
}

TEST_F(Faults, AValueThatDiffersFromTheStandInsIsNamed) {
  twice = Kernel(
      "kernel void twice(global const int* x, global int* y, int offset) {"
      "  int i = get_global_id(0); y[i] += (i == 2 ? 0 : i + i) + offset; }",
      "twice", {.stand_in = twice_on_host});
  const Report report = run();
  EXPECT_EQ(report.device, "cpu:0");
  EXPECT_EQ(report.attempts.front().message, "in 'y', element 2 is 6, and the stand-in has 10");
}

TEST_F(Faults, ASkippedLaunchOrALostArgumentIsCaughtAfterTheProofToo) {
  for (const auto& [point, action] : {std::pair{"clEnqueueNDRangeKernel", Action::do_nothing},
                                      std::pair{"by-value argument", Action::zero}}) {
    script.reset();
    runtime = new_runtime();
    EXPECT_THAT(story(run()), ElementsAre("opencl:0 tuned ok"));
    inject(point, {.action = action, .times = 1});
    EXPECT_THAT(story(run()), ElementsAre("opencl:0 tuned wrong_result", "opencl:0 portable ok"));
  }
}

TEST_F(Faults, AnExampleKeepsTheStandInSmall) {
  std::vector<std::int64_t> sizes;
  const auto noting = [&](const Dims& global, std::span<const MutableView> all) {
    sizes.push_back(global[0]);
    twice_on_host(global, all);
  };
  twice = Kernel(twice_source, "twice",
                 {.stand_in = noting, .example = {{{{10}}, {x, Output({10}, DType::i32), 1}}}});
  EXPECT_THAT(story(run()), ElementsAre("opencl:0 tuned ok"));
  run();
  EXPECT_THAT(sizes, ElementsAre(10));
}

TEST_F(Faults, AProofThatWritesNothingProvesNothing) {
  const std::vector<int> zeros(8);
  EXPECT_THAT(
      twice(runtime, {{8}}, {zeros, Output({8}, DType::i32), 0}).report.attempts.back().message,
      HasSubstr("unchecked"));
  EXPECT_EQ(run().attempts.back().message, "");
}

TEST_F(Faults, SmallerGroupsAreTriedAfterARefusal) {
  script.limits = Script::Limits::lying;
  const Report report = run();
  EXPECT_EQ(report.attempts.front().code, CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(story(report).back(), "opencl:0 single ok");
}

TEST_F(Faults, AFixedGroupThatIsRefusedGoesToTheNextDevice) {
  script.limits = Script::Limits::lying;
  EXPECT_THAT(story(run({{1024}, {16}})),
              ElementsAre("opencl:0 tuned launch_refused", "cpu:0 stand-in ok"));
  EXPECT_THAT(story(run({{1024}, {1}})), ElementsAre("opencl:0 tuned ok"));
}

TEST_F(Faults, APrimeCountStillGetsFullGroups) {
  const std::vector<int> many(100'003);
  twice(runtime, {{100'003}}, {many, Output({100'003}, DType::i32), 1});
  EXPECT_EQ(script.last_group, 256);
}

TEST_F(Faults, OnAGpuEachGroupDoesTheWorkOfSeveral) {
  script.answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  script.answer(CL_DEVICE_MAX_COMPUTE_UNITS, 1);
  const Kernel visit(
      "kernel void visit(global int* n, int step) { constant int one = 1; step += one;"
      "  n[get_global_id(1) * get_global_size(0) + get_global_id(0)] += step; }",
      "visit");
  for (const Dims& size : {Dims{300'007}, Dims{100'003}, Dims{601, 499}, Dims{3, 100'003}}) {
    for (const bool separable : {false, true}) {
      const std::int64_t count = Layout(DType::i32, size).size();
      std::vector<int> visits(count + 3000);
      const Launch done = visit(runtime, {.global = size, .separable = separable}, {visits, 2});
      EXPECT_THAT(story(done.report), ElementsAre("opencl:0 tuned ok"));
      EXPECT_EQ(std::count(visits.begin(), visits.begin() + count, 3), count) << to_string(size);
      EXPECT_EQ(std::ranges::count(visits, 0), 3000);
      EXPECT_LT(script.last_items, count / 2);
    }
  }
}

TEST_F(Faults, OnAGpuAParameterMayHaveTheNameOfABuiltIn) {
  script.answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  const Kernel range("kernel void k(global int* n, int min, int max) { *n = max - min; }", "k");
  const Launch done = range(runtime, {{1}}, {Output({}, DType::i32), 2, 7});
  EXPECT_THAT(story(done.report), ElementsAre("opencl:0 tuned ok"));
  EXPECT_EQ(done.outputs.at(0).item<int>(), 5);
}

TEST_F(Faults, ACallbackThatFailsTheCallAtItsEndLeavesTheCallersArray) {
  const Control control{.progress = [](double done) {
    if (done == 1) throw std::domain_error("no");
  }};
  for (const char* backend : {"opencl:0", "cpu"}) {
    runtime = Runtime({.backend = backend});
    std::vector<int> y(1024, 1);
    EXPECT_THROW(twice(runtime, {{1024}}, {x, y, 5}, control), std::domain_error);
    EXPECT_THAT(y, Each(1)) << backend;
  }
}

TEST_F(Faults, GroupsShrinkUntilTheirLocalMemoryFits) {
  script.answer(CL_DEVICE_LOCAL_MEM_SIZE, 1024);
  const Kernel size("kernel void k(global int* n, local float4* s) { *n = get_local_size(0); }",
                    "k");
  EXPECT_EQ(size(runtime, {{1024}}, {Output({}, DType::i32), Local{.per_item = 2}})
                .outputs.at(0)
                .item<int>(),
            32);
  EXPECT_EQ(error_of([&] {
              size(runtime, {{1024}}, {Output({}, DType::i32), Local{65}});
            }).outcome(),
            Outcome::launch_refused);
  EXPECT_EQ(size(runtime, {{1024}}, {Output({}, DType::i32), Local{64}}).report.variant, "tuned");
}

TEST_F(Faults, ASeparableKernelIsCutIntoSeveralLaunches) {
  run();
  script.reset();
  run();
  EXPECT_EQ(script.count("clEnqueueNDRangeKernel"), 1);
  script.reset();
  script.answer(CL_DEVICE_MAX_COMPUTE_UNITS, 2);
  runtime = new_runtime();
  run({.global = {1024}, .separable = true});
  EXPECT_GE(script.count("clEnqueueNDRangeKernel"), 16);
}

TEST_F(Faults, ADriverThatFailsOnceGetsAnotherTry) {
  inject("clEnqueueNDRangeKernel", {.action = Action::segfault, .times = 1});
  EXPECT_THAT(story(run()), ElementsAre("opencl:0 tuned crashed", "opencl:0 tuned ok"));
}

TEST_F(Faults, IfABuiltInKernelFailsTooTheCpuStandsInAndTheDeviceRests) {
  for (const auto& [point, action] : {std::pair{"clEnqueueNDRangeKernel", Action::segfault},
                                      std::pair{"clBuildProgram", Action::abort},
                                      std::pair{"clEnqueueReadBuffer", Action::garble}}) {
    SCOPED_TRACE(point);
    script.reset();
    runtime = new_runtime();
    inject(point, {.action = action});
    EXPECT_EQ(story(run()).back(), "cpu:0 stand-in ok");
    const Report again = run();
    EXPECT_EQ(again.device, "cpu:0");
    EXPECT_TRUE(again.attempts.front().remembered);
  }
}

TEST_F(Faults, ResidentArraysPassBetweenKernelsWithNoTransfer) {
  const Kernel shift(
      "kernel void shift(global const float* x, global float* y) {"
      "  y[get_global_id(0)] = x[get_global_id(0)] + 1; }",
      "shift");
  constexpr std::int64_t count = 1 << 18;
  Resident value = runtime.upload(std::vector<float>(count, 1));
  const auto step = [&] {
    value = shift(runtime, {{count}}, {value, Output({count}, DType::f32)}).outputs.at(0);
    value = evaluate(runtime, "2 * a", {{"a", value}});
  };
  step();
  script.largest_transfer = 0;
  step();
  step();
  EXPECT_LT(script.largest_transfer, 1000);
  EXPECT_EQ(script.count("clEnqueueFillBuffer"), 0);  // Each work-item writes its own element.
  EXPECT_EQ(value.device(), "opencl:0");
  EXPECT_THAT(value.values<float>(), Each(22));
  EXPECT_GE(script.largest_transfer, count);
}

TEST_F(Faults, OutputsAreRebuiltTogetherWhenTheirDeviceIsLost) {
  int stood_in = 0;
  const auto on_host = [&](const Dims& global, std::span<const MutableView> all) {
    ++stood_in;
    for (std::int64_t i = 0; i < global[0]; ++i) {
      all[2].data<int>()[i] = all[0].data<int>()[i] + ++all[1].data<int>()[i];
      all[3].data<int>()[i] = -all[0].data<int>()[i];
    }
  };
  const Kernel pair(
      "kernel void pair(global const int* x, global int* calls, global int* a, global int* b) {"
      "  int i = get_global_id(0); a[i] = x[i] + ++calls[i]; b[i] = -x[i]; }",
      "pair", {.stand_in = on_host});
  std::vector<int> calls(1024);
  const Output output({1024}, DType::i32);
  const Launch done = pair(runtime, {{1024}}, {runtime.upload(x), calls, output, output});
  ASSERT_EQ(done.outputs.at(1).device(), "opencl:0");
  stood_in = 0;
  inject("*", {.action = Action::segfault});
  EXPECT_THAT(done.outputs.at(0).values<int>(), ElementsAreArray(counting(1024, 1)));
  EXPECT_EQ(done.outputs.at(1).values<int>()[1023], -1023);
  EXPECT_EQ(stood_in, 1);
  EXPECT_THAT(calls, Each(1));
}

TEST_F(Faults, WithoutAStandInAnOpenClCpuDeviceIsTheLastResort) {
  twice = Kernel(twice_source, "twice");
  for (const char* backend : {"cpu", "auto", "opencl:gpu"}) {
    runtime = Runtime({.backend = backend, .log_level = LogLevel::off});
    EXPECT_EQ(run().device, "opencl:0") << backend;
  }
}

}  // namespace
}  // namespace locum::test
