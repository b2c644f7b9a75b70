// GEMM on the device under test.
#include <cmath>
#include <limits>

#include "devices/on_device.hpp"
#include "locum/text.hpp"
#include "support/matrices.hpp"
#include "support/property.hpp"

namespace locum::test::products {
namespace {

using detail::concat;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();
constexpr Transpose none = Transpose::none;
constexpr Transpose transpose = Transpose::transpose;
constexpr Transpose conjugate = Transpose::conjugate_transpose;

struct Problem {
  std::int64_t m = 1, n = 1, k = 1, batch = 1;
  GemmOptions options{};
  Placement a{}, b{}, c{};
};

class Gemm : public OnDevice {
 protected:
  static std::vector<DType> types() {
    if (!has_f64()) return {DType::f32, DType::c64};
    return {DType::f32, DType::f64, DType::c64, DType::c128};
  }

  static void check(DType type, const Problem& problem, double tolerance = 0) {
    auto [m, n, k, batch, options, a_place, b_place, c_place] = problem;
    SCOPED_TRACE(concat(to_string(type), ' ', batch, " x ", m, " x ", n, " x ", k));
    if (type < DType::c64) options.alpha.imag(0), options.beta.imag(0);
    const bool whole = tolerance == 0;
    const Matrices a(type, options.trans_a == none ? Dims{batch, m, k} : Dims{batch, k, m}, 1,
                     a_place, whole);
    const Matrices b(type, options.trans_b == none ? Dims{batch, k, n} : Dims{batch, n, k}, 2,
                     b_place, whole);
    Matrices c(type, {batch, m, n}, 3, c_place, whole);
    if (options.beta == 0.0) c.fill({nan, nan});
    const auto right = product_of(a.view(), b.view(), c.view(), options);
    expect_ran(gemm_into(runtime(), a.view(), b.view(), c.view(), options));
    EXPECT_EQ(mismatch(c.view(), right, tolerance), "");
    EXPECT_TRUE(c.guards_intact());
  }

  /// Multiplies matrices of `side` x `side` whose elements are all alike, and returns an element.
  static Complex alike(DType type, Complex a, Complex b, Complex c, const GemmOptions& options,
                       std::int64_t side, std::int64_t k = 1) {
    Matrices x(type, {1, side, k}, 0), y(type, {1, k, side}, 0), z(type, {1, side, side}, 0);
    x.fill(a), y.fill(b), z.fill(c);
    expect_ran(gemm_into(runtime(), x.view(), y.view(), z.view(), options));
    return values_of(z.view()).front();
  }
};
LOCUM_FOR_EACH_VARIANT(Gemm);

TEST_P(Gemm, FollowsTheRulesOfBlas) {
  for (const DType type : types()) {
    for (const std::int64_t side : {1, sized(2, 33, 33)}) {
      EXPECT_EQ(alike(type, 2, 3, nan, {}, side), 6.0);
      EXPECT_EQ(alike(type, 0, 0, 3, {.beta = 2}, side, 0), 6.0);
      EXPECT_EQ(alike(type, 0, 0, 3, {.alpha = inf, .beta = 2}, side, 0), 6.0);
      EXPECT_EQ(alike(type, nan, nan, 3, {.alpha = 0, .beta = 1}, side), 3.0);
      EXPECT_EQ(alike(type, nan, inf, nan, {.alpha = 0}, side), 0.0);
      EXPECT_TRUE(std::signbit(alike(type, 1, 1, -0.0, {.alpha = 0, .beta = 1}, side).real()));
    }
  }
}

TEST_P(Gemm, NanAndInfinityPassThroughWithoutAFalseAlarm) {
  for (const DType type : types()) {
    const double huge = size_of(type) == (type < DType::c64 ? 4 : 8) ? 1e30 : 1e300;
    for (const std::int64_t side : {1, sized(2, 33, 33)}) {
      EXPECT_TRUE(std::isnan(alike(type, nan, 0, 1, {.beta = 1}, side).real()));
      EXPECT_EQ(alike(type, 2, 3, inf, {.beta = 1}, side), inf);
      EXPECT_EQ(alike(type, huge, huge, 0, {}, side).real(), inf);
      EXPECT_EQ(alike(type, 1 / huge, 1 / huge, 0, {}, side), 0.0);
    }
  }
}

TEST_P(Gemm, ComplexColumnMajorWithATransposed) {
  const std::int64_t n = sized(34, 128, 128);
  const Placement columns{.by_columns = true};
  check(DType::c64, {n, n, sized(5, 128, 128), 1, {transpose}, columns, columns, columns});
}

TEST_P(Gemm, OperandsOneElementIntoTheirBuffers) {
  const Placement shifted{.offset = 1};
  for (const DType type : types()) {
    check(type, {3, 2, 1, 1, {.beta = 2}, shifted, shifted, shifted});
    check(type, {sized(4, 132, 260), 36, 12, 1, {.beta = 2}, shifted, shifted, shifted});
  }
}

TEST_P(Gemm, AnyShapeLayoutAndFactors) {
  check_property(sized(10, 60, 400), [] {
    const std::int64_t longest = sized(20, 70, 140);
    const auto length = [&] {
      return Draw::between(0, 3) == 0 ? Draw::between(0, 5)
                                      : Draw::near_an_edge({6, 8, 32, 64}, longest);
    };
    const auto placement = [] {
      return Placement{Draw::coin(), Draw::one_of<std::int64_t>({0, 0, 1, 4}), Draw::between(0, 1),
                       Draw::one_of<std::int64_t>({1, 1, 1, 1, 2, -1})};
    };
    const auto turn = [] { return Draw::one_of({none, transpose, conjugate}); };
    const auto factor = [] { return Draw::one_of<Complex>({0, 1, 1, -2, {0.5, 2}}); };
    const DType type = types()[Draw::between(0, std::ssize(types()) - 1)];
    check(type, {length(),
                 length(),
                 length(),
                 Draw::one_of<std::int64_t>({1, 1, 1, 0, 3}),
                 {turn(), turn(), factor(), factor()},
                 placement(),
                 placement(),
                 placement()});
  });
}

// Each reaches a path of its own: packing, slabs, dot products, shared depth, runs of matrices.
TEST_P(Gemm, LargeThinAndDeepShapes) {
  LOCUM_NEEDS(sized(false, true, true));
  const std::int64_t more = sized(1, 1, 2);
  const GemmOptions scaled{.alpha = {2, -1}, .beta = {-1, 1}};
  const Placement columns{.by_columns = true};
  for (const DType type : types()) {
    check(type, {65 * more, 133 * more, 301 * more, 1, scaled});
    check(type, {132, 136, 72, more, {conjugate, conjugate, 1, 1}});
    check(type, {1100 * more, 1, 301, 1, scaled});
    check(type, {1100 * more, 2, 301, 1, scaled, columns});
    check(type, {2, 1100 * more, 301, 1, {none, conjugate, 1, 2}});
    check(type, {5, 1100 * more, 70, 1, scaled});
    check(type, {301 * more, 17, 9, 1, scaled, columns});
    check(type, {1, 1, 70'001 * more, 1, scaled});
    check(type, {34, 33, 1500 * more, 1, {conjugate, none, {2, 1}, -1}});
    if (on_cpu_plugin()) check(type, {20, 1030, 500, 1, {none, transpose}});
    check(type, {5, 7, 3, 1000 * more, scaled});
  }
  // Enough tall blocks for two threads to cut their last ones.
  if (on_cpu_plugin()) check(DType::c128, {259, 330, 190 * more, 1, {conjugate, none, 1, 2}});
}

TEST_P(Gemm, LongRunOfLargeShapes) {
  LOCUM_NEEDS(std::getenv("LOCUM_TEST_LONG") != nullptr);
  check_property(sized(0, 10, 150), [] {
    std::array<std::int64_t, 3> sides{Draw::between(1, 4500), Draw::between(1, 2500), 1};
    sides[1] >>= Draw::between(0, 8);
    sides[2] = Draw::between(1, std::min<std::int64_t>(30'000'000 / sides[0] / ++sides[1], 3000));
    std::rotate(sides.begin(), sides.begin() + Draw::between(0, 2), sides.end());
    if (Draw::coin()) std::swap(sides[0], sides[1]);
    const auto placement = [] { return Placement{Draw::coin(), Draw::between(0, 1)}; };
    const DType type = types()[Draw::between(0, std::ssize(types()) - 1)];
    check(type, {sides[0],
                 sides[1],
                 sides[2],
                 Draw::between(1, 2),
                 {Draw::one_of({none, conjugate}), none, {2, -1}, Draw::one_of<Complex>({0, 3})},
                 placement(),
                 placement(),
                 placement()});
  });
  // Several slabs down and along the depth.
  check(DType::f32, {2100, 40, 2200, 1, {transpose, none, 2, 3}});
}

TEST_P(Gemm, RoundsNoWorseThanItsType) {
  const std::int64_t side = sized(5, 40, 40), k = sized(30, 500, 500);
  for (const DType type : types()) {
    const double epsilon = type == DType::f32 || type == DType::c64 ? 0x1p-23 : 0x1p-52;
    check(type, {side, side, k, 1, {.alpha = 0.75, .beta = -0.5}},
          static_cast<double>(k) * epsilon);
  }
}

TEST_P(Gemm, OneMatrixServesABatch) {
  const Matrices a(DType::f32, {1, 5, 4}, 1), b(DType::f32, {3, 4, 6}, 2),
      c(DType::f32, {1, 5, 6}, 3);
  const ArrayView matrix(a.view().data<float>(), {5, 4});
  const ArrayView repeated(c.view().data<float>(), {3, 5, 6}, {0, 6, 1});
  const Resident result = gemm(runtime(), matrix, b.view(), c.view(), {.beta = 2});
  expect_ran(result.report());
  EXPECT_EQ(result.shape(), (Dims{3, 5, 6}));
  EXPECT_EQ(mismatch(result.view(), product_of(a.view(), b.view(), repeated, {.beta = 2})), "");
  EXPECT_EQ(gemm(runtime(), matrix, matrix, {.trans_b = transpose}).shape(), (Dims{5, 5}));
}

TEST_P(Gemm, ResidentOperandsGiveAResidentResult) {
  const std::int64_t n = sized(6, 36, 132);
  for (const DType type : types()) {
    const Matrices a(type, {1, n, n}, 1), b(type, {2, n, n}, 2), c(type, {2, n, n}, 3);
    const GemmOptions options{conjugate, none, 2, -1};
    const Resident x = runtime().upload(a.view());
    const Resident first =
        gemm(runtime(), x, runtime().upload(b.view()), runtime().upload(c.view()), options);
    const Resident second = gemm(runtime(), first, x, first, options);
    expect_ran(second.report());
    if (!on_cpu_plugin()) {
      EXPECT_EQ(second.device(), second.report().device);
    }
    expect_ran(gemm_into(runtime(), first, x, b.view(), {}));
    EXPECT_EQ(mismatch(b.view(), product_of(first.view(), a.view(), c.view(), {})), "");
    EXPECT_EQ(mismatch(second.view(), product_of(first.view(), a.view(), first.view(), options)),
              "");
    const Matrices b_again(type, {2, n, n}, 2);
    EXPECT_EQ(mismatch(first.view(), product_of(a.view(), b_again.view(), c.view(), options)), "");
  }
}

TEST_P(Gemm, CMayOverlapAnOperand) {
  const std::int64_t n = sized(5, 40, 40);
  const Matrices all(DType::f32, {1, 2 * n, 2 * n}, 1);
  const auto block = [&](std::int64_t i, std::int64_t j) {
    return all.view().slice(1, i, n).slice(2, j, n);
  };
  for (const MutableView& c : {block(n, n), block(0, n), block(1, 1)}) {
    const auto right = product_of(block(n, 0), block(0, n), c, {.beta = 1});
    const Matrices before(DType::f32, c.shape(), 0);
    copy(c, before.view());
    expect_ran(gemm_into(runtime(), block(n, 0), block(0, n), c, {.beta = 1}));
    EXPECT_EQ(mismatch(c, right), "");
    copy(before.view(), c);
  }
}

TEST_P(Gemm, WhatIsNotReadMayBeNull) {
  std::vector<float> c{3, 4};
  const ArrayView absent(static_cast<const float*>(nullptr), {2, 2});
  expect_ran(gemm_into(runtime(), absent, absent.slice(1, 0, 1), MutableView(c.data(), {2, 1}),
                       {.alpha = 0, .beta = 2}));
  EXPECT_THAT(c, ElementsAre(6, 8));
}

TEST_P(Gemm, BadArgumentsAreNamed) {
  std::vector<float> data(64, 1);
  const MutableView square(data.data(), {2, 2});
  const auto refusal = [&](const ArrayView& a, const MutableView& c,
                           const GemmOptions& options = {}) {
    const Error error = error_of([&] { gemm_into(runtime(), a, square, c, options); });
    EXPECT_EQ(error.outcome(), Outcome::bad_argument);
    EXPECT_TRUE(error.report().attempts.empty());
    return std::string(error.what());
  };
  const auto shaped = [&](const Dims& shape) { return MutableView(data.data(), shape); };
  const auto typed = [&](DType type) { return MutableView(data.data(), Layout(type, {2, 2})); };
  EXPECT_THAT(refusal(shaped({}), square), HasSubstr("A must be a matrix"));
  EXPECT_THAT(refusal(shaped({4}), shaped({2})), HasSubstr("op(A) is 1 x 4"));
  EXPECT_THAT(refusal(shaped({2, 3}), square), HasSubstr("op(A) is 2 x 3 and op(B) is 2 x 2"));
  EXPECT_THAT(refusal(square, shaped({2, 3})), HasSubstr("C is 2 x 3"));
  EXPECT_THAT(refusal(shaped({3, 2, 2}), square), HasSubstr("a batch of 3"));
  EXPECT_THAT(refusal(shaped({3, 2, 2}), shaped({2, 2, 2})), HasSubstr("C is a batch of 2"));
  EXPECT_THAT(refusal(typed(DType::i32), square), HasSubstr("is i32"));
  EXPECT_THAT(refusal(square, typed(DType::f64)), HasSubstr("one type"));
  EXPECT_THAT(refusal(square, square, {.alpha = {1, 1}}), HasSubstr("imaginary"));
  EXPECT_THAT(refusal(square, square, {.beta = 1e39}), HasSubstr("too large for f32"));
  EXPECT_THAT(refusal({nullptr, square}, square), HasSubstr("null"));
  EXPECT_THAT(refusal(square, {nullptr, square}), HasSubstr("null"));
  EXPECT_THAT(refusal(square, {data.data(), {2, 2}, {1, 1}}), HasSubstr("overlap"));
  EXPECT_THAT(refusal(square, {data.data(), {2, 2}, {0, 1}}), HasSubstr("overlap"));
  EXPECT_THAT(error_of([&] { gemm(runtime(), square, square, {.beta = 1}); }).what(),
              HasSubstr("no C"));
  EXPECT_EQ(data, std::vector<float>(64, 1));
}

TEST_P(Gemm, StopsWhenAsked) {
  LOCUM_NEEDS(sized(false, true, true));
  const float one = 1;
  const ArrayView ones(&one, {1024, 1 << 24}, {0, 0});
  Array c(DType::f32, {1024, 1024});
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds(30);
  const GemmOptions options{.trans_b = transpose, .control = {.deadline = soon}};
  EXPECT_EQ(error_of([&] { gemm_into(runtime(), ones, ones, c, options); }).outcome(),
            Outcome::cancelled);
}

}  // namespace
}  // namespace locum::test::products
