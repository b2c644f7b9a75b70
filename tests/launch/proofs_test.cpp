// What the proof of a user's kernel must let pass, and what it must not.
#include <bit>
#include <cmath>

#include "launch/launch.hpp"
#include "strays.cl.hpp"

namespace locum::test {
namespace {

class UsersProofs : public UnderLayer {
 protected:
  /// The first attempt at `y[i] = expression`, whose stand-in is `on_host(x, i)`.
  template <class OnHost>
  std::string first_attempt(const std::string& expression, OnHost on_host) {
    std::vector<float> x(1002);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) / 999;
    const auto stand_in = [on_host](const Dims& global, std::span<const MutableView> all) {
      for (int i = 0; i < global[0]; ++i)
        all[1].data<float>()[i] = static_cast<float>(on_host(all[0].data<float>(), i));
    };
    const Kernel kernel(
        "kernel void k(global const float* x, global float* y) { int i = get_global_id(0); y[i] "
        "= " +
            expression + "; }",
        "k", {.stand_in = stand_in});
    return story(kernel(runtime, {{1000}}, {x, Output({1000}, DType::f32)}).report).front();
  }

  Runtime runtime = new_runtime();
};

TEST_F(UsersProofs, WhatIsLeftWhenTermsCancelMayDifferByTheirRounding) {
  const auto curvature = [](const float* x, int i) {
    return .3 * x[i] + .3 * x[i + 2] - .6 * x[i + 1];
  };
  const std::string same = ".3f * x[i] + .3f * x[i + 2] - .6f * x[i + 1]";
  EXPECT_EQ(first_attempt(same, curvature), "opencl:0 tuned ok");
  EXPECT_EQ(first_attempt(same + " + (i == 9 ? 1e-4f : 0)", curvature),
            "opencl:0 tuned wrong_result");
}

TEST_F(UsersProofs, AFloatMayJumpWhereRoundingDecides) {
  const auto last_bit = [](const float* x, int i) {
    return i % 100 == 1 ? std::bit_cast<std::uint32_t>(x[i]) % 2 : 2;
  };
  EXPECT_EQ(first_attempt("i % 100 == 1 ? 0 : 2", last_bit), "opencl:0 tuned ok");
  EXPECT_EQ(first_attempt("i % 10 == 1 ? 0 : 2", last_bit), "opencl:0 tuned wrong_result");
}

TEST_F(UsersProofs, SmallResultsAndChaoticOnesAreNoExcuse) {
  EXPECT_EQ(first_attempt("0", [](const float* x, int i) { return x[i] * 1e-9; }),
            "opencl:0 tuned wrong_result");
  EXPECT_EQ(first_attempt("0", [](const float* x, int i) { return std::sin(x[i] * 1e9); }),
            "opencl:0 tuned wrong_result");
}

TEST_F(UsersProofs, AListThatAtomicsAppendToMayBeInAnyOrder) {
  const auto backwards = [](const Dims& global, std::span<const MutableView> all) {
    for (auto i = static_cast<int>(global[0]); i > 0; --i) {
      if (i % 3 == 0) all[0].data<int>()[(*all[1].data<int>())++] = i;
    }
  };
  const auto first_attempt_with = [&](const std::string& value) {
    const Kernel append(
        "kernel void k(global int* list, global int* n) { int i = get_global_id(0) + 1;"
        "  if (i % 3 == 0) list[atomic_inc(n)] = " +
            value + "; }",
        "k", {.stand_in = backwards});
    return story(
               append(runtime, {{300}}, {Output({300}, DType::i32), Output({}, DType::i32)}).report)
        .front();
  };
  EXPECT_EQ(first_attempt_with("i"), "opencl:0 tuned ok");
  EXPECT_EQ(first_attempt_with("i == 6 ? 3 : i"), "opencl:0 tuned wrong_result");
}

TEST_F(UsersProofs, FloatsThatAreAddedAtomicallyMayDriftWithTheirCount) {
  const auto exactly = [](const Dims& global, std::span<const MutableView> all) {
    *all[0].data<float>() = static_cast<float>(0.1 * static_cast<double>(global[0]));
  };
  const auto first_attempt_with = [&](const std::string& term) {
    const Kernel add(R"(
      kernel void add(volatile global float* sum) {
        int old;
        do old = as_int(*sum);
        while (atomic_cmpxchg((volatile global int*)sum, old, as_int(as_float(old) + TERM)) != old);
      })",
                     "add", {.stand_in = exactly, .defines = {{"TERM", term}}});
    return story(add(runtime, {{100'000}}, {Output({}, DType::f32)}).report).front();
  };
  EXPECT_EQ(first_attempt_with("0.1f"), "opencl:0 tuned ok");
  EXPECT_EQ(first_attempt_with("0.102f"), "opencl:0 tuned wrong_result");
}

// As PoCL 3.1 does to a tree reduction whose stride doubles.
TEST_F(UsersProofs, AFaultInLargeGroupsIsCaughtAfterAProofInSmallOnes) {
  const char* const source =
      "kernel void k(global int* y) { y[get_global_id(0)] = get_local_size(0) == 256 ? 0 : 4; }";
  const auto fours = [](const Dims& global, std::span<const MutableView> all) {
    std::fill_n(all[0].data<int>(), global[0], 4);
  };
  const KernelOptions::Example example{{{7}}, {Output({7}, DType::i32)}};
  for (const Kernel& kernel : {Kernel(source, "k", {.stand_in = fours}),
                               Kernel(source, "k", {.stand_in = fours, .example = example})}) {
    for (const std::int64_t count : {7, 1024}) {
      const Launch done = kernel(runtime, {{count}}, {Output({count}, DType::i32)});
      EXPECT_THAT(done.outputs.at(0).values<int>(), Each(4));
      EXPECT_EQ(done.report.variant, count == 7 ? "tuned" : "portable");
    }
  }
}

TEST_F(UsersProofs, AStrayWriteThatTheDeviceSurvivesDoesNotHarmTheHost) {
  // Past the known bytes, and within the padding that PoCL gives a buffer.
  std::vector<int> y(65, 7);
  const Error error = error_of([&] { locum_kernels::stray(runtime, {{65}}, y, 75); });
  EXPECT_THAT(error.what(), HasSubstr("writes outside the array 'y'"));
  EXPECT_THAT(y, Each(7));
  EXPECT_THAT(story(locum_kernels::stray(runtime, {{65}}, y, 64).report),
              ElementsAre("opencl:0 tuned ok"));
}

}  // namespace
}  // namespace locum::test
