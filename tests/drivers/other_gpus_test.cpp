// GPUs unlike those that locum was tuned on, made by changing what a real driver says of itself.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <deque>
#include <numeric>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "support/matrices.hpp"
#include "support/script.hpp"
#include "support/series.hpp"

namespace locum::test::other_gpus {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OtherGpus : public testing::Test {
 protected:
  OtherGpus() { script.reset(); }

  /// Without a cache, so that each runtime proves what it runs.
  Runtime with(Strings settings = {}) {
    settings.insert(settings.begin(), {"OCL_ICD_VENDORS=pocl.icd", fault_layer});
    const std::deque<ScopedVariable> variables(settings.begin(), settings.end());
    Runtime runtime({.backend = "opencl:0",
                     .strict = true,
                     .log_level = LogLevel::info,
                     .cache = false,
                     .log_sink = log.sink()});
    return runtime;
  }

  static Report multiply(Runtime& runtime, DType type, std::int64_t side = 70) {
    const Matrices a(type, {1, side, 21}, 1), b(type, {1, 21, side}, 2);
    const Matrices c(type, {1, side, side}, 3, {.padding = 3});
    Report report = gemm_into(runtime, a.view(), b.view(), c.view());
    EXPECT_EQ(mismatch(c.view(), product_of(a.view(), b.view(), c.view(), {})), "");
    EXPECT_TRUE(c.guards_intact());
    return report;
  }

  /// The rows are a stretch of the columns, so each has an exact neighbour.
  static Report join(Runtime& runtime, std::int64_t columns) {
    const std::vector<double> values = make_series("noise", columns + 7, 8);
    const std::vector<float> series(values.begin(), values.end());
    const Profile profile =
        matrix_profile(runtime, std::span(series).subspan(100, 9), series, {.window = 8});
    EXPECT_THAT(profile.neighbor, ElementsAre(100, 101));
    return profile.report;
  }

  /// The message of the one attempt, which must be a refusal that never reached the compiler.
  std::string refusal_of(const std::function<void()>& call) const {
    const std::int64_t builds = script.count("clBuildProgram");
    const Report report = error_of(call).report();
    EXPECT_THAT(story(report), ElementsAre("opencl:0 unsupported"));
    EXPECT_EQ(script.count("clBuildProgram"), builds);
    return report.attempts.at(0).message;
  }

  Script& script = Script::shared();
  LogBook log;
};

TEST_F(OtherGpus, GemmTakesSmallerTilesWhenTheBuiltKernelAllowsFewerItems) {
  for (const auto& [limit, type] : {std::pair(128, DType::f32), std::pair(32, DType::c128)}) {
    script.reset();
    script.answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
    script.kernel_group_limit = limit;
    Runtime runtime = with();
    EXPECT_THAT(story(multiply(runtime, type)), ElementsAre("opencl:0 tuned ok"));
    EXPECT_EQ(script.last_group, limit);
  }
}

TEST_F(OtherGpus, TheProofCoversTheSmallerTiles) {
  script.kernel_group_limit = 8;
  script.add(
      {.point = "clCreateProgramWithSource", .action = Action::garble, .skip = 1, .times = 1});
  Runtime runtime = with();
  const Report report = multiply(runtime, DType::f32);
  EXPECT_THAT(story(report), ElementsAre("opencl:0 tuned wrong_result", "opencl:0 portable ok"));
  EXPECT_THAT(report.attempts.at(0).message, HasSubstr("known answer 'tall'"));
}

TEST_F(OtherGpus, TheOtherKernelsStayTunedInSmallerGroups) {
  script.kernel_group_limit = 4;
  Runtime runtime = with();
  const std::vector<float> twos(5000, 2);
  EXPECT_THAT(story(join(runtime, 300)), ElementsAre("opencl:0 tuned ok"));
  const Resident sum = reduce(runtime, Reduction::sum, twos);
  EXPECT_EQ(sum.item<float>(), 10'000);
  EXPECT_THAT(story(sum.report()), ElementsAre("opencl:0 tuned ok"));
  const Resident squares = evaluate(runtime, "a*a", {{"a", twos}});
  EXPECT_EQ(std::ranges::count(squares.values<float>(), 4), 5000);
  EXPECT_THAT(story(squares.report()), ElementsAre("opencl:0 tuned ok"));
}

// The first task is sized by the guess, and a tiny guess would cut this product into many.
TEST_F(OtherGpus, AClockThatCannotBeTrueIsNoGuessOfSpeed) {
  for (const int megahertz : {0, 1, 5}) {
    script.reset();
    script.answer(CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz);
    script.answer(CL_DEVICE_MAX_COMPUTE_UNITS, 1);
    Runtime runtime = with();
    EXPECT_EQ(multiply(runtime, DType::f32, 300).attempts.at(0).count, 1) << megahertz;
  }
}

TEST_F(OtherGpus, TooManyParametersAreRefusedBeforeAnythingIsBuilt) {
  script.answer(CL_DEVICE_MAX_PARAMETER_SIZE, 263);
  Runtime small = with();
  EXPECT_THAT(refusal_of([&] { multiply(small, DType::f32); }), HasSubstr("264 bytes of param"));
  const std::vector<std::vector<float>> arrays(32, std::vector<float>(9, 1));
  Expression total = arrays[0];
  for (const auto& array : std::span(arrays).subspan(1)) total = total + array;
  const Error error = error_of([&] { evaluate(small, total); });
  EXPECT_EQ(error.outcome(), Outcome::unsupported);
  EXPECT_THAT(error.what(), HasSubstr("bytes of parameters"));
  EXPECT_EQ(script.count("clBuildProgram"), 0);

  script.answer(CL_DEVICE_MAX_PARAMETER_SIZE, 264);
  Runtime enough = with();
  EXPECT_THAT(story(multiply(enough, DType::f32)), ElementsAre("opencl:0 tuned ok"));
  script.answer(CL_DEVICE_MAX_PARAMETER_SIZE, 255);
  Runtime smaller = with();
  EXPECT_THAT(refusal_of([&] { join(smaller, 300); }), HasSubstr("256 bytes of parameters"));
}

TEST_F(OtherGpus, ATypeThatDoesNotRoundToNearestIsRefused) {
  const std::uint64_t truncating = CL_FP_ROUND_TO_ZERO | CL_FP_INF_NAN;
  script.answer(CL_DEVICE_DOUBLE_FP_CONFIG, truncating);
  Runtime doubles = with();
  EXPECT_FALSE(doubles.devices().devices.back().f64);
  EXPECT_THAT(refusal_of([&] { multiply(doubles, DType::f64); }), HasSubstr("f64 to nearest"));
  EXPECT_THAT(story(multiply(doubles, DType::f32)), ElementsAre("opencl:0 tuned ok"));

  script.answer(CL_DEVICE_SINGLE_FP_CONFIG, truncating);
  Runtime floats = with();
  EXPECT_THAT(refusal_of([&] { multiply(floats, DType::f32); }), HasSubstr("f32 to nearest"));
  script.answer(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST);
  Runtime finite = with();
  EXPECT_THAT(refusal_of([&] { join(finite, 300); }), HasSubstr("no infinity or NaN"));
}

TEST_F(OtherGpus, OnlyMemoryOfItsOwnIsFedThroughPinnedMemory) {
  std::vector<float> values(3 << 20);
  std::iota(values.begin(), values.end(), 0.0F);
  for (const bool unified : {true, false}) {
    script.reset();
    script.answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
    script.answer(CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    Runtime runtime = with();
    const Resident negated = evaluate(runtime, "-a", {{"a", values}});
    EXPECT_TRUE(std::ranges::equal(negated.values<float>(), values, {}, std::negate()));
    EXPECT_THAT(story(negated.report()), ElementsAre("opencl:0 tuned ok"));
    EXPECT_EQ(script.count("clEnqueueMapBuffer"), unified ? 0 : 1);
  }
}

// Oclgrind's bests are read with atomics, and it prints how often each function was called.
TEST_F(OtherGpus, AJoinSendsNoAtomicForItsColumns) {
  constexpr std::int64_t columns = 1000;
  Runtime runtime = with({"OCL_ICD_VENDORS=" LOCUM_TEST_OCLGRIND, "OCLGRIND_INST_COUNTS=1"});
  join(runtime, 200);
  log.clear();
  EXPECT_THAT(story(join(runtime, columns)), ElementsAre("opencl:0 tuned ok"));
  std::int64_t reads = 0;
  for (const std::string& line : log.with("atom_or")) {
    std::string count = line.substr(line.find("printed:") + 8);
    std::erase(count, ',');
    reads += std::stoll(count);
  }
  EXPECT_GT(reads, 0);  // Those of the two rows.
  EXPECT_LT(reads, columns / 4);
}

}  // namespace
}  // namespace locum::test::other_gpus
