#include "devices/on_device.hpp"

namespace locum::test {
namespace {

using KnownAnswers = OnDevice;
LOCUM_FOR_EACH_VARIANT(KnownAnswers);

TEST_P(KnownAnswers, EveryRegisteredProgramPasses) {
  int passed = 0;
  for (const Diagnosis::Program& program : doctor(runtime()).programs) {
    for (const Attempt& attempt : program.attempts) {
      if (attempt.outcome == Outcome::unsupported && !on_cpu_plugin()) continue;
      // Only GEMM has this variant, so the other kernels run all of theirs.
      if (GetParam() == "mma" && program.kernel != "gemm") continue;
      EXPECT_EQ(attempt.outcome, Outcome::ok) << program.key << ": " << attempt.message;
      EXPECT_EQ(attempt.variant, GetParam());
      ++passed;
    }
  }
  EXPECT_GT(passed, 0);
}

}  // namespace
}  // namespace locum::test
