// Lengths, layouts, overlap and types. Most tests use the expression that `doctor` builds anyway.
#include <complex>
#include <random>

#include "devices/on_device.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace {

using Complex = std::complex<float>;

constexpr Complex guard(-77, 77);
constexpr const char* formula = "exp(a)*conj(b) + k*log(b)/c";

Complex expected(std::complex<double> a, std::complex<double> b, double c, double k) {
  return Complex(std::exp(a) * std::conj(b) + k * std::log(b) / c);
}

template <class T>
std::vector<T> random_values(std::int64_t count, unsigned seed) {
  std::minstd_rand random(seed);
  const auto part = [&] { return 0.5F + static_cast<float>(random() % 4096) / 4096; };
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_same_v<T, Complex>) value = {part(), part()};
    if constexpr (std::is_same_v<T, float>) value = part();
  }
  return values;
}

/// Where the element with this index in `shape` lies in a view that broadcasts to it.
std::int64_t offset_in(const Layout& view, const Dims& shape, std::int64_t index) {
  std::int64_t offset = 0;
  for (std::size_t back = 1; back <= view.rank(); ++back) {
    const std::size_t axis = view.rank() - back;
    offset += index % shape[shape.size() - back] % view.shape()[axis] * view.strides()[axis];
    index /= shape[shape.size() - back];
  }
  return offset;
}

/// A view into the middle of `memory`, with its axes in any order and direction, and gaps.
template <class T>
MutableView drawn_view(std::vector<T>& memory, const Dims& shape) {
  Dims strides = shape;
  std::int64_t reach = 1;
  const auto turn = static_cast<std::size_t>(Draw::between(0, 3));
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = (2 * shape.size() - 1 - i + turn) % shape.size();
    strides[axis] = reach * Draw::one_of({1, 1, 1, -1, 2});
    reach = std::abs(strides[axis]) * shape[axis];
  }
  memory = random_values<T>(2 * reach + 16, static_cast<unsigned>(Draw::between(1, 1000)));
  return {memory.data() + reach + 8, shape, strides};
}

Dims drawn_broadcast(const Dims& shape) {
  Dims smaller;
  for (std::size_t axis = Draw::coin() ? 0 : Draw::between(0, std::ssize(shape));
       axis < shape.size(); ++axis) {
    smaller.push_back(Draw::between(0, 3) == 0 ? 1 : shape[axis]);
  }
  return smaller;
}

class Elementwise : public OnDevice {
 protected:
  /// Checks every element that it writes, or a sample of very many, and that no others change.
  static void check(const ArrayView& a, const ArrayView& b, const ArrayView& c,
                    const MutableView& output, const std::vector<Complex>& round_output) {
    const double k = 0.25 * static_cast<double>(output.size() % 7);
    const Dims& shape = output.shape();
    const std::int64_t step = output.size() > 100'000 ? 101 : 1;
    std::vector<Complex> wanted = round_output;
    const std::int64_t start = output.data<Complex>() - round_output.data();
    for (std::int64_t i = 0; i < output.size(); i += step) {
      wanted[start + offset_in(output, shape, i)] = expected(
          a.data<Complex>()[offset_in(a, shape, i)], b.data<Complex>()[offset_in(b, shape, i)],
          c.data<float>()[offset_in(c, shape, i)], k);
    }
    expect_ran(evaluate_into(runtime(), formula, {{"a", a}, {"b", b}, {"c", c}, {"k", k}}, output));
    for (std::int64_t i = start % step; i < std::ssize(wanted); i += step) {
      ASSERT_LE(std::abs(round_output[i] - wanted[i]), 2e-5)
          << "at " << i - start << " of " << to_string(shape);
    }
  }

  static bool is_best_variant() { return GetParam() == "tuned" || on_cpu_plugin(); }
};
LOCUM_FOR_EACH_VARIANT(Elementwise);

TEST_P(Elementwise, EveryLengthAndAlignment) {
  for (const std::int64_t length :
       {0, 1, 2, 7, 31, 33, 255, 257, 513, sized(600, 4097, 82369),
        on_cpu_plugin() ? sized(0, 20011, 2'100'003) : sized(100, 20011, 300'007)}) {
    const auto a = random_values<Complex>(length, 1);
    const auto b = random_values<Complex>(length, 2);
    const auto c = random_values<float>(length, 3);
    std::vector<Complex> memory(length + 300, guard);
    check(a, b, c, MutableView(memory.data() + 1 + length % 5, {length}), memory);
    EXPECT_NE(memory[length % 5 + length] == guard, length > 0);
    EXPECT_EQ(memory[length % 5 + length + 1], guard);
  }
}

TEST_P(Elementwise, StridedAndBroadcastOperands) {
  check_property(sized(6, 40, 150), [] {
    Dims shape;
    const std::int64_t rank = Draw::one_of({0, 1, 2, 2, 3, 4, 8});
    for (std::int64_t axis = 0; axis < rank; ++axis) {
      shape.push_back(Draw::between(1, rank == 1   ? 600
                                       : rank == 2 ? sized(9, 40, 40)
                                       : rank == 8 ? 2
                                                   : 5));
    }
    std::array<std::vector<Complex>, 3> memory;
    std::vector<float> real_memory;
    const MutableView output = drawn_view(memory[0], shape);
    const MutableView a = drawn_view(memory[1], drawn_broadcast(shape));
    const MutableView b = drawn_view(memory[2], drawn_broadcast(shape));
    check(a, b, drawn_view(real_memory, drawn_broadcast(shape)), output, memory[0]);
  });
}

TEST_P(Elementwise, TheOutputMayBeOrOverlapAnInput) {
  const std::int64_t side = sized(9, 40, 70);
  const std::int64_t length = side * side;
  const auto b = random_values<Complex>(length, 2);
  const auto c = random_values<float>(1, 3);
  const Dims shape{side, side};
  for (int kind = 0; kind < 6; ++kind) {
    auto memory = random_values<Complex>(length + 2, 1);
    Complex* const start = memory.data() + 1;
    const std::array<ArrayView, 6> inputs{
        ArrayView(start, shape),     ArrayView(start - 1, shape),
        ArrayView(start + 1, shape), ArrayView(start, shape, {1, side}),
        ArrayView(start, {side}),    ArrayView(start + length - 1, shape, {-side, -1})};
    check(inputs.at(kind), ArrayView(b.data(), shape), c, MutableView(start, shape), memory);
  }
}

TEST_P(Elementwise, ResidentOperandsGiveAResidentResult) {
  const std::int64_t length = sized(300, 5000, 100'000);
  const auto a = random_values<Complex>(length, 1);
  const auto b = random_values<Complex>(length, 2);
  const std::vector<float> c{1.5, 2.5};
  const Resident on_a = runtime().upload(a);
  const Expression on_b = runtime().upload(b);
  const ArrayView column(c.data(), {2, 1});
  const Resident first = evaluate(runtime(), exp(on_a) * conj(on_b) + 0 * log(on_b) / column);
  const Resident second =
      evaluate(runtime(), formula, {{"a", on_b}, {"b", first}, {"c", column}, {"k", 3}});
  expect_ran(second.report());
  if (!on_cpu_plugin()) {
    EXPECT_EQ(second.device(), second.report().device);
  }
  ASSERT_EQ(second.shape(), (Dims{2, length}));
  const auto values = second.values<Complex>();
  for (std::int64_t i = 0; i < 2 * length; i += 7) {
    const std::int64_t j = i % length;
    ASSERT_LE(std::abs(values[i] - expected(b[j], expected(a[j], b[j], 1, 0), c[i / length], 3)),
              1e-4)
        << i;
  }
}

// The CPU takes shortcuts through long, dense arrays, and must turn back at a rare element.
TEST_P(Elementwise, RareElementsOfALongArrayAreAsInAShortOne) {
  LOCUM_NEEDS(on_cpu_plugin());
  constexpr std::int64_t length = 3000;
  constexpr std::int64_t part = 100;
  auto a = random_values<Complex>(length, 1);
  const auto b = random_values<Complex>(length, 2);
  a[1500] = {88.9F, 1e30F};
  a[2100] = {3e38F, -1e-40F};
  for (const char* text : {"a*b", "b/a", "exp(a)", "sin(a)", "abs(a)*b", "log(a)*b+a"}) {
    std::vector<Complex> in_parts(length);
    for (std::int64_t first = 0; first < length; first += part) {
      evaluate_into(
          runtime(), text,
          {{"a", std::span(a).subspan(first, part)}, {"b", std::span(b).subspan(first, part)}},
          std::span(in_parts).subspan(first, part));
    }
    std::vector<Complex> apart(length);
    std::vector<Complex> in_place = a;
    expect_ran(evaluate_into(runtime(), text, {{"a", a}, {"b", b}}, apart));
    expect_ran(evaluate_into(runtime(), text, {{"a", in_place}, {"b", b}}, in_place));
    EXPECT_EQ(apart, in_parts) << text;
    EXPECT_EQ(in_place, in_parts) << text;
  }
}

TEST_P(Elementwise, TwoAndTwoMakeFour) {
  LOCUM_NEEDS(is_best_variant());
  const std::vector<Complex> a{2};
  const std::vector<Complex> b{2};
  for (const Expression& sum : {Expression(a) + b, Expression(a) + Complex(2, 0)}) {
    const Resident result = evaluate(runtime(), sum);
    expect_ran(result.report());
    EXPECT_EQ(result.item<Complex>(), Complex(4));
  }
}

TEST_P(Elementwise, EachStepHasItsOwnPrecisionAndRealsStayReal) {
  LOCUM_NEEDS(is_best_variant());
  const std::vector<float> x{0x1p-30F, 2};
  const std::vector<double> y{0x1p-40, -3};
  const std::vector<Complex> z{{1, 0.5}, {INFINITY, 0}};
  const std::vector<NamedOperand> operands{{"x", x}, {"y", y}, {"z", z}};
  const char* const text = "((x + 1) + y) * -(x - (2*z - 1)/4) + abs(y)*imag(z)*1j + real(x**2)";
  if (!has_f64()) {
    EXPECT_EQ(error_of([&] { evaluate(runtime(), text, operands); }).outcome(),
              Outcome::unsupported);
    return;
  }
  const Resident result = evaluate(runtime(), text, operands);
  expect_ran(result.report());
  const auto values = result.values<std::complex<double>>();
  EXPECT_EQ(values[0], std::complex(0.25 + 0x1p-42, 0.25 + 0x1p-42 + 0x1p-41));
  EXPECT_TRUE(
      std::isnan(values[1].real()));  // 0 times infinity, which stays out of the other part.
  EXPECT_EQ(values[1].imag(), 0);
}

}  // namespace
}  // namespace locum::test
