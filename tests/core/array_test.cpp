#include "support/harness.hpp"

namespace locum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Layout, RefusesWhatCannotBeAnArray) {
  constexpr std::int64_t huge = std::int64_t{1} << 61;
  EXPECT_THAT(error_of([] { Layout(DType::f64, {2, -1}); }).what(), HasSubstr("negative"));
  EXPECT_THAT(error_of([] { Layout(DType::f64, {huge}); }).what(), HasSubstr("2^63"));
  EXPECT_THAT(error_of([] { Layout(DType::u8, {huge, huge, 0}); }).what(), HasSubstr("2^63"));
  EXPECT_THAT(error_of([] { Layout(DType::f32, {3}, {-huge}); }).what(), HasSubstr("2^63"));
  EXPECT_THAT(error_of([] { Layout(DType::f32, {3}, {1, 1}); }).what(), HasSubstr("differ"));
  EXPECT_THAT(error_of([] { Dims({1, 1, 1, 1, 1, 1, 1, 1, 1}); }).what(), HasSubstr("limit is 8"));
}

TEST(View, ChecksItsTypeAndItsSlices) {
  const std::vector<int> values{1, 2, 3};
  const ArrayView view = values;
  EXPECT_EQ(*view.slice(0, 2, 1).data<int>(), 3);
  EXPECT_THAT(error_of([&] { view.data<float>(); }).what(), HasSubstr("i32 was read as f32"));
  EXPECT_THAT(error_of([&] { view.slice(0, 2, 2); }).what(), HasSubstr("do not fit"));
}

TEST(Copy, FollowsAnyStrides) {
  const std::vector<short> values{1, 2, 3, 4, 5, 6};
  Array out(DType::i16, {2, 3});
  const auto copied = [&](const ArrayView& from) {
    copy(from, out);
    return std::vector(out.values<short>().begin(), out.values<short>().end());
  };
  EXPECT_THAT(copied({values.data(), {2, 3}, {1, 2}}), ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(copied({values.data() + 5, {2, 3}, {0, -1}}), ElementsAre(6, 5, 4, 6, 5, 4));
}

}  // namespace
}  // namespace locum::test
