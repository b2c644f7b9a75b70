// Sums, means and variances that are in range, though a sum on the way to them is not.
#include <cmath>
#include <limits>

#include "devices/on_device.hpp"

namespace locum::test {
namespace {

class ReduceRange : public OnDevice {
 protected:
  /// Each program costs a driver a build, so only its best variant gets those that no other test
  /// has built.
  static bool every_program() {
    return on_cpu_plugin() || GetParam() == variants_under_test().front();
  }

  template <class Out, class T>
  static std::vector<Out> reduced(Reduction reduction, const std::vector<T>& values,
                                  const Dims& shape, const ReduceOptions& options = {}) {
    const ArrayView x(values.data(), shape);
    const Resident result = resident_ ? reduce(runtime(), reduction, runtime().upload(x), options)
                                      : reduce(runtime(), reduction, x, options);
    expect_ran(result.report());
    return {result.values<Out>().begin(), result.values<Out>().end()};
  }

  template <class T, class Out = T>
  static Out whole(Reduction reduction, const std::vector<T>& values,
                   const ReduceOptions& options = {}) {
    return reduced<Out>(reduction, values, {std::ssize(values)}, options).front();
  }

  /// Every third line is scaled by `size`, a power of two. Its result must be scaled to match.
  template <class T>
  static void expect_scaled_lines(Reduction reduction, T size, std::int64_t lines,
                                  std::int64_t length, std::int64_t axis, bool gaps) {
    std::vector<T> values(static_cast<std::size_t>(lines * length));
    std::vector<long double> sums(static_cast<std::size_t>(lines));
    std::vector<long double> squares = sums;
    std::vector<long double> counts = sums;
    for (std::int64_t i = 0; i < lines * length; ++i) {
      const std::int64_t line = axis == 0 ? i % lines : i / length;
      const std::int64_t position = axis == 0 ? i / lines : i % length;
      const T plain = static_cast<T>((position * 37 + line) % 64) / 64;
      values[i] = gaps && position % 5 == 1 ? NAN : plain * (line % 3 == 0 ? size : 1);
      if (std::isnan(values[i])) continue;
      sums[line] += plain;
      squares[line] += plain * plain;
      ++counts[line];
    }
    const std::vector<T> found =
        reduced<T>(reduction, values, axis == 0 ? Dims{length, lines} : Dims{lines, length},
                   {.axis = axis, .skip_nan = gaps});
    for (std::int64_t line = 0; line < lines; ++line) {
      const long double unit = line % 3 == 0 ? size : 1;
      const long double mean = sums[line] / counts[line];
      const long double expected = reduction == Reduction::mean
                                       ? mean * unit
                                       : (squares[line] / counts[line] - mean * mean) * unit * unit;
      ASSERT_LE(std::abs(found[line] - expected), 8 * std::numeric_limits<T>::epsilon() * expected)
          << to_string(reduction) << " of line " << line << " of " << lines << " by " << length
          << ", axis " << axis << ": " << found[line];
    }
  }

  template <class T>
  static void expect_every_layout(Reduction reduction, T size) {
    const std::vector<Dims> shapes = sized<std::vector<Dims>>(
        {{1, 70}, {4, 19}, {9, 7}}, {{1, 33000}, {2, 3001}, {140, 7}, {19, 600}},
        {{1, 300001}, {2, 70001}, {1400, 7}, {2100, 4}, {150, 1100}});
    for (const Dims& shape : shapes) {
      for (const int kind : {0, 1, 2, 3}) {
        resident_ = kind == 1 || kind == 2;
        expect_scaled_lines(reduction, size, shape[0], shape[1], kind % 2, kind >= 2);
      }
    }
    resident_ = false;
  }

  static inline bool resident_ = false;
};
LOCUM_FOR_EACH_VARIANT(ReduceRange);

TEST_P(ReduceRange, CasesThatBrokeOtherLibraries) {
  EXPECT_EQ(whole<float>(Reduction::mean, {3e38F, 3e38F}), 3e38F);
  if (every_program()) {
    EXPECT_FLOAT_EQ(whole<float>(Reduction::var, {-1.8e19F, 0, 1.8e19F}), 2.16e38F);
  }
  if (!has_f64()) return;
  EXPECT_EQ(whole<double>(Reduction::mean, {1.5e308, 1.5e308}), 1.5e308);
  EXPECT_DOUBLE_EQ(whole<double>(Reduction::var, {-1.2e154, 0, 1.2e154}), 9.6e307);
}

TEST_P(ReduceRange, RowsColumnsAndPiecesOfLongLines) {
  expect_every_layout(Reduction::mean, 0x1p127F);
  if (every_program()) expect_every_layout(Reduction::var, 0x1p64F);
  if (!has_f64()) return;
  expect_every_layout(Reduction::mean, 0x1p1023);
  expect_every_layout(Reduction::var, 0x1p512);
}

TEST_P(ReduceRange, AScaledMeanHasTheBitsOfTheFixedTree) {
  std::vector<float> values(sized(600, 40000, 200000));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + std::sin(static_cast<float>(i));
  const float plain = whole(Reduction::mean, values);
  // The first overflows in every leaf, and the last only where the host joins the pieces.
  for (const float size : {0x1p126F, 0x1p120F, 0x1p113F}) {
    std::vector<float> scaled = values;
    for (float& value : scaled) value *= size;
    EXPECT_EQ(whole(Reduction::mean, scaled), plain * size);
  }
}

TEST_P(ReduceRange, OnlyWhatIsOutOfRangeIsNotFinite) {
  constexpr float big = 0x1p127F;  // So that its multiples are exact.
  constexpr float infinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(whole<float>(Reduction::sum, {big, -big, big, -big, big}), big);
  EXPECT_EQ(whole<float>(Reduction::sum, {big, big}), infinity);
  EXPECT_EQ(whole<float>(Reduction::mean, {big, -infinity, big}), -infinity);
  EXPECT_TRUE(std::isnan(whole<float>(Reduction::mean, {big, NAN, big})));
  EXPECT_TRUE(std::isnan(whole<float>(Reduction::mean, {infinity, -infinity})));
  LOCUM_NEEDS(every_program());
  EXPECT_EQ(whole<float>(Reduction::var, {big, -big}), infinity);
  EXPECT_TRUE(std::isnan(whole<float>(Reduction::var, {infinity})));
  EXPECT_TRUE(std::isnan(whole<float>(Reduction::var, {1, infinity, 2})));
  // One outlier, whose square is far out of range.
  std::vector<float> quiet(sized(1 << 8, 1 << 15, 1 << 15));
  const auto count = static_cast<float>(quiet.size());
  quiet[77] = 0x1p67F;
  EXPECT_FLOAT_EQ(whole(Reduction::var, quiet, {.ddof = 1}), 0x1p67F / count * 0x1p67F);
}

TEST_P(ReduceRange, EachPartOfAComplexNumberIsScaledByItself) {
  LOCUM_NEEDS(every_program());
  using Complex = std::complex<float>;
  for (const Complex z : {Complex(0x1.8p127F, 0x1.fp-120F), Complex(0x1.fp-120F, -0x1.8p127F)}) {
    const std::vector<Complex> values(sized(64, 65536, 65536), z);
    EXPECT_EQ(whole(Reduction::mean, values), z);
    EXPECT_THAT(reduced<Complex>(Reduction::mean, values, {std::ssize(values) / 4, 4}, {.axis = 1}),
                testing::Each(z));
  }
  const std::vector<Complex> corners{{1e19F, 1e19F}, {-1e19F, -1e19F}};
  EXPECT_FLOAT_EQ((whole<Complex, float>(Reduction::var, corners)), 2e38F);
  const Complex up(0, 0x1p127F);
  const std::vector<Complex> x{up, -up, up, -up, up};
  const std::vector<Complex> y(x.size(), 1);
  const Resident dot = reduce(runtime(), Reduction::vdot, x, y);
  expect_ran(dot.report());
  EXPECT_EQ(dot.item<Complex>(), -up);
}

}  // namespace
}  // namespace locum::test
