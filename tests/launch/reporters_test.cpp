// Three programs of the kinds that have failed on users' machines: complex arithmetic, a tree
// reduction in local memory, and a kernel of two dimensions that asks for groups which some devices
// refuse. With LOCUM_TEST_FULL_SWEEP=1 they meet every fault at every call, and not a share.
#include "launch/launch.hpp"
#include "user/examples.hpp"

namespace locum::test {
namespace {

struct Reported {
  const Example& example;
  std::function<Problem()> make;
  bool fixes_groups;

  Report run(Runtime& runtime) const {
    Problem problem = make();
    Report report = example.launch(runtime, problem, {}).report;
    EXPECT_EQ(problem.mismatch(), "") << example.name;
    return report;
  }
};

std::vector<Reported> reported() {
  const auto small = [](const char* name) {
    return [name] { return example(name).make(Scale::small, 1); };
  };
  const auto tree = [](int count) { return [count] { return tree_sum_problem(count, 64, 1); }; };
  return {{example("complex_mix"), small("complex_mix"), false},
          {example("tree_sum"), tree(4097), true},
          {example("tree_sum"), tree(82369), true},
          {example("tile_ranks"), small("tile_ranks"), true}};
}

/// The device is that of `OnDevice`.
TEST(ExamplesOnDevice, PassTheirProofsOrElseTheCpuStandsIn) {
  const bool one_item = std::getenv("POCL_MAX_WORK_GROUP_SIZE") != nullptr;
  Runtime runtime({.backend = "opencl:0,cpu", .log_level = LogLevel::off});
  std::vector<Reported> all = reported();
  for (const Example& one : examples()) {
    const auto make = [&one] { return one.make(Scale::small, 2); };
    if (!one_item) all.push_back({one, make, false});
  }
  for (const Reported& program : all) {
    const Report report = program.run(runtime);
    EXPECT_THAT(report.devices.at(0).name, HasSubstr(std::getenv("LOCUM_TEST_NAME")));
    const Strings expected = !one_item ? Strings{"opencl:0 tuned ok"}
                             : program.fixes_groups
                                 ? Strings{"opencl:0 tuned launch_refused", "cpu:0 stand-in ok"}
                                 : Strings{"opencl:0 single ok"};
    EXPECT_EQ(story(report), expected)
        << program.example.name << ": " << report.attempts.at(0).message;
    EXPECT_EQ(report.attempts.back().message, "") << program.example.name;
  }
}

TEST(Reporters, AreRightWithNoDriver) {
  const ScopedVariable none("OCL_ICD_VENDORS=/dev/null");
  Runtime runtime({.backend = "opencl,cpu", .log_level = LogLevel::off});
  for (const Reported& program : reported()) EXPECT_EQ(program.run(runtime).device, "cpu:0");
}

class ReportersUnderFaults : public UnderLayer {
 protected:
  /// Gives the report, once the result has been checked.
  Report run_with(const Reported& program, std::string_view call, const Rule& fault) {
    SCOPED_TRACE(testing::Message()
                 << program.example.name << ": action " << static_cast<int>(fault.action)
                 << ", code " << fault.code << " at " << call << " after " << fault.skip);
    script.reset();
    inject(call, fault);
    Runtime runtime = new_runtime(fault.action == Action::hang ? 3 : 60);
    Report report = program.run(runtime);
    EXPECT_GT(script.fired, 0);
    return report;
  }

  Strings calls_of(const Reported& program) {
    script.reset();
    Runtime runtime = new_runtime();
    EXPECT_THAT(story(program.run(runtime)), ElementsAre("opencl:0 tuned ok"));
    Strings calls;
    for (std::int64_t n = 0; n < script.calls; ++n) calls.emplace_back(script.trace.at(n).data());
    while (calls.back().starts_with("clRelease")) calls.pop_back();  // After the job has ended.
    return calls;
  }

  const bool full = std::getenv("LOCUM_TEST_FULL_SWEEP") != nullptr;

 private:
  ScopedVariable threads_{"POCL_MAX_PTHREAD_COUNT=2"};
  ScopedVariable builds_{"LOCUM_TEST_BUILDS", scratch_folder("launch builds")};
  ForkServer workers_;
};

TEST_F(ReportersUnderFaults, AreRightWhicheverCallFails) {
  std::vector<Rule> faults{{.action = Action::segfault}, {.action = Action::abort}};
  for (const int code : {-4, -5, -11, -36, -54, -61, -9999})
    faults.push_back({.action = Action::fail, .code = code});
  std::size_t turn = 0;
  for (const Reported& program : reported()) {
    const Strings calls = calls_of(program);
    for (auto call = calls.begin(); call != calls.end(); ++call) {
      if (*call == "by-value argument") continue;
      for (Rule fault : faults) {
        if (!full && ++turn % 41 != 0) continue;
        fault.skip = std::count(calls.begin(), call, *call);
        fault.times = 1;
        run_with(program, *call, fault);
      }
    }
  }
}

TEST_F(ReportersUnderFaults, AreRightOnADriverThatAlwaysFails) {
  const std::vector<std::pair<const char*, Rule>> faults{
      {"clEnqueueNDRangeKernel", {.action = Action::do_nothing}},
      {"clEnqueueNDRangeKernel", {.action = Action::fail, .code = -54}},
      {"clEnqueueNDRangeKernel", {.action = Action::segfault}},
      {"clFinish", {.action = Action::fail, .code = -5}},
      {"clBuildProgram", {.action = Action::fail, .code = -11}},
      {"clCreateBuffer", {.action = Action::fail, .code = -4}},
      {"clEnqueueWriteBuffer", {.action = Action::do_nothing}},
      {"clEnqueueReadBuffer", {.action = Action::garble}},
      {"by-value argument", {.action = Action::zero}},
      {"clCreateProgramWithSource", {.action = Action::garble}}};
  for (const Reported& program : reported()) {
    calls_of(program);
    for (const auto& [call, fault] : faults) {
      EXPECT_NE(run_with(program, call, fault).attempts.at(0).outcome, Outcome::ok) << call;
    }
    if (full || program.example.name == "tile_ranks") {
      EXPECT_EQ(run_with(program, "clFinish", {.action = Action::hang}).device, "cpu:0");
    }
  }
}

}  // namespace
}  // namespace locum::test
