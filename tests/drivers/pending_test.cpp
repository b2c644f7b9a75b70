// Fails each OpenCL call while other tasks are pending: overlapping it, or queued with it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <map>

#include "drivers/sweep.hpp"

namespace locum::test {
namespace {

/// PoCL as a card with memory of its own, and so little that a job has several tasks.
class SweepPending : public SweepBase {
 protected:
  using Job = std::function<Report(const RuntimeOptions&)>;

  /// A quick sweep strikes each function's first, middle and last call, with one fault each.
  void sweep(const Job& job) {
    run(job);
    EXPECT_THAT(story(run(job)), testing::ElementsAre("opencl:0 tuned ok"));
    std::map<std::string, std::int64_t> counts;
    for (std::int64_t n = 0; n < script.calls; ++n) ++counts[script.trace.at(n).data()];
    seen = counts;
    const std::vector<Rule> faults = loud_faults();
    for (const auto& [call, count] : counts) {
      if (!call.starts_with("cl") || call.starts_with("clGet") || call.starts_with("clRe"))
        continue;
      for (std::int64_t skip = 0; skip < count; ++skip) {
        if ((!full && skip != 0 && skip != count / 2 && skip != count - 1) || !shard.takes_next())
          continue;
        for (const Rule& fault : full ? faults : std::vector{faults[injected % faults.size()]})
          inject(job, rule_at(call, fault.action, fault.code, skip));
      }
    }
    // How many calls there are depends a little on the order in which tasks end.
    EXPECT_GE(2 * reported_, injected);
  }

  Report run(const Job& job, const std::optional<Rule>& fault = {}) {
    script.reset();
    script.answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
    script.answer(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
    script.answer(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1 << 20);
    if (fault) script.add(*fault);
    return job({.backend = "opencl:0",
                .strict = !fault,
                .timeout = fault && fault->action == Action::hang ? 0.5 : 60,
                .cache_dir = cache_,
                .log_level = LogLevel::off});
  }

  std::map<std::string, std::int64_t> seen;

 private:
  void inject(const Job& job, const Rule& fault) {
    SCOPED_TRACE(detail::concat(fault.point, " after ", fault.skip, ": action ",
                                static_cast<int>(fault.action), ", code ", fault.code));
    const Report report = run(job, fault);
    const bool told =
        std::ranges::any_of(report.attempts, [](auto& one) { return one.outcome != Outcome::ok; });
    EXPECT_TRUE(told || script.fired == 0 || fault.action == Action::fail);
    reported_ += told;
    ++injected;
  }

  std::filesystem::path cache_ = scratch_folder("pending");
  int reported_ = 0;
};

TEST_F(SweepPending, EveryCallFailsWhileOthersOverlapIt) {
  sweep([](const RuntimeOptions& options) {
    Runtime runtime(options);
    std::vector<double> x(500'000, 1);
    Report report = evaluate_into(runtime, "x + 1", {{"x", x}}, x);
    EXPECT_EQ(std::ranges::count(x, 2), std::ssize(x));
    return report;
  });
  EXPECT_EQ(seen["clCreateCommandQueue"], 3);
  EXPECT_GT(seen["clEnqueueMapBuffer"], 1);
}

Report add_eight_times(const RuntimeOptions& options) {
  Runtime runtime(options, Deferred());
  Resident x = runtime.upload(std::vector<double>(5000, 1));
  std::vector<Attempt> failures;
  for (int call = 0; call < 8; ++call) {
    for (const Attempt& attempt : x.report().attempts) {
      if (attempt.outcome != Outcome::ok) failures.push_back(attempt);
    }
    x = evaluate(runtime, x + 1);
  }
  EXPECT_EQ(std::ranges::count(x.values<double>(), 9), 5000);
  Report report = x.report();
  report.attempts.insert(report.attempts.begin(), failures.begin(), failures.end());
  return report;
}

TEST_F(SweepPending, EveryCallFailsWhileOthersAreQueued) { sweep(add_eight_times); }

TEST_F(SweepPending, AQueuedLaunchThatDoesNothingIsCaught) {
  run(add_eight_times);
  for (std::int64_t skip = 0; skip < 8; ++skip) {
    const Report report =
        run(add_eight_times, rule_at("clEnqueueNDRangeKernel", Action::do_nothing, 0, skip));
    EXPECT_THAT(story(report), testing::Contains("opencl:0 wrong_result"));
  }
}

TEST_F(SweepPending, ADriverThatCannotPinSharedMemoryStillServes) {
  const auto copy = [](const RuntimeOptions& options) {
    Runtime runtime(options);
    const std::vector<double> x(500'000, 1);
    const Resident result = evaluate(runtime, "x + 1", {{"x", x}});
    EXPECT_EQ(std::ranges::count(result.values<double>(), 2), std::ssize(x));
    return result.report();
  };
  const Report report = run(copy, rule_at("clEnqueueMapBuffer", Action::fail, CL_MAP_FAILURE));
  EXPECT_EQ(script.fired, 1);
  EXPECT_THAT(story(report), testing::ElementsAre("opencl:0 tuned ok"));
}

}  // namespace
}  // namespace locum::test
