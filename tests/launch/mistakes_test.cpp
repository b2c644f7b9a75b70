// A faulty kernel on a sound driver.
#include "launch/launch.hpp"

namespace locum::test {
namespace {

class Mistakes : public UnderLayer {
 protected:
  /// With `bad` 0 it adds 1 to each element, as its stand-in does.
  Kernel kernel_that(const std::string& when_bad) {
    return {
        "kernel void k(global int* y, long bad) { size_t i = get_global_id(0); y[i] += 1; if (bad) "
        "{ " +
            when_bad + " } }",
        "k",
        {.stand_in = [this](const Dims& global, std::span<const MutableView> all) {
          stood_in_for_bad |= *all[1].data<std::int64_t>() != 0;
          for (std::int64_t i = 0; i < global[0]; ++i) ++all[0].data<int>()[i];
        }}};
  }

  void expect_contained(const Kernel& kernel, Outcome outcome, const std::string& advice) {
    std::vector<int> y(64, 7);
    const Resident bystander =
        evaluate(runtime, "a + 1", {{"a", runtime.upload(std::vector<float>(9, 1))}});
    const Error error = error_of([&] { kernel(runtime, {{64}}, {y, 1}); });
    EXPECT_EQ(error.outcome(), outcome);
    EXPECT_THAT(error.what(), HasSubstr(advice));
    EXPECT_FALSE(error.output_committed());
    EXPECT_FALSE(stood_in_for_bad);
    EXPECT_THAT(y, Each(7));
    EXPECT_THAT(story(reduce(runtime, Reduction::sum, y).report()),
                ElementsAre("opencl:0 tuned ok"));
    EXPECT_THAT(bystander.values<float>(), Each(2));
    EXPECT_THAT(story(kernel(runtime, {{64}}, {y, 0}).report), ElementsAre("opencl:0 tuned ok"));
    EXPECT_THAT(y, Each(8));
  }

  Runtime runtime = new_runtime();
  bool stood_in_for_bad = false;
};

TEST_F(Mistakes, AWildWriteEndsOnlyItsOwnCall) {
  const Kernel kernel = kernel_that("y[i + (bad << 44)] = 1;");
  expect_contained(kernel, Outcome::crashed, "outside an array");
  expect_contained(kernel, Outcome::crashed, "outside an array");  // Now that it has been proved.
}

TEST_F(Mistakes, AWriteJustPastTheEndIsFound) {
  const Kernel kernel = kernel_that("if (i == 63) y[64] = 1;");
  expect_contained(kernel, Outcome::wrong_result, "past the end");
  const Error error = error_of([&] { kernel(runtime, {{64}}, {Output({64}, DType::i32), 1}); });
  EXPECT_THAT(error.what(), HasSubstr("past the end"));
}

TEST_F(Mistakes, AnEndlessLoopEndsOnlyItsOwnCall) {
  const Kernel kernel = kernel_that("while (((volatile global int*)y)[i] > 0) {}");
  // The driver's own cache must be warm, or a build would outlast the short timeout.
  std::vector<int> y(64);
  kernel(runtime, {{64}}, {y, 0});
  expect_contained(kernel_that("y[i + (bad << 44)] = 1;"), Outcome::crashed, "outside an array");
  runtime = new_runtime(4);
  expect_contained(kernel, Outcome::timed_out, "endless loop");
}

TEST_F(Mistakes, ADeadlineOnAnEndlessLoopRestsNoDevice) {
  const Kernel kernel = kernel_that("while (((volatile global int*)y)[i] > 0) {}");
  std::vector<int> y(64);
  kernel(runtime, {{64}}, {y, 0});
  const Control control{.deadline =
                            std::chrono::steady_clock::now() + std::chrono::milliseconds(200)};
  EXPECT_EQ(error_of([&] {
              kernel(runtime, {{64}}, {y, 1}, control);
            }).outcome(),
            Outcome::cancelled);
  EXPECT_THAT(y, Each(1));
  EXPECT_EQ(kernel(runtime, {{64}}, {y, 0}).report.device, "opencl:0");
}

}  // namespace
}  // namespace locum::test
