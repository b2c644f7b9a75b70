// Views of resident arrays: their elements, their mistakes, and results that are rebuilt from them.
#include "toy.hpp"

namespace locum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Views = Scripted;

std::vector<double> elements_of(const Resident& array) {
  return {array.values<double>().begin(), array.values<double>().end()};
}

TEST_F(Views, AreReadDenseAndOutliveTheirArray) {
  Runtime runtime(options("remote"));
  const Resident view = doubled(runtime, runtime.upload(ramp(12))).reshape({2, -1, 2}).transpose();
  EXPECT_EQ(view.device(), "remote:0");
  const Resident part = view.slice(1, 2, 2, -2).slice(0, 1, 1);
  EXPECT_THAT(elements_of(part), ElementsAre(12, 24, 4, 16));
  EXPECT_THAT(elements_of(part.slice(2, 0, 1).reshape({2}).broadcast_to({2, 2})),
              ElementsAre(12, 4, 12, 4));
  EXPECT_EQ(view.slice(2, 2, 0).view().size(), 0);
}

TEST_F(Views, MistakesAreNamed) {
  Runtime runtime(options("steady"));
  const Resident a = runtime.upload(ramp(6)).reshape({2, 3});
  const auto refusal = [](const std::function<void()>& make) {
    return std::string(error_of(make).what());
  };
  EXPECT_THAT(refusal([&] { a.slice(1, 1, 2, 2); }), HasSubstr("do not fit the shape (2, 3)"));
  EXPECT_THAT(refusal([&] { a.slice(1, 1, 3, -1); }), HasSubstr("do not fit"));
  EXPECT_THAT(refusal([&] { a.slice(1, 2, 2, INT64_MIN); }), HasSubstr("do not fit"));
  EXPECT_THAT(refusal([&] { a.slice(2, 0, 0); }), HasSubstr("on axis 2"));
  EXPECT_THAT(refusal([&] { a.slice(0, 0, 1, 0); }), HasSubstr("must not be 0"));
  EXPECT_THAT(refusal([&] { a.reshape({4, -1}); }), HasSubstr("cannot reshape (2, 3) to (4, -1)"));
  EXPECT_THAT(refusal([&] { a.reshape({-1, -1}); }), HasSubstr("negative"));
  EXPECT_THAT(refusal([&] { a.transpose().reshape({6}); }), HasSubstr("without a copy"));
  EXPECT_THAT(refusal([&] { a.transpose({1, -1}); }), HasSubstr("each axis"));
  EXPECT_THAT(refusal([&] { a.broadcast_to({3, 3}); }), HasSubstr("cannot broadcast"));
}

TEST_F(Views, AResultIsRebuiltFromTheSameView) {
  Runtime runtime(options("remote"));
  const Resident result =
      doubled(runtime, doubled(runtime, runtime.upload(ramp(10))).slice(0, 8, 3, -3));
  ASSERT_EQ(result.device(), "remote:0");
  script.add(failing("read", LOCUM_DEVICE_LOST));
  EXPECT_THAT(elements_of(result), ElementsAre(36, 24, 12));
  EXPECT_EQ(result.report().stages.back().name, "rebuild toy");
}

}  // namespace
}  // namespace locum::test
