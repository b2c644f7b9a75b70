// The kernels' known answers must fail a plugin that is wrong.
#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

using testing::HasSubstr;

Runtime flawed_runtime(const std::string& variant = "") {
  return Runtime({.backend = "flawed",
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

}  // namespace
}  // namespace locum::test
