// The kernels' known answers must fail a plugin that is wrong.
#include <random>

#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

using testing::HasSubstr;

Runtime flawed_runtime(const std::string& variant = "", const char* backend = "flawed") {
  return Runtime({.backend = backend,
                  .strict = true,
                  .plugin_path = {{LOCUM_TEST_PLUGINS}},
                  .cache_dir = scratch_folder("proofs"),
                  .log_level = LogLevel::off,
                  .variant = variant});
}

TEST(Proofs, DoctorFailsEachFlawedGemmAndPassesTheRightOne) {
  Runtime runtime = flawed_runtime();
  const Diagnosis diagnosis = doctor(runtime);
  EXPECT_FALSE(diagnosis.healthy);
  const auto gemm = std::ranges::find(diagnosis.programs, "c128", &Diagnosis::Program::key);
  ASSERT_NE(gemm, diagnosis.programs.end());
  ASSERT_EQ(gemm->attempts.size(), 7);
  for (const Attempt& attempt : gemm->attempts) {
    EXPECT_EQ(attempt.outcome, attempt.variant == "right" ? Outcome::ok : Outcome::wrong_result)
        << attempt.variant << ": " << attempt.message;
  }
}

/// Expects the proof, and not the later spot check, to refuse the variant.
void expect_unproved(const std::string& text, const std::string& variant) {
  Runtime runtime = flawed_runtime(variant);
  const std::vector<double> x{1};
  const Error error = error_of([&] { evaluate(runtime, text, {{"x", x}, {"y", x}}); });
  ASSERT_EQ(error.report().attempts.size(), 1) << text << " by " << variant;
  EXPECT_EQ(error.report().attempts[0].outcome, Outcome::wrong_result) << text;
  EXPECT_THAT(error.report().attempts[0].message, HasSubstr("known answer")) << text;
}

TEST(Proofs, AnExpressionThatIsWildNearOneIsProvedOnOtherNumbers) {
  for (const char* text : {
           "1/exp(exp(exp(exp(abs(x)+1)+2)*3)*4)",    // Overflows.
           "2*acosh(abs(sin(x))*100)",                // Leaves the domain.
           "x+log(-1-abs(x))",                        // Likewise, unless a number is negative.
           "sin(exp(exp(exp(exp(x*x+1)+1)+1)*1))*x",  // Has no digits left.
       }) {
    for (const char* variant : {"zeros", "sevens", "nan"}) expect_unproved(text, variant);
  }
}

TEST(Proofs, AnExpressionWithOneValueMustGiveThat) {
  expect_unproved("sin(x)-sin(x)", "sevens");
  expect_unproved("sin(x)-sin(x)", "nan");
  expect_unproved("x*sqrt(-exp(x))", "sevens");
  expect_unproved("x*sqrt(-exp(x))", "zeros");
}

TEST(Proofs, AReleasedPluginIsPassedOverForNewOperations) {
  Runtime runtime = flawed_runtime();
  const std::vector<double> x{1, 2};
  for (const auto& call :
       std::vector<std::function<void()>>{[&] { evaluate(runtime, locum::floor(x)); },
                                          [&] { evaluate(runtime, astype(x, DType::u8)); }}) {
    EXPECT_THAT(story(error_of(call).report()), testing::ElementsAre(HasSubstr("unsupported")));
  }
}

class Drifting : public testing::Test {
 protected:
  Drifting() : values(3000) {
    std::mt19937 random(1);
    for (float& value : values) value = static_cast<float>(random() % 4001) / 1000 - 2;
  }

  std::vector<float> values;
  const ArrayView rows{values.data(), {100, 30}};
};

TEST_F(Drifting, SpotChecksCatchWhatGoesWrongAfterTheProof) {
  using enum Reduction;
  const auto expect_caught = [](const std::function<void(Runtime&)>& call) {
    Runtime runtime = flawed_runtime("drifts", "drifting");
    const Error error = error_of([&] { call(runtime); });
    EXPECT_THAT(story(error.report()), testing::ElementsAre("drifting:0 drifts wrong_result"));
    EXPECT_THAT(error.what(), testing::Not(HasSubstr("known answer")));
  };
  const Expression whole = astype(rows, DType::i32) * 3 + astype(rows, DType::i32) % 2 + 1;
  expect_caught([&](Runtime& runtime) { evaluate(runtime, (astype(rows, DType::i8) | 4) * 3); });
  expect_caught([&](Runtime& runtime) { reduce_expression(runtime, max, whole, {.axis = 1}); });
  for (const Reduction reduction : {sum, prod, min, mean, var, Reduction::std, norm}) {
    SCOPED_TRACE(to_string(reduction));
    expect_caught([&](Runtime& runtime) {
      reduce_expression(runtime, reduction, exp(rows * 0.25), {.axis = 1});
    });
  }
  expect_caught(
      [&](Runtime& runtime) { reduce_expression(runtime, sum, exp(rows.slice(0, 0, 30) * 0.25)); });
}

TEST_F(Drifting, RoundingRaisesNoAlarm) {
  Runtime runtime = flawed_runtime("faithful", "drifting");
  for (const char* text :
       {"x*0.1 + x - 1.1*x", "floor(x*10) % 3", "sqrt(x)", "1/round(x)", "x*3 > 1.5", "exp(40*x)",
        "u8(x*100) // i8(x)", "x // 0.01", "tan(1000*x)", "exp(1j*x)", "where(x > 0, log2(x), -x)",
        "maximum(x*x, 1e-40*x)", "atan2(x - x, x)"}) {
    const Expression x = parse_expression(text, {{"x", rows}});
    evaluate(runtime, x);
    for (int code = 0; code <= static_cast<int>(Reduction::all); ++code) {
      const auto reduction = static_cast<Reduction>(code);
      const bool orders = reduction >= Reduction::min && reduction <= Reduction::argmax;
      if (reduction == Reduction::dot || reduction == Reduction::vdot ||
          (orders && x.dtype() == DType::c64))
        continue;
      for (const Dims& axes : {Dims{0}, Dims{1}, Dims{0, 1}}) {
        const ReduceOptions options{.skip_nan = axes[0] == 1};
        EXPECT_EQ(reduce_expression(runtime, reduction, x, options, axes).report().device,
                  "drifting:0");
      }
    }
  }
}

}  // namespace
}  // namespace locum::test
