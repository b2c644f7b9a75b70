// Fails each OpenCL call of a one-task job in turn, as SQLite does with its I/O. The jobs are the
// known-answer cases of the registered programs, so a new kernel joins by being registered.
// With LOCUM_TEST_FULL_SWEEP=1 it is every fault at every call of every program, and with
// LOCUM_TEST_SHARD=i/n only every n-th piece of each test, from the i-th. See scripts/sweep.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <set>

#include "drivers/sweep.hpp"
#include "locum/kernel.hpp"

namespace locum::test {
namespace {

namespace fs = std::filesystem;
using detail::concat;
using testing::ElementsAre;

/// Passes a stage on as one task, and keeps a copy of what that task may write.
class Watched final : public Stage {
 public:
  explicit Watched(Stage& stage) : stage_(stage) {}

  const Program& program() const override { return stage_.program(); }
  bool done() const override { return stage_.done(); }
  Work remaining() const override { return stage_.remaining(); }
  Fault spot_check(const Task& task, const Sample& sample) const override {
    return stage_.spot_check(task, sample);
  }
  void advance() override { stage_.advance(); }
  void cut(const Work& limit, Task& task) override {
    stage_.cut(limit, task);
    outputs_.clear();
    for (const Operand& operand : task.operands) {
      if (operand.access != Access::read)
        outputs_.emplace_back(operand.view, bytes_of(operand.view));
    }
  }

  bool untouched() const {
    return std::ranges::all_of(outputs_,
                               [](const auto& one) { return bytes_of(one.first) == one.second; });
  }

 private:
  static std::string bytes_of(const ArrayView& view) {
    Array dense(view.dtype(), view.shape());
    copy(view, dense);
    return {static_cast<const char*>(dense.view().data()),
            std::size_t(dense.size() * size_of(dense.dtype()))};
  }

  Stage& stage_;
  std::vector<std::pair<ArrayView, std::string>> outputs_;
};

/// Calls whose failure costs nothing: giving objects back, and reading or filling the cache.
bool may_go_unreported(std::string_view call) {
  return call.starts_with("clRelease") || call == "clGetProgramInfo" ||
         call == "clGetProgramBuildInfo" || call == "clCreateProgramWithBinary" ||
         call == "clBuildProgram";
}

class Sweep : public SweepBase {
 protected:
  /// The first program of each kernel that is not a helper, or all of them.
  static std::vector<Program> programs() {
    std::vector<Program> chosen;
    for (const Program& program : registered_programs()) {
      const bool seen = std::ranges::count(chosen, program.kernel, &Program::kernel) > 0;
      if (!program.helper && (full || !seen)) chosen.push_back(program);
    }
    return chosen;
  }

  /// This shard's share of them.
  std::vector<Program> own_programs() {
    std::vector<Program> own;
    for (const Program& program : programs()) {
      if (shard.takes_next()) own.push_back(program);
    }
    return own;
  }

  /// Runs one job on a new runtime. It must end right or, if strict, with its output untouched.
  Report run(const Program& program, bool warm, bool strict, double timeout = 60) {
    fs::remove_all(cache_);
    if (warm) fs::copy(warm_cache_, cache_);
    Runtime runtime({.backend = "opencl:0",
                     .strict = strict,
                     .timeout = timeout,
                     .cache_dir = cache_,
                     .log_level = LogLevel::off,
                     .cache = warm || keep_cache_});
    const Case known = program.cases().back();
    Watched stage(*known.stage);
    const Control control;
    try {
      Job job(runtime, control, program.kernel, DType::f64, {});
      job.run(stage, {.writes_callers_memory = true});
      EXPECT_EQ(known.verify(), std::nullopt);
      return job.finish();
    } catch (const Error& error) {
      EXPECT_TRUE(strict) << error.what();
      EXPECT_TRUE(stage.untouched());
      EXPECT_THAT(error.what(), testing::HasSubstr(std::string(to_string(error.outcome()))));
      return error.report();
    }
  }

  /// The calls of a job without faults. A cold job builds and proves; a warm one loads its program.
  Strings trace(const Program& program, bool warm) {
    keep_cache_ = true;
    script.reset();
    run(program, false, true);
    fs::copy(cache_, warm_cache_,
             fs::copy_options::overwrite_existing | fs::copy_options::recursive);
    keep_cache_ = false;
    script.reset();
    EXPECT_THAT(story(run(program, warm, true)), ElementsAre("opencl:0 tuned ok"));
    Strings calls;
    for (std::int64_t n = 0; n < script.calls; ++n) calls.emplace_back(script.trace.at(n).data());
    // Buffers are given back after the job has ended.
    while (!calls.empty() && calls.back().starts_with("clRelease")) calls.pop_back();
    return calls;
  }

  void inject(const Program& program, bool warm, Rule fault, const std::string& call,
              std::int64_t skip) {
    SCOPED_TRACE(concat(program.kernel, ' ', program.key, ": action ",
                        static_cast<int>(fault.action), ", code ", fault.code, " at ", call,
                        " after ", skip));
    const bool strict_this_time = ++faults_ % 3 == 0;
    for (const bool strict : {false, true}) {
      if (!full && strict != strict_this_time) continue;
      Report report;
      // A hang's timeout is short. If a busy machine trips it before the fault is reached, the job
      // is run again with a longer one.
      for (double timeout = fault.action == Action::hang ? 0.2 : 60;; timeout *= 4) {
        script.reset();
        script.add(rule_at(call, fault.action, fault.code, skip));
        report = run(program, warm, strict, timeout);
        if (script.fired > 0 || timeout > 10) break;
      }
      expect_truthful(report, fault, call);
      ++injected;
    }
  }

  void expect_truthful(const Report& report, const Rule& fault, const std::string& call) const {
    ASSERT_FALSE(report.attempts.empty());
    const Attempt& first = report.attempts.front();
    const Attempt& last = report.attempts.back();
    EXPECT_EQ(report.device, last.outcome == Outcome::ok ? last.device : "");
    EXPECT_EQ(script.fired, 1);
    if (fault.action != Action::fail) {
      EXPECT_EQ(first.outcome,
                fault.action == Action::hang ? Outcome::timed_out : Outcome::crashed);
    } else if (first.outcome == Outcome::ok) {
      EXPECT_TRUE(may_go_unreported(call));
    } else {
      EXPECT_EQ(first.code, fault.code);
      EXPECT_THAT(first.message,
                  testing::HasSubstr(call.starts_with("clRetain") ? "clRetain" : call));
    }
  }

 private:
  fs::path cache_ = scratch_folder("sweep") / "cache";
  fs::path warm_cache_ = scratch_folder("warm");
  bool keep_cache_ = false;
  int faults_ = 0;
};

TEST_F(Sweep, EveryCallFailsInTurn) {
  const std::vector<Rule> faults =
      full ? loud_faults() : std::vector{rule_at("", Action::fail, -36)};
  for (const Program& program : programs()) {
    for (const bool warm : {true, false}) {
      if (!warm && !full) continue;
      const Strings calls = trace(program, warm);
      ASSERT_GT(calls.size(), 40);
      for (auto call = calls.begin(); call != calls.end(); ++call) {
        if (!call->starts_with("cl") || !shard.takes_next()) continue;
        for (const Rule& fault : faults)
          inject(program, warm, fault, *call, std::count(calls.begin(), call, *call));
      }
    }
  }
}

TEST_F(Sweep, EachFaultStrikesEachFunction) {
  const std::vector<Program> all = programs();
  std::set<std::string> functions;
  for (const bool warm : {true, false}) {
    for (const std::string& call : trace(all.front(), warm)) {
      if (!call.starts_with("cl") || !functions.insert(call).second || !shard.takes_next())
        continue;
      for (const Rule& fault : loud_faults()) inject(all.front(), warm, fault, call, 0);
    }
  }
  EXPECT_GT(functions.size(), 18);
}

TEST_F(Sweep, SilentFaultsAreCaughtAtEveryCall) {
  const std::pair<const char*, Action> faults[] = {{"clEnqueueNDRangeKernel", Action::do_nothing},
                                                   {"clEnqueueReadBuffer", Action::garble},
                                                   {"by-value argument", Action::zero}};
  for (const Program& program : own_programs()) {
    const Strings calls = trace(program, true);
    for (const auto& [call, action] : faults) {
      const std::int64_t count = std::ranges::count(calls, call);
      ASSERT_GT(count, 0);
      for (std::int64_t skip = 0; skip < count; ++skip) {
        script.reset();
        script.add(rule_at(call, action, 0, skip));
        EXPECT_THAT(story(run(program, true, true)),
                    ElementsAre("opencl:0 tuned wrong_result", "opencl:0 portable ok"))
            << program.kernel << ' ' << call << ' ' << skip;
        ++injected;
      }
      Rule always = rule_at(call, action);
      always.times = Rule().times;
      script.reset();
      script.add(always);
      EXPECT_EQ(run(program, false, false).device, "cpu:0") << program.kernel << ' ' << call;
    }
  }
}

TEST_F(Sweep, AMiscompiledProgramFailsItsProof) {
  for (const Program& program : own_programs()) {
    script.reset();
    script.add(rule_at("clCreateProgramWithSource", Action::garble));
    const Attempt first = run(program, false, false).attempts.at(0);
    EXPECT_EQ(first.outcome, Outcome::wrong_result) << program.kernel;
    EXPECT_THAT(first.message, testing::HasSubstr("known answer"));
  }
}

TEST_F(Sweep, OddLimitsStillRunOnTheDevice) {
  for (const Program& program : own_programs()) {
    script.reset();
    script.limits = Script::Limits::flat;
    EXPECT_THAT(story(run(program, false, true)), ElementsAre("opencl:0 tuned ok"));
    script.limits = Script::Limits::lying;
    const Report report = run(program, false, true);
    EXPECT_THAT(story(report),
                ElementsAre("opencl:0 tuned launch_refused", "opencl:0 portable launch_refused",
                            "opencl:0 single ok"));
    EXPECT_THAT(report.attempts.at(0).message,
                testing::StartsWith("CL_INVALID_WORK_GROUP_SIZE from"));
  }
}

TEST_F(Sweep, ADeviceWithoutF64GetsNoF64Program) {
  script.reset();
  script.answer(CL_DEVICE_DOUBLE_FP_CONFIG, 0);
  int refused = 0;
  for (const Program& program : registered_programs()) {
    if (program.helper || !program.key.ends_with("f64")) continue;
    const Report report = run(program, false, false);
    EXPECT_EQ(report.attempts.at(0).message, "the device has no f64");
    refused += report.device == "cpu:0";
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace locum::test
