#include <numeric>

#include "on_device.hpp"
#include "support/series.hpp"

namespace locum::test {
namespace {

using ResidentArrays = OnDevice;
LOCUM_FOR_EACH_VARIANT(ResidentArrays);

// Longer than the ring and the pinned staging, and a multiple of neither's parts.
TEST_P(ResidentArrays, CrossToTheDeviceAndBackWhole) {
  std::vector<float> values(sized(1001, 300'001, 9'000'001));
  std::iota(values.begin(), values.end(), 0.0F);
  const Resident twice = evaluate(runtime(), "a+a", {{"a", runtime().upload(values)}});
  EXPECT_EQ(twice.device(), on_cpu_plugin() ? "" : twice.report().device);
  const Resident last = reduce(runtime(), Reduction::argmax, twice);
  EXPECT_EQ(last.item<std::int64_t>(), std::ssize(values) - 1);
  expect_ran(last.report());
  for (float& value : values) value *= 2;
  EXPECT_TRUE(std::ranges::equal(twice.values<float>(), values));
  expect_ran(twice.report());
}

// Small whole numbers, so that every device gives exactly the same answer.
TEST_P(ResidentArrays, APipelineSurvivesItsWorkerAtEachStep) {
  LOCUM_NEEDS(!on_cpu_plugin() && sized(false, false, true));
  constexpr std::int64_t side = 70;
  std::vector<float> values;
  for (const double value : uniform(side * side))
    values.push_back(std::floor(static_cast<float>(value) * 3));
  double expected = 0;
  for (std::int64_t i = 0; i < side * side * side; ++i) {
    expected += 2 * values[i / side] * values[i / side % side * side + i % side];
  }

  for (int fatal = 0; fatal <= 4; ++fatal) {
    const std::vector<int> others = children();
    Runtime own({.strict = false, .log_level = LogLevel::off, .rest = 1000});
    int step = 0;
    const auto after = [&](const Resident& made) {
      EXPECT_EQ(made.report().device == "cpu:0", step > fatal) << fatal << ' ' << step;
      for (const int worker : step++ == fatal ? children() : std::vector<int>()) {
        if (std::ranges::count(others, worker) == 0) kill_process(worker);
      }
      return made;
    };
    const Resident a = after(own.upload(ArrayView(values.data(), {side, side})));
    const Resident product = after(gemm(own, a, a));
    const Resident twice = after(evaluate(own, "a+a", {{"a", product}}));
    EXPECT_EQ(after(reduce(own, Reduction::sum, twice)).item<float>(), expected);
    EXPECT_EQ(std::accumulate(product.values<float>().begin(), product.values<float>().end(), 0.0),
              expected / 2);
  }
}

}  // namespace
}  // namespace locum::test
