// GEMM on drivers that fail midway, or are short of room.
#include <cstring>
#include <deque>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "support/harness.hpp"
#include "support/matrices.hpp"
#include "support/script.hpp"

namespace locum::test::products {
namespace {

using testing::ElementsAre;

class GemmOnDrivers : public testing::Test {
 protected:
  GemmOnDrivers() { script.reset(); }

  static Runtime with(Strings settings, bool strict) {
    settings.insert(settings.begin(), {"OCL_ICD_VENDORS=pocl.icd", fault_layer});
    const std::deque<ScopedVariable> variables(settings.begin(), settings.end());
    return Runtime({.backend = "opencl:0",
                    .strict = strict,
                    .cache_dir = scratch_folder("products"),
                    .log_level = LogLevel::off});
  }

  /// The device dies at its next launch, once some of the call is done.
  Control dying_midway(Action action) {
    return {.progress = [this, action](double done) {
      if (done == 0 || script.rule_count > 0) return;
      script.add({.point = "clEnqueueNDRangeKernel", .action = action, .code = -36});
    }};
  }

  Script& script = Script::shared();
};

// A new runtime starts with small tasks, so these take several: across C, and along the depth.
TEST_F(GemmOnDrivers, BetaIsAppliedOnceThoughTheDeviceDiesMidway) {
  for (const auto& [side, k, action] :
       {std::tuple(300, 300, Action::fail), std::tuple(40, 12'000, Action::segfault)}) {
    const Matrices a(DType::f32, {1, side, k}, 1), b(DType::f32, {1, k, side}, 2);
    const Matrices c(DType::f32, {1, side, side}, 3, {.padding = 3});
    const GemmOptions options{.alpha = 2, .beta = 3, .control = dying_midway(action)};
    const auto right = product_of(a.view(), b.view(), c.view(), options);
    const auto expect_fell_back = [&](const Report& report, const ArrayView& result) {
      EXPECT_EQ(story(report).front(), "opencl:0 tuned ok");
      EXPECT_EQ(script.fired, 1);
      EXPECT_EQ(report.device, "cpu:0");
      EXPECT_EQ(mismatch(result, right), "");
      script.reset();
    };
    Runtime first = with({}, false);
    const Resident made =
        gemm(first, first.upload(a.view()), b.view(), first.upload(c.view()), options);
    expect_fell_back(made.report(), made.view());
    Runtime second = with({}, false);
    expect_fell_back(gemm_into(second, a.view(), b.view(), c.view(), options), c.view());
    EXPECT_TRUE(c.guards_intact());
  }
}

TEST_F(GemmOnDrivers, AStrictCallThatDiesMidwaySaysThatItWrote) {
  const Matrices a(DType::f32, {1, 300, 300}, 1), c(DType::f32, {1, 300, 300}, 2);
  Runtime runtime = with({}, true);
  const GemmOptions options{.beta = 2, .control = dying_midway(Action::fail)};
  const Error error = error_of([&] { gemm_into(runtime, a.view(), a.view(), c.view(), options); });
  EXPECT_EQ(error.outcome(), Outcome::device_lost);
  EXPECT_TRUE(error.output_committed());
}

TEST_F(GemmOnDrivers, FlatLimitsServeComplexColumnMajor) {
  script.limits = Script::Limits::flat;
  const Placement columns{.by_columns = true};
  const Matrices a(DType::c64, {1, 128, 128}, 1, columns), c(DType::c64, {1, 128, 128}, 2, columns);
  const GemmOptions options{.trans_a = Transpose::transpose};
  Runtime runtime = with({}, true);
  EXPECT_THAT(story(gemm_into(runtime, a.view(), a.view(), c.view(), options)),
              ElementsAre("opencl:0 tuned ok"));
  EXPECT_EQ(mismatch(c.view(), product_of(a.view(), a.view(), c.view(), options)), "");
}

TEST_F(GemmOnDrivers, MatricesPastTheLargestBufferGoInPanels) {
  Runtime runtime = with({"POCL_MEMORY_LIMIT=1"}, true);
  const std::int64_t largest = runtime.devices().devices.back().largest_buffer_bytes;
  ASSERT_EQ(largest, 256 << 20);
  const std::int64_t rows = 4100, columns = largest / 4 / 4096;
  Array a(DType::f32, {rows, columns});
  float* const elements = a.values<float>().data();
  std::memset(elements, 0, rows * columns * sizeof(float));
  for (std::int64_t i = 0; i < rows; ++i) elements[i * columns + i * 3] = static_cast<float>(i);
  const std::vector<float> ones(columns, 1);
  std::vector<float> c(rows, 1);
  const Report report = gemm_into(runtime, a, ArrayView(ones.data(), {columns, 1}),
                                  MutableView(c.data(), {rows, 1}), {.beta = 2});
  EXPECT_THAT(story(report), ElementsAre("opencl:0 tuned ok"));
  for (std::int64_t i = 0; i < rows; ++i) ASSERT_EQ(c[i], i + 2);
}

TEST_F(GemmOnDrivers, WithoutLocalMemoryThePortableVariantServes) {
  const Matrices a(DType::f64, {1, 33, 33}, 1), c(DType::f64, {1, 33, 33}, 2);
  Runtime runtime =
      with({"OCL_ICD_VENDORS=" LOCUM_TEST_OCLGRIND, "OCLGRIND_LOCAL_MEM_SIZE=1024"}, true);
  EXPECT_THAT(story(gemm_into(runtime, a.view(), a.view(), c.view())),
              ElementsAre("opencl:0 portable ok"));
  EXPECT_EQ(mismatch(c.view(), product_of(a.view(), a.view(), c.view(), {})), "");
}

}  // namespace
}  // namespace locum::test::products
