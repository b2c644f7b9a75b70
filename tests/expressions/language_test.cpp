// What expressions mean, and how mistakes are told, whatever the device.
#include <cfenv>

#include "locum/kernel.hpp"
#include "locum/locum.hpp"
#include "support/harness.hpp"
#include "support/system.hpp"

namespace locum::test {
namespace {

using Complex = std::complex<double>;
using testing::ElementsAre;
using testing::HasSubstr;

class Language : public testing::Test {
 protected:
  Expression parsed(std::string_view text) const { return parse_expression(text, operands); }

  Complex value(std::string_view text) {
    std::vector<Complex> output(1);
    evaluate_into(runtime, text, operands, output);
    return output.front();
  }

  std::string mistake(std::string_view text) {
    const Error error = error_of([&] { evaluate(runtime, text, operands); });
    EXPECT_EQ(error.outcome(), Outcome::bad_argument);
    EXPECT_EQ(error.report().kernel, "elementwise");
    return error.what();
  }

  Runtime runtime{{.backend = "cpu", .strict = true}};
  std::vector<float> f{2};
  std::vector<double> d{3};
  std::vector<std::complex<float>> c{{0, 1}};
  std::vector<Complex> z{{3, 4}};
  std::vector<NamedOperand> operands{{"f", f},      {"d", d},
                                     {"c", c},      {"z", z},
                                     {"half", 0.5}, {"strong", ArrayView(d.data(), Dims{})}};
};

std::string repeated(std::string_view part, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += part;
  return text;
}

TEST_F(Language, PrecedenceIsPythons) {
  const std::pair<const char*, Complex> cases[] = {{"1 + d*2", 7},
                                                   {"d - 2 - 1", 0},
                                                   {"d/2/3", 0.5},
                                                   {"-f**2", -4},
                                                   {"f**-1", 0.5},
                                                   {"f**d**2", 512},
                                                   {"f*-d", -6},
                                                   {"+-+f", -2},
                                                   {"(1 + d)*2", 8},
                                                   {"pow(d, f)", 9},
                                                   {" .5e1\t+\n1.", 6},
                                                   {"1e1J * half", {0, 5}},
                                                   {"c**2", -1},
                                                   {"z**3", {-117, 44}},
                                                   {"abs(z)", 5},
                                                   {"(-d)**3", -27},
                                                   {"z**0", 1},
                                                   {"z**1", {3, 4}},
                                                   {"cos(pi)", -1},
                                                   {"conj(z)*z", 25},
                                                   {"real(z) + imag(d)", 3},
                                                   {"(0*z)**2", 0},
                                                   {"sqrt(-4 + 0j)", {0, 2}},
                                                   {"1 - z", {-2, -4}}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(value(text), expected) << text;
}

TEST_F(Language, TypesPromoteAsInNumPy2) {
  using enum DType;
  const std::pair<const char*, DType> cases[] = {
      {"f*2", f32},           {"f*half", f32},        {"f*1j", c64},     {"f + (1 + 2j)/3", c64},
      {"f + d", f64},         {"f + c", c64},         {"d + c", c128},   {"f + z", c128},
      {"f*strong", f64},      {"abs(c)", f32},        {"arg(z)*f", f64}, {"real(c) + imag(c)", f32},
      {"sqrt(-f)", f32},      {"conj(d)", f64},       {"c**half", c64},  {"f**c", c64},
      {"2**f", f32},          {"1 + 2", f64},         {"2j", c128},      {"f*sqrt(2)", f32},
      {"besselj(2, f)", f32}, {"hankel1(0, f)", c64}, {"arg(-f)", f32},  {"imag(f)", f32}};
  for (const auto& [text, type] : cases) {
    EXPECT_EQ(evaluate(runtime, text, operands).dtype(), type) << text;
  }
  EXPECT_TRUE(std::isnan(value("sqrt(-d)").real()));
  EXPECT_EQ(value("f*0.1").real(), 2 * 0.1F);
  EXPECT_EQ(evaluate(runtime, "2**10", {}).item<double>(), 1024);
}

TEST_F(Language, BesselFunctionsOfRealsAndOfZero) {
  EXPECT_NEAR(value("besselj(-3, d)").real(), -0.30906272225525164, 1e-15);
  EXPECT_NEAR(value("besselj(1 + 2, -3)").real(), -0.30906272225525164, 1e-15);
  EXPECT_NEAR(value("hankel1(0, d)").imag(), 0.37685001001279038, 1e-15);
  EXPECT_EQ(value("besselj(0, 0*z)"), 1.0);
  EXPECT_EQ(value("besselj(5, 0*z)"), 0.0);
  EXPECT_EQ(value("hankel1(1, 0*z)"), Complex(0, -INFINITY));
  // The two sides of the cut.
  EXPECT_NEAR(value("hankel1(0, -d + 0j)").real(), 0.26005195490193345, 1e-15);
  EXPECT_NEAR(value("hankel1(0, conj(-d + 0j))").real(), -3 * 0.26005195490193345, 1e-15);
}

TEST_F(Language, AMistakeIsShownAtItsColumn) {
  EXPECT_EQ(mistake("f + * d"),
            "column 5: expected a number, a name or '(', and found '*'\n  f + * d\n      ^");
  const std::pair<std::string_view, const char*> cases[] = {
      {"", "column 1: expected a number"},
      {"f +", "column 4: expected a number, a name or '(', and found the end"},
      {"(f", "column 3: expected an operator or ')'"},
      {"f)", "column 2: ')' has no '('"},
      {"f d", "column 3: expected an operator"},
      {"2f", "column 2: expected an operator"},
      {"f^2", "a**b"},
      {"f + q", "column 5: no operand is named 'q'"},
      {"2*i", "1j"},
      {"f + gamma(f)", "column 5: no function is named 'gamma'; there are where, clip"},
      {"cast(f)", "no function"},
      {"exp + 1", "column 5: expected '(' after exp"},
      {"exp(f, d)", "column 6: exp takes one argument"},
      {"pow(f)", "column 6: pow takes two arguments"},
      {"1e999", "column 1: the number is out of"},
      {"f + .", "column 5"},
      {"f + \xCF\x80", "column 5"},
      {{"f\0 + 1", 6}, "column 2"},
      {"f; #include", "column 2"},
      {"1 + besselj(101, z)", "column 5: the order of besselj"},
      {"besselj(0.5, z)", "order"},
      {"besselj(d, z)", "order"},
      {"besselj(0/0, z)", "order"},
      {"hankel1(2, z)", "0 or 1"}};
  for (const auto& [text, part] : cases) EXPECT_THAT(mistake(text), HasSubstr(part));
}

TEST_F(Language, LimitsAreExact) {
  const int deepest = Expression::max_nesting;
  EXPECT_EQ(value(repeated("(", deepest) + "d" + repeated(")", deepest)), 3.0);
  for (const char* opening : {"(", "-", "exp(", "d**"}) {
    EXPECT_THAT(mistake(repeated(opening, deepest + 1) + "d"), HasSubstr("deeper than 100"));
  }
  EXPECT_EQ(value("z" + repeated("+z", Expression::max_steps - 1)), z[0] * 1024.0);
  EXPECT_THAT(mistake("d" + repeated("+d", Expression::max_steps)), HasSubstr("1024 steps"));
  EXPECT_THAT(mistake("d" + repeated("+1", 600)), HasSubstr("1024 steps"));
  EXPECT_EQ(value("d" + repeated(" ", Expression::max_text_bytes - 1)), 3.0);
  EXPECT_THAT(mistake(repeated("(", 1'000'000)), HasSubstr("the limit is 16384"));

  const std::vector<double> ones(Expression::max_arrays + 1, 1);
  Expression sum = 0;
  for (int i = 0; i < Expression::max_arrays; ++i) sum = sum + ArrayView(&ones[i], {1});
  EXPECT_EQ(evaluate(runtime, sum).item<double>(), 32);
  EXPECT_THAT(error_of([&] { evaluate(runtime, sum + ones); }).what(), HasSubstr("32 arrays"));
}

TEST_F(Language, ASharedPartIsComputedOnce) {
  Expression doubled = d;
  for (int i = 0; i < 200; ++i) doubled = doubled + doubled;
  EXPECT_EQ(evaluate(runtime, doubled).item<double>(), 3 * 0x1p200);
  operands.push_back({"part", parsed("d + 1")});
  EXPECT_EQ(value("part*part"), 16.0);
}

TEST_F(Language, OperandsAreChecked) {
  const auto message = [&](const std::vector<NamedOperand>& named) -> std::string {
    return error_of([&] { evaluate(runtime, "a + b", named); }).what();
  };
  const std::vector<float> six(6);
  const std::vector<int> integers(6);
  EXPECT_THAT(message({{"a", six}, {"b", ArrayView(six.data(), {2, 3})}}),
              HasSubstr("column 3: the shapes (6,) and (2, 3) do not broadcast"));
  EXPECT_THAT(message({{"a", 1}, {"a", 2}}), HasSubstr("two operands are named 'a'"));
  EXPECT_THAT(message({{"a b", 1}}), HasSubstr("cannot name"));
  EXPECT_THAT(message({{"a", ArrayView(static_cast<float*>(nullptr), {2})}, {"b", 1}}),
              HasSubstr("null"));
  EXPECT_THAT(error_of([&] { Expression(integers) + (1LL << 31); }).what(),
              HasSubstr("out of the range of i32"));
  EXPECT_EQ(evaluate(runtime, ArrayView(six.data(), {0, 1}) + six).shape(), (Dims{0, 6}));
}

TEST_F(Language, LogicAndSubscriptsFollowPython) {
  const std::vector<std::int32_t> six{0, 1, 2, 3, 4, 5};
  const std::vector<NamedOperand> named{{"a", ArrayView(six.data(), {2, 3})}};
  const auto value = [&](const char* text) {
    const Resident result = evaluate(runtime, astype(parse_expression(text, named), DType::i32));
    return std::vector(result.values<std::int32_t>().begin(), result.values<std::int32_t>().end());
  };
  using testing::ElementsAre;
  EXPECT_THAT(value("a[1] | 8 ^ 3 & 6 + 1"), ElementsAre(11, 15, 15));
  EXPECT_THAT(value("-a[0, ::-1] // 2 * 3 % 4"), ElementsAre(1, 1, 0));
  EXPECT_THAT(value("a[..., -1] & 1 == 1"), ElementsAre(0, 1));
  EXPECT_THAT(value("a[:, None, 0] + ~a[0, 1:99]"), ElementsAre(-2, -3, 1, 0));
  for (const auto& [text, cause] : std::vector<std::pair<const char*, const char*>>{
           {"0 < a < 3", "column 7: comparisons do not chain"},
           {"a / 2 ^ 2", "a power is written a**b"},
           {"a = 2", "is written a==b"},
           {"a[2]", "column 2: there is no index 2 in an axis of length 2"},
           {"a[0, 0, 0]", "too many indices"},
           {"a[::0]", "must not be 0"},
           {"a[a]", "expected an index"},
           {"pi[0]", "only an array"},
           {"(a > 1) - (a > 2)", "'-' does not take bool"},
           {"a ** -1", "no negative powers"},
           {"f32(a * 1j)", "would drop the imaginary part"},
           {"where(a, 1)", "where takes three arguments"}}) {
    EXPECT_THAT(error_of([&, text = text] { parse_expression(text, named); }).what(),
                HasSubstr(cause));
  }
  EXPECT_THAT(error_of([&] {
                evaluate_into(runtime, "a / 2", named, Array(DType::i32, {2, 3}));
              }).what(),
              HasSubstr("without a cast"));
}

TEST_F(Language, OutputsAreCheckedBroadcastAndConverted) {
  std::vector<float> output(3, -1);
  std::vector<int> integers(3);
  const auto message = [&](const Expression& expression, const MutableView& into) -> std::string {
    return error_of([&] { evaluate_into(runtime, expression, into); }).what();
  };
  EXPECT_THAT(message(z, output), HasSubstr("c128 cannot go in an output of f32"));
  EXPECT_THAT(message(d, integers), HasSubstr("output of i32"));
  EXPECT_THAT(message(output, f), HasSubstr("(3,) does not fit an output of shape (1,)"));
  EXPECT_THAT(message(d, MutableView(output.data(), {3}, {0})), HasSubstr("overlap"));
  EXPECT_THAT(message(d, MutableView(output.data(), {2, 2}, {1, 1})), HasSubstr("overlap"));
  EXPECT_THAT(message(d, MutableView(static_cast<float*>(nullptr), {3})), HasSubstr("null"));
  EXPECT_THAT(output, ElementsAre(-1, -1, -1));
  evaluate_into(runtime, parsed("1/d"), output);
  EXPECT_THAT(output, ElementsAre(1 / 3.0F, 1 / 3.0F, 1 / 3.0F));
  evaluate_into(runtime, parsed("d*1e300"), output);
  EXPECT_EQ(output[2], INFINITY);
}

TEST_F(Language, NumbersDoNotFollowTheHostsRoundingMode) {
  const char* const text = "d*(0.1 + 1/3) + f*0.7";
  const Complex usual = value(text);
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    const Complex odd = value(text);
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(odd, usual);
  }
  std::feclearexcept(FE_ALL_EXCEPT);  // A flag that is already up would trap at once.
  trap_float_errors(true);
  const Complex infinite = value("1/0 + f*1e300");
  trap_float_errors(false);
  EXPECT_EQ(infinite.real(), INFINITY);
}

/// Cuts a stage as a device with very little memory would.
class Cramped final : public Stage {
 public:
  Cramped(Stage& stage, double bytes) : stage_(stage), bytes_(bytes) {}

  const Program& program() const override { return stage_.program(); }
  bool done() const override { return stage_.done(); }
  Work remaining() const override { return stage_.remaining(); }
  Fault spot_check(const Task&, const Sample&) const override { return std::nullopt; }
  void advance() override { stage_.advance(); }
  void cut(const Work& limit, Task& task) override {
    // The limit changes from task to task, as it does on a fallback.
    const double bytes = bytes_ * (1 + tasks_++ % 3);
    stage_.cut({limit.operations, bytes}, task);
    const ArrayView& output = task.operands.front().view;
    EXPECT_TRUE(output.size() == 1 ||
                static_cast<double>(output.size() * size_of(output.dtype())) < bytes);
  }

 private:
  Stage& stage_;
  double bytes_;
  int tasks_ = 0;
};

TEST_F(Language, TasksOfAnySizeCoverTheOutput) {
  const std::vector<Program> programs = registered_programs();
  const auto program = std::ranges::find(programs, "elementwise", &Program::kernel);
  for (const double bytes : {1, 60, 100, 200, 400}) {
    for (const Case& known : program->cases()) {
      Cramped stage(*known.stage, bytes);
      const Control control;
      Job(runtime, control, program->kernel, DType::c64, {}).run(stage);
      EXPECT_EQ(known.verify(), std::nullopt) << known.name << ' ' << bytes;
    }
  }
}

TEST_F(Language, ALongCallCanBeStopped) {
  std::vector<Complex> output(4'000'000);
  std::stop_source stop;
  const Control control{.stop = stop.get_token(), .progress = [&](double) { stop.request_stop(); }};
  const Error error = error_of([&] { evaluate_into(runtime, hankel1(0, z), output, {control}); });
  EXPECT_EQ(error.outcome(), Outcome::cancelled);
  EXPECT_EQ(output.back(), 0.0);
}

}  // namespace
}  // namespace locum::test
