// Integers, comparisons and casts, and reductions of them, against plain 64-bit arithmetic.
#include <cmath>
#include <numeric>
#include <random>

#include "devices/on_device.hpp"

namespace locum::test {
namespace {

using Whole = std::int64_t;

class Integers : public OnDevice {
 protected:
  /// Programs take long to build on a driver, so there it is one type, and more on the CPU.
  template <class Test>
  static void for_types(const Test& test) {
    test(std::int16_t{});
    if (!on_cpu_plugin()) return;
    test(std::int8_t{}), test(std::uint8_t{}), test(std::uint16_t{});
    test(std::int32_t{}), test(std::uint32_t{});
  }

  /// Small numbers and extremes, among others that use every bit.
  template <class T>
  static std::vector<T> numbers(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) {
      const auto small = static_cast<Whole>(random() % 5) - 2;
      const Whole choices[] = {small, std::numeric_limits<T>::min() + small,
                               static_cast<Whole>(random())};
      value = static_cast<T>(choices[random() % 3]);
    }
    return values;
  }

  /// Evaluates between guards, and expects `wanted(i)` of each element.
  template <class T, class Wanted>
  static void expect_each(const Expression& expression, const Wanted& wanted) {
    constexpr Whole guard = 70;
    const Whole count = expression.shape()[0];
    std::vector<T> memory(static_cast<std::size_t>(count + 2 * guard), 77);
    expect_ran(evaluate_into(runtime(), expression, MutableView(&memory[guard], {count})));
    for (Whole i = -guard; i < count + guard; ++i)
      ASSERT_EQ(memory[guard + i], i < 0 || i >= count ? 77 : static_cast<T>(wanted(i))) << i;
  }
};
LOCUM_FOR_EACH_VARIANT(Integers);

Whole floored(Whole a, Whole b) {
  return b == 0 ? 0
                : static_cast<Whole>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}

TEST_P(Integers, WrapDivideAndCompare) {
  for_types([]<class T>(T) {
    const auto x = numbers<T>(sized(70, 1500, 5003), 1);
    const auto y = numbers<T>(x.size(), 2);
    const Expression a = x;
    const Expression b = y;
    const Expression mixed = (a * b - abs(a) + -b) ^ (floor_divide(a, b) & ~(a % b));
    expect_each<T>(where((a < b) | (a == 1), mixed, maximum(a, b) - minimum(b, 1)), [&](Whole i) {
      const Whole p = +x[i];
      const Whole q = +y[i];
      const auto product = static_cast<Whole>(static_cast<std::uint64_t>(p) * q & 0xFFFFFFFF);
      const Whole rest = q == 0 ? 0 : p - floored(p, q) * q;
      return p < q || p == 1 ? (product - std::abs(p) - q) ^ (floored(p, q) & ~rest)
                             : std::max(p, q) - std::min<Whole>(q, 1);
    });
  });
}

TEST_P(Integers, RealsAreRoundedAndSaturate) {
  std::vector<float> x{NAN, INFINITY, -INFINITY, 0x1p31F, -0x1p31F, 0x1p32F, 1e30F};
  for (int i = 0; i < sized(40, 1200, 1200); ++i)
    x.push_back(static_cast<float>(i - 20) * (i % 2 == 0 ? 0.25F : -77.5F));
  for_types([&]<class T>(T) {
    const auto held = [](double value) {
      using Limits = std::numeric_limits<T>;
      return std::isnan(value)
                 ? 0
                 : static_cast<Whole>(std::clamp<double>(value, Limits::min(), Limits::max()));
    };
    const auto cast = [](const Expression& real) {
      return astype(astype(real, dtype_of<T>), DType::i64);
    };
    expect_each<Whole>(
        cast(x) + 2 * cast(locum::floor(x)) + 3 * cast(locum::ceil(x)) + 5 * cast(locum::round(x)),
        [&](Whole i) {
          return held(x[i]) + 2 * held(std::floor(x[i])) + 3 * held(std::ceil(x[i])) +
                 5 * held(std::nearbyint(x[i]));
        });
  });
}

TEST_P(Integers, AnExpressionOfViewsIsReducedAlongAnyAxes) {
  const Whole rows = sized(3, 37, 131);
  const Whole depth = sized(5, 67, 150);
  const auto x = numbers<std::int16_t>(static_cast<std::size_t>(rows * 6 * depth), 3);
  const Resident all = runtime().upload(x).reshape({rows, 6, -1});
  const Resident a = all.slice(1, 5, 3, -2);
  const Resident b = all.slice(0, 0, 1).slice(1, 0, 3);
  const Expression above = where(a > b, a, b & 7);
  const auto wanted = [&](Whole i, Whole j, Whole k) {
    const Whole p = x[(i * 6 + 5 - 2 * j) * depth + k];
    const Whole q = x[j * depth + k];
    return p > q ? p : q & 7;
  };
  const Resident sums = reduce_expression(runtime(), Reduction::sum, above, {}, Dims{0, 2});
  const Resident least = reduce_expression(runtime(), Reduction::argmin, above, {.axis = 1});
  for (Whole j = 0; j < 3; ++j) {
    Whole sum = 0;
    for (Whole at = 0; at < rows * depth; ++at) sum += wanted(at / depth, j, at % depth);
    EXPECT_EQ(sums.values<Whole>()[j], sum);
  }
  for (Whole at = 0; at < rows * depth; ++at) {
    const std::array line{wanted(at / depth, 0, at % depth), wanted(at / depth, 1, at % depth),
                          wanted(at / depth, 2, at % depth)};
    ASSERT_EQ(least.values<Whole>()[at], std::ranges::min_element(line) - line.begin()) << at;
  }
  expect_ran(sums.report());
  expect_ran(least.report());
}

// The values are small and whole, so every order of summation is exact.
TEST_P(Integers, SquaredDistancesAreSummedWhereverTheyLie) {
  LOCUM_NEEDS(on_cpu_plugin());  // It alone has a path for them.
  const Whole length = sized(2100, 4100, 20'001);
  const auto check = [&]<class T>(T, Whole lines) {
    std::vector<T> x(static_cast<std::size_t>(2 * length * lines + 1));
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<T>(i * i % 1009 % 7);
    const Resident all = runtime().upload(x);
    for (const int axis : {0, 1}) {
      for (const Whole step : {1, 2}) {
        const Dims shape = axis == 0 ? Dims{length, lines} : Dims{lines, length};
        const Resident a = all.slice(0, 0, length * lines).reshape(shape);
        const Resident b = all.slice(0, 1, length * lines, step).reshape(shape);
        const Expression squares = parse_expression("(a-b)**2", {{"a", a}, {"b", b}});
        const Resident sums = reduce_expression(runtime(), Reduction::sum, squares, {.axis = axis});
        std::vector<T> wanted(static_cast<std::size_t>(lines));
        for (Whole at = 0; at < length * lines; ++at) {
          const T difference = x[at] - x[1 + at * step];
          wanted[axis == 0 ? at % lines : at / length] += difference * difference;
        }
        EXPECT_TRUE(std::ranges::equal(sums.values<T>(), wanted))
            << lines << ' ' << axis << ' ' << step;
        expect_ran(sums.report());
      }
    }
  };
  for (const Whole lines : {1, 3, 40}) {
    check(0.0F, lines);
    check(0.0, lines);
  }
}

TEST_P(Integers, ShortLinesOfEveryLengthAreSummed) {
  std::vector<float> x(sized(200, 20'000, 20'000));
  std::iota(x.begin(), x.end(), 0.0F);
  for (Whole length = 1; length <= sized(3, 9, 49); ++length) {
    const Whole lines = std::ssize(x) / length;
    const Resident sums =
        reduce(runtime(), Reduction::sum, ArrayView(&x[x.size() - lines * length], {lines, length}),
               {.axis = 1});
    for (Whole i = 0; i < lines; ++i) {
      const Whole first = std::ssize(x) - (lines - i) * length;
      ASSERT_EQ(sums.values<float>()[i], length * first + length * (length - 1) / 2) << length;
    }
    expect_ran(sums.report());
  }
}

}  // namespace
}  // namespace locum::test
