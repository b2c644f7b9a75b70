// Compiled kernels run the work-items that they are asked to, and never trap.
// Only generated files use these, so they are here for the warnings and for clang-tidy.
#include "locum/opencl_c/convert.hpp"
#include "locum/opencl_c/geometry.hpp"
#include "locum/opencl_c/memory.hpp"
#include "locum/opencl_c/work_items.hpp"
#include "ranges.cl.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

using testing::Each;

const char* run_range(locum_compiled_kernel kernel, locum_group_range range, void* argument) {
  range.struct_size = sizeof(range);
  range.arguments = &argument;
  return kernel(&range);
}

TEST(CompiledKernel, RunsEachItemOnceWhenGroupsAreShortAndRangesAreCut) {
  constexpr std::ptrdiff_t items = 105;
  std::vector<std::int64_t> out(2 * items);
  for (const auto& [first, count] : {std::pair(0, 5), {5, 0}, {5, 7}}) {
    EXPECT_STREQ(run_range(locum_compiled::run_new, {0, 3, {7, 5, 3}, {4, 2, 2}, first, count, {}},
                           out.data()),
                 nullptr);
  }
  EXPECT_THAT(std::vector(out.begin(), out.begin() + items),
              Each(4 + 10 * (2 + 3 + 2 + 1) + 12000));
  EXPECT_THAT(std::vector(out.begin() + items, out.end()), Each(0));
}

TEST(CompiledKernel, CountsPastTheRangeOfAnInt) {
  constexpr std::int64_t size = std::int64_t{1} << 33;
  std::int64_t last = 0;
  run_range(locum_compiled::run_last_id, {0, 1, {size, 1, 1}, {8, 1, 1}, size / 8 - 1, 1, {}},
            &last);
  EXPECT_EQ(last, size - 1);
}

TEST(CompiledKernel, WrapsAndDividesByZeroWithoutTrapping) {
  std::array x{INT32_MAX, 0, -1};
  run_range(locum_compiled::run_hazards, {0, 1, {1, 1, 1}, {1, 1, 1}, 0, 1, {}}, x.data());
  EXPECT_THAT(x, testing::ElementsAre(0, testing::_, INT32_MIN));
}

TEST(CompiledKernel, NamesABarrierThatOnlySomeItemsReach) {
  const auto outcome = [](std::int32_t count) {
    return run_range(locum_compiled::run_leaves_early, {0, 1, {16, 1, 1}, {8, 1, 1}, 0, 2, {}},
                     &count);
  };
  EXPECT_STREQ(outcome(8), nullptr);
  EXPECT_STREQ(outcome(9), "only some work-items of a group reached a barrier");
}

TEST(GeneratedFunction, IsInTheChosenNamespaceAndTakesVectors) {
  const ScopedVariable backend("LOCUM_BACKEND", "cpu");
  Runtime runtime;
  std::vector<std::uint64_t> out(1);
  conformance::calls_another(runtime, {.global = {1}}, out, std::array<std::uint64_t, 2>{3, 4});
  EXPECT_EQ(out[0], 4);
  EXPECT_EQ(conformance::new_(runtime, {.global = {2}}, Output({2}, DType::i64)).outputs.size(), 1);
}

}  // namespace
}  // namespace locum::test
