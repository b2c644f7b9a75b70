// Shapes that the OpenCL plugin lists are kept, and must then run and be right. PoCL is made to
// look like a GPU, which gets more kinds of shape. LOCUM_TEST_LONG=1 takes more of them.
#include <numeric>
#include <random>

#include "drivers/modules.hpp"
#include "internal/shapes.hpp"
#include "locum/locum.hpp"
#include "support/matrices.hpp"
#include "support/script.hpp"
#include "support/series.hpp"

namespace locum::test::listed_shapes {
namespace {

class OpenclShapes : public testing::Test {
 protected:
  OpenclShapes() { Script::shared().reset(); }

  /// `call` checks its result, and returns its report.
  void for_some_shapes(const Program& program, const std::function<Report()>& call) {
    const detail::Tunable tunable = detail::find_tunables(runtime, {&program, 1}, {}).found.at(0);
    ASSERT_THAT(tunable.device.name, testing::HasSubstr("Apple"));
    ASSERT_GT(tunable.shapes.size(), 30);
    std::mt19937 random(1);
    for (int left = std::getenv("LOCUM_TEST_LONG") != nullptr ? 12 : 1; left > 0; --left) {
      const std::string& shape = tunable.shapes[1 + random() % (tunable.shapes.size() - 1)];
      SCOPED_TRACE(shape);
      detail::keep_shape(runtime, tunable, shape);
      EXPECT_EQ(story(call()), Strings{"opencl:0 tuned:" + shape + " ok"});
    }
  }

  ScopedVariable driver{"OCL_ICD_VENDORS=pocl.icd"};
  ScopedVariable groups{"POCL_MAX_WORK_GROUP_SIZE=256"};
  ScopedVariable layer{fault_layer};
  ScopedVariable gpu{"LOCUM_TEST_IMITATE=apple"};
  Runtime runtime{{.backend = "opencl:0", .strict = true, .cache_dir = scratch_folder("shapes")}};
};

TEST_F(OpenclShapes, OfGemm) {
  const Matrices a(DType::f32, {1, 150, 70}, 1), b(DType::f32, {1, 70, 141}, 2);
  const Matrices c(DType::f32, {1, 150, 141}, 3);
  const auto right = product_of(a.view(), b.view(), c.view(), {});
  for_some_shapes({"gemm", "f32"}, [&] {
    const Resident product = gemm(runtime, a.view(), b.view());
    EXPECT_EQ(mismatch(product.view(), right), "");
    return product.report();
  });
}

TEST_F(OpenclShapes, OfTheSweep) {
  constexpr std::int64_t window = 12;
  const std::vector<double> wide = make_series("spiky", 3200, window);
  const std::vector<float> series(wide.begin(), wide.end());
  const auto windows = Windows(series, window).shapes();
  const std::int64_t count = std::ssize(windows);
  for_some_shapes({"matrix_profile", "sweep/f32"}, [&] {
    const Profile profile = matrix_profile(runtime, series, {.window = window, .exclusion = 0});
    for (std::int64_t i = 0; i < count; ++i) {
      const double best = std::min(least_squared_distance(windows[i], windows, 0, i),
                                   least_squared_distance(windows[i], windows, i + 1, count));
      EXPECT_LE(squared_distance(windows[i], windows.at(profile.neighbor[i])),
                best + allowed_excess(best, windows[i], true, false));
    }
    return profile.report;
  });
}

TEST_F(OpenclShapes, OfTheReductions) {
  constexpr std::int64_t rows = 2100, columns = 301;
  std::vector<float> values, down(columns), along(rows);
  for (const double one : uniform(rows * columns)) {
    const auto at = std::ssize(values);
    values.push_back(static_cast<float>(std::floor(one * 9)));
    down[at % columns] += values.back();
    along[at / columns] += values.back();
  }
  const ArrayView x(values.data(), {rows, columns});
  for_some_shapes({"reduce", "sum/f32/f32"}, [&] {
    EXPECT_THAT(reduce(runtime, Reduction::sum, x, {.axis = 0}).values<float>(),
                testing::ElementsAreArray(down));
    EXPECT_THAT(reduce(runtime, Reduction::sum, x, {.axis = 1}).values<float>(),
                testing::ElementsAreArray(along));
    const Resident total = reduce(runtime, Reduction::sum, x);
    EXPECT_EQ(total.item<float>(), std::accumulate(down.begin(), down.end(), 0.0F));
    return total.report();
  });
}

}  // namespace
}  // namespace locum::test::listed_shapes
