// Every registered program passes its known answers on the device.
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
      // A program without this variant runs all of its own.
      const bool has_mma = program.kernel == "gemm" || program.key.starts_with("sweep/");
      if (GetParam() == "mma" && !has_mma) continue;
      EXPECT_EQ(attempt.outcome, Outcome::ok) << program.key << ": " << attempt.message;
      EXPECT_EQ(attempt.variant, GetParam());
      ++passed;
    }
  }
  EXPECT_GT(passed, 0);
}

}  // namespace
}  // namespace locum::test
