// The accuracy and special values of each function of an expression.
#include <fstream>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <sstream>

#include "devices/elementwise/functions.hpp"

namespace locum::test {
namespace {

LOCUM_FOR_EACH_VARIANT(Functions);

constexpr long double inf = INFINITY;
constexpr long double nan = NAN;
constexpr long double pi = std::numbers::pi_v<long double>;

/// At most `count` of the points, evenly spread.
Points thinned(const Points& points, std::size_t count) {
  Points kept;
  const std::size_t step = (points.size() / count + 1) | 1;
  for (std::size_t i = 0; i < points.size(); i += step) kept.push_back(points[i]);
  return kept;
}

TEST_P(Functions, CasesThatBrokeOtherLibraries) {
  expect_values("abs", DType::c64,
                {{{1e20F, 1e20F}, 0, 1.4142136e20}, {{2.5e-20F, -3e-20F}, 0, 3.9051248e-20}});
  for (const DType type : complex_types()) {
    EXPECT_EQ(apply("tanh", type, {{1000}}).front(), 1.0L);
    EXPECT_EQ(apply("sqrt", type, {{{-1, -0.0}}}).front(), Exact(0, -1));
    EXPECT_EQ(apply("pow", type, {{0, 2}}).front(), 0.0L);
    EXPECT_EQ(apply("pow", type, {{0, 0}}).front(), 1.0L);
  }
  if (has_f64()) expect_values("div", DType::c128, {{1, {1e300, 1e300}, {5e-301L, -5e-301L}}});
}

/// log |z|, from squares that are exact: each part is split into halves whose products fit.
long double exact_log_of_size(Exact z) {
  std::vector<long double> terms{-1};
  for (const long double part : {z.real(), z.imag()}) {
    const long double high = static_cast<float>(part);
    const long double low = part - high;
    terms.insert(terms.end(), {high * high, 2 * high * low, low * low});
  }
  // From the largest down, each sum cancels and so is exact, until it no longer matters.
  std::ranges::sort(terms, std::greater(), [](long double term) { return std::abs(term); });
  return std::log1p(std::accumulate(terms.begin(), terms.end(), 0.0L)) / 2;
}

TEST_P(Functions, TheRealPartOfALogarithmKeepsItsDigitsNearTheUnitCircle) {
  EXPECT_NEAR(exact_log_of_size({0.28, 0.96}), -2.6645e-17, 1e-21);
  for (const DType type : complex_types()) {
    Points points;
    for (const Exact z : {Exact(0.28, 0.96), Exact(-0.6, 0.8), Exact(1, 1e-10),
                          Exact(0.7071067811865475, 0.7071067811865475),
                          Exact(0.7071067811865475, -0.7071067811865476)}) {
      points.push_back({rounded(type, z)});
    }
    for (int i = 1; i < sized(12, 2000, 2000); ++i) {
      const long double radius = 1 + (i % 2) * std::ldexp(std::sin(i * 1.0L), -1 - i / 2 % 50);
      const long double angle = i % 3 == 0 ? std::ldexp(1.3L, -(i % 29)) : i;
      points.push_back({rounded(type, std::polar(radius, angle))});
    }
    const std::vector<Exact> values = apply("log", type, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const long double expected = exact_log_of_size(points[i].z);
      const long double unit = std::ldexp(1.0L, std::ilogb(expected) - (is_single(type) ? 23 : 52));
      ASSERT_LE(std::abs(values[i].real() - expected), 8 * unit) << to_string(type) << points[i].z;
    }
  }
}

TEST_P(Functions, ExpressionsThatAreHardToProveStillRun) {
  const std::vector<float> x{0.5};
  const auto value = [&](const std::string& text) {
    return evaluated(DType::f32, 1, text, {{"x", x}}).front().real();
  };
  EXPECT_NEAR(value("x+log(3-exp(abs(x)))"), 0.5 + std::log(3 - std::exp(0.5)), 1e-5);
  EXPECT_TRUE(std::isnan(value("x*sqrt(-exp(x))")));
  // Nothing can be said of this on any input, since the divisor is within rounding of zero.
  EXPECT_EQ(value("1/(x/(x-x))"), 0);
}

TEST_P(Functions, AnnexGAsWritten) {
  const std::map<std::string, Points> rules{
      {"mul", {{{inf, nan}, {1, 1}, inf}, {{inf, inf}, {0, 1}, inf}}},
      {"div", {{1, 0, inf}, {{1, 1}, {inf, nan}, 0}, {{nan, inf}, {1, 1}, inf}}},
      {"abs", {{{nan, -inf}, 0, inf}}},
      {"arg", {{{-0.0, 0}, 0, pi}, {{-1, -0.0}, 0, -pi}, {{0, -0.0}, 0, -0.0}}},
      {"sqrt",
       {{{-0.0, -0.0}, 0, {0, -0.0}},
        {{nan, inf}, 0, {inf, inf}},
        {{-inf, 1}, 0, {0, inf}},
        {{inf, nan}, 0, {inf, nan}}}},
      {"exp",
       {{{inf, 0}, 0, {inf, 0}},
        {{-inf, 2}, 0, {-0.0, 0}},
        {{nan, 0}, 0, {nan, 0}},
        {{1, inf}, 0, {nan, nan}}}},
      {"log",
       {{{-0.0, 0}, 0, {-inf, pi}},
        {{-inf, inf}, 0, {inf, 0.75 * pi}},
        {{nan, inf}, 0, {inf, nan}}}},
      {"sinh", {{{0, inf}, 0, {0, nan}}, {{-inf, 0}, 0, {-inf, 0}}}},
      {"cosh", {{{0, inf}, 0, {nan, 0}}, {{inf, 2}, 0, {-inf, inf}}}},
      {"tanh", {{{inf, 2}, 0, {1, -0.0}}, {{inf, nan}, 0, {1, 0}}}},
      {"acos",
       {{{0, 0}, 0, {pi / 2, -0.0}}, {{0, nan}, 0, {pi / 2, nan}}, {{-inf, 1}, 0, {pi, -inf}}}},
      {"acosh", {{{-0.0, 0}, 0, {0, pi / 2}}, {{-inf, inf}, 0, {inf, 0.75 * pi}}}},
      {"asinh", {{{1, inf}, 0, {inf, pi / 2}}, {{nan, 0}, 0, {nan, 0}}}},
      {"atanh", {{{1, 0}, 0, {inf, 0}}, {{inf, nan}, 0, {0, nan}}, {{nan, inf}, 0, {0, pi / 2}}}}};
  for (const DType type : complex_types()) {
    for (const auto& [function, points] : rules) expect_values(function, type, points);
  }
}

std::vector<long double> awkward_parts(DType type) {
  const bool single = is_single(type);
  std::vector<long double> parts{nan};
  for (const long double size :
       {0.0L, 0.5L, 1.0L, 2.0L, inf, pi / 2, single ? 88.9L : 709.9L, single ? 1e-30L : 1e-200L,
        single ? 3e38L : 1.7e308L, single ? 0x1p-149L : 0x1p-1074L}) {
    parts.insert(parts.end(), {size, -size});
  }
  return parts;
}

/// Adds the point, but not a complex power with |w log z| past `reach`, where all is left open.
void add_point(Points& points, const std::string& function, DType type, Exact z, Exact w,
               double reach) {
  if (function == "pow" && is_complex(type) && !(std::abs(w * std::log(z)) < reach)) return;
  points.push_back({z, w, exact_value(function, is_complex(type), z, w)});
}

TEST_P(Functions, SpecialValuesCutsAndExtremes) {
  for (const DType type : types()) {
    const std::vector<long double> parts = awkward_parts(type);
    for (const std::string& function : function_names) {
      const bool takes_two = function == "mul" || function == "div" || function == "pow";
      Points points;
      for (std::size_t i = 0; i < parts.size() * parts.size(); ++i) {
        const Exact first(parts[i % parts.size()], parts[i / parts.size()]);
        const Exact second(parts[i * 5 / 3 % parts.size()], parts[i * 8 / 11 % parts.size()]);
        const Exact w = takes_two ? rounded(type, is_complex(type) ? second : first.imag()) : 0;
        add_point(points, function, type, rounded(type, first), w, 50);
      }
      expect_values(function, type, thinned(points, sized(12, 1000, 1000)));
    }
  }
}

/// Of any size, or close to 1, to a multiple of pi / 2, or to where exp overflows.
long double random_part(std::mt19937_64& random, DType type) {
  std::uniform_real_distribution<double> unit(-1, 1);
  const double x = unit(random);
  const double spread = unit(random);
  const double nudge = std::ldexp(x, -static_cast<int>(random() % 60));
  const std::array<long double, 8> kinds{
      std::ldexp(x, static_cast<int>(spread * (is_single(type) ? 128 : 1024))),
      std::ldexp(x, static_cast<int>(spread * 30)),
      std::copysign(1, spread) + nudge,
      std::round(spread * 50) * pi / 2 + nudge,
      x * (is_single(type) ? 110 : 760),
      x,
      2 * x,
      4 * x};
  return kinds.at(random() % kinds.size());
}

TEST_P(Functions, RandomArgumentsOfEverySize) {
  std::mt19937_64 random(1);
  const int count = sized(6, 150, 400) * (thorough() ? 100 : 1);
  for (const DType type : types()) {
    const auto draw = [&] {
      return rounded(type, {random_part(random, type), random_part(random, type)});
    };
    for (const std::string& function : function_names) {
      Points points;
      for (int i = 0; i < count; ++i) {
        const Exact z = draw();
        add_point(points, function, type, z, draw(), 1000);
      }
      expect_values(function, type, points);
    }
  }
}

/// Rows such as "= cexp tonearest binary32 0x0p+0 0x1p+0 : 0x8.a514p-4 0xd.76aa4p-4 : inexact-ok".
Points glibc_points(const std::string& function, DType type) {
  const std::string start =
      "= c" + function + " tonearest binary" + (is_single(type) ? "32 " : "64 ");
  std::ifstream file(published("glibc/auto-libm-test-out-c" + function));
  Points points;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(start)) continue;
    std::array<std::array<long double, 4>, 2> fields{};
    std::istringstream words(line.substr(start.size()));
    for (auto& field : fields) {
      std::string word;
      for (std::size_t at = 0; words >> word && word != ":"; ++at) {
        field.at(at) = word == "plus_infty" ? inf : word == "minus_infty" ? -inf : std::stold(word);
      }
    }
    const auto [in, out] = fields;
    Point point{{in[0], in[1]}, {in[2], in[3]}, {out[0], out[1]}};
    // A rounded zero or infinity does not say how large the error may be.
    const Exact wide = exact_value(function, true, point.z, point.w);
    if (out[0] == 0 || std::isinf(out[0])) point.value.real(wide.real());
    if (out[1] == 0 || std::isinf(out[1])) point.value.imag(wide.imag());
    points.push_back(point);
  }
  return points;
}

TEST_P(Functions, GlibcVectors) {
  LOCUM_NEEDS(std::filesystem::exists(published("glibc")));
  for (const DType type : complex_types()) {
    for (const char* function :
         {"abs", "arg", "cos", "cosh", "exp", "pow", "sin", "sinh", "sqrt", "tan", "tanh"}) {
      const Points points = glibc_points(function, type);
      ASSERT_GT(points.size(), 10) << function;
      expect_values(function, type, thinned(points, sized(10, 1000, 1000)));
    }
  }
}

using BesselTable = std::map<std::pair<std::string, int>, Points>;

/// Each point's `w` is the size that its error is measured against.
BesselTable bessel_values() {
  BesselTable table;
  std::stringstream file;
  file <<
#include "elementwise/bessel_values.txt.inc"
      ;
  // More rows, from bessel_values.py with a number of repeats.
  if (const char* more = std::getenv("LOCUM_TEST_BESSEL_VALUES"))
    file << std::ifstream(more).rdbuf();
  std::string function;
  int order = 0;
  std::array<float, 2> z{};
  std::array<long double, 3> value{};
  while (file >> function >> order >> z[0] >> z[1] >> value[0] >> value[1] >> value[2]) {
    table[{function, order}].push_back({{z[0], z[1]}, value[2], {value[0], value[1]}});
  }
  EXPECT_TRUE(file.eof());
  return table;
}

TEST_P(Functions, BesselAndHankelAgreeWithMpmath) {
  const BesselTable table = bessel_values();
  ASSERT_EQ(table.size(), 15);
  for (const DType type : {DType::c128, DType::c64}) {
    if (type == DType::c64 ? has_f64() && !on_cpu_plugin() && !thorough() : !has_f64()) continue;
    const Array one = array_of(type, {{1}}, &Point::z);
    for (const auto& [which, all] : table) {
      const auto& [function, order] = which;
      const Points points = thinned(all, sized(4, 10000, 10000));
      const Array z = array_of(type, points, &Point::z);
      const bool is_j = function == "besselj";
      const std::vector<Exact> values =
          evaluated(type, points.size(), "p*besselj(n, a) + (1-p)*hankel1(m, b)",
                    {{"p", is_j},
                     {"n", order},
                     {"m", is_j ? 0 : order},
                     {"a", is_j ? z : one},
                     {"b", is_j ? one : z}});
      for (std::size_t i = 0; i < points.size(); ++i) {
        const auto [at, size, value] = points[i];
        if (!std::isfinite(std::abs(rounded(type, value)))) continue;
        EXPECT_LE(std::abs(values[i] - value), type == DType::c64
                                                   ? 1e-5L * size.real() + 0x1p-126L
                                                   : 1e-12L * size.real() + 0x1p-1070L)
            << function << '(' << order << ", " << at << ") is " << values[i] << ", not " << value;
      }
    }
  }
}

}  // namespace
}  // namespace locum::test
