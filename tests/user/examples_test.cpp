// Each example gives the answer of plain C++, both as compiled for the CPU and on PoCL.
#include "examples.hpp"

#include "plain_opencl.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

Strings example_names() {
  Strings names;
  for (const Example& one : examples()) names.push_back(one.name);
  return names;
}

class Examples : public testing::TestWithParam<std::string> {};

TEST_P(Examples, AreRightOnTheCpu) {
  const ScopedVariable backend("LOCUM_BACKEND", "cpu");
  Runtime runtime;
  for (const unsigned seed : {1U, 2U}) {
    Problem problem = example(GetParam()).make(Scale::small, seed);
    ASSERT_NE(problem.mismatch(), "");
    EXPECT_EQ(example(GetParam()).launch(runtime, problem, {}).report.device, "cpu:0");
    EXPECT_EQ(problem.mismatch(), "");
  }
}

TEST_P(Examples, AreRightOnPocl) {
  Problem problem = example(GetParam()).make(Scale::small, 1);
  PlainOpenCL("Portable", example(GetParam()).source).run(GetParam(), problem);
  EXPECT_EQ(problem.mismatch(), "");
}

INSTANTIATE_TEST_SUITE_P(, Examples, testing::ValuesIn(example_names()),
                         [](const auto& test) { return test.param; });

TEST(TreeSum, IsRightOnTheCpuForGroupsOfAnySize) {
  const ScopedVariable backend("LOCUM_BACKEND", "cpu");
  Runtime runtime;
  for (const int count : {4097, 82369}) {
    for (const int group : {1, 7, 256}) {
      Problem problem = tree_sum_problem(count, group, 3);
      example("tree_sum").launch(runtime, problem, {});
      EXPECT_EQ(problem.mismatch(), "") << count << " in groups of " << group;
    }
  }
}

}  // namespace
}  // namespace locum::test
