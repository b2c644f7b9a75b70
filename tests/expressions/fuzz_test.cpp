// Seeded random texts: whole, and with damage.
#include <cstring>
#include <random>

#include "elementwise/error_bounds.hpp"
#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

using detail::concat;

const int rounds = std::getenv("LOCUM_TEST_LONG") != nullptr ? 100 : 1;

class Fuzz : public testing::Test {
 protected:
  Fuzz() {
    for (int i = 0; i < 300; ++i) {
      f.push_back(static_cast<float>(number()));
      d.push_back(number());
      c.emplace_back(number(), number());
      z.emplace_back(number(), number());
    }
    operands = {{"f", f}, {"d", d}, {"c", c}, {"z", z}, {"k", 1.5}};
  }

  double number() { return static_cast<double>(random() % 4001) / 1000 - 2; }
  std::string one_of(const Strings& choices) { return choices[random() % choices.size()]; }

  struct Formula {
    std::string text;
    Expression stepwise;  ///< With every operation on arrays already evaluated, by itself.
    bool is_number;
  };

  Formula formula(int depth) {
    if (depth == 0 || random() % 8 == 0) {
      const std::string text = one_of({"f", "d", "c", "z", "f", "c", "k", "2", "0.25", "3j"});
      return {text, parse_expression(text, operands), text.find_first_of("fdcz") != 0};
    }
    const Formula p = formula(depth - 1);
    const bool binary = random() % 2 == 0;
    const Formula q = binary ? formula(depth - 1) : p;
    const std::string sign = one_of({"+", "-", "*", "/", "+", "-", "*", "**"});
    const std::string function = one_of(
        {"-",   "conj", "real", "imag", "abs",  "arg",  "sqrt", "exp",   "log",   "sin",  "cos",
         "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh"});
    const auto written = [&](const std::string& a, const std::string& b) {
      return binary ? concat('(', a, ')', sign, '(', b, ')') : concat(function, '(', a, ')');
    };
    const Expression step =
        parse_expression(written("p", "q"), {{"p", p.stepwise}, {"q", q.stepwise}});
    const bool is_number = p.is_number && q.is_number;
    return {written(p.text, q.text), is_number ? step : evaluate(runtime, step), is_number};
  }

  std::mt19937 random{1};
  Runtime runtime{{.backend = "cpu", .strict = true}};
  std::vector<float> f;
  std::vector<double> d;
  std::vector<std::complex<float>> c;
  std::vector<std::complex<double>> z;
  std::vector<NamedOperand> operands;
};

TEST_F(Fuzz, OnePassGivesWhatSeparateStepsDo) {
  for (int round = 0; round < 150 * rounds; ++round) {
    const Formula made = formula(5);
    ASSERT_EQ(parse_expression(made.text, operands).dtype(), made.stepwise.dtype()) << made.text;
    std::array<std::vector<std::complex<double>>, 2> results{z, z};
    evaluate_into(runtime, made.text, operands, results[0]);
    evaluate_into(runtime, made.stepwise, results[1]);
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    for (std::size_t i = 0; i < z.size(); ++i) {
      ASSERT_TRUE(same(results[0][i].real(), results[1][i].real()) &&
                  same(results[0][i].imag(), results[1][i].imag()))
          << made.text << " at " << i;
    }
  }
}

// The CPU's results stand for a right device's.
TEST_F(Fuzz, ChecksPassWhatIsRightAndCatchMostOfWhatIsNot) {
  const std::array awkward{0.0,
                           -0.0,
                           1.0,
                           -1.0,
                           1e-40,
                           1e-20,
                           1e20,
                           3e38,
                           88.5,
                           1e300,
                           1e-310,
                           1.5707963267948966,
                           double{INFINITY},
                           double{NAN}};
  const auto draw = [&] {
    return random() % 3 == 0 ? number() : awkward.at(random() % awkward.size());
  };
  constexpr int moderate = 12;
  for (std::size_t i = moderate; i < z.size(); ++i) {
    f[i] = static_cast<float>(d[i] = draw());
    c[i] = z[i] = {draw(), draw()};
  }
  int tried = 0;
  int caught = 0;
  for (int round = 0; round < 150 * rounds; ++round) {
    std::string text = formula(round % 4).text;
    if (round % 10 == 0)
      text = concat(one_of({"besselj(0,", "besselj(-31,", "hankel1(1,"}), text, ')');
    const Expression expression = parse_expression(text, operands);
    const ew::Code code = ew::compile(expression, expression.dtype());
    Array right(expression.dtype(), {std::ssize(z)});
    Array wrong(expression.dtype(), {std::ssize(z)});
    evaluate_into(runtime, expression, right);
    evaluate_into(runtime, right * 1.002, wrong);
    std::vector<ArrayView> views{right};
    for (const Input& array : code.arrays) views.push_back(array.view());
    for (std::int64_t i = 0; i < right.size(); i += i < moderate ? 1 : 1 + round % 9) {
      std::vector<ew::Expected> room;
      const ew::Expected expected = ew::expected_element(code.steps, views, i, room);
      ASSERT_EQ(ew::check_element(expected, right, i), std::nullopt)
          << text << " of " << z[i] << ' ' << d[i];
      if (i >= moderate || !std::isnormal(std::abs(ew::element_at(right, i).number))) continue;
      ++tried;
      caught += ew::check_element(expected, wrong, i).has_value();
    }
  }
  EXPECT_GT(caught, 0.9 * tried);
}

TEST_F(Fuzz, DamagedTextRunsOrIsRefusedAtAColumn) {
  const Strings pieces{"(",  ")",     ",",      "**",  "*",        "-",        ".",          "e",
                       "j",  "1e308", "1e-400", " ",   "pow(",     "besselj(", "hankel1(1,", "100",
                       "\"", "\\",    "/*",     "\n#", "\xE2\x82", "_"};
  int ran = 0;
  int refused = 0;
  for (int round = 0; round < 100 * rounds; ++round) {
    const std::string whole = formula(3).text;
    for (int attempt = 0; attempt < 40; ++attempt) {
      std::string text = whole;
      for (auto edits = 1 + random() % 3; edits > 0; --edits) {
        const std::string piece = random() % 4 == 0
                                      ? std::string(random() % 2, static_cast<char>(random()))
                                      : one_of(pieces);
        const std::size_t at = random() % (text.size() + 1);
        text.replace(at, random() % 3, piece);
      }
      // Without a final zero, so that a sanitizer sees any read past the end.
      const std::vector<char> exact(text.begin(), text.end());
      try {
        evaluate(runtime, {exact.data(), exact.size()}, operands);
        ++ran;
      } catch (const Error& error) {
        const std::string message = error.what();
        ASSERT_EQ(error.outcome(), Outcome::bad_argument) << text;
        ASSERT_TRUE(message.starts_with("column ")) << message;
        ASSERT_LE(std::stoul(message.substr(7)) - 1, text.size()) << message;
        ASSERT_TRUE(std::ranges::all_of(
            message, [](char one) { return one == '\n' || (one >= ' ' && one <= '~'); }));
        ++refused;
      }
    }
  }
  EXPECT_GT(ran, 100);
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace locum::test
