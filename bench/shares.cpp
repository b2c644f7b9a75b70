// A job shared by two of the tests' scripted devices, of speeds 1 and 3, beside its ideal time.
#include <cstdio>

#include "core/toy.hpp"
#include "median.hpp"

namespace locum::test {
namespace {

TEST_F(Paced, SpeedsOfOneAndThree) {
  const ScopedVariable paces("LOCUM_TEST_PACES=1500 500 0");
  const double ideal = 1e-6 * static_cast<double>(long_toy().x.size()) / (1 / 1500.0 + 1 / 500.0);
  for (const char* devices : {"near:0+near:1", "far:0+far:1"}) {
    Runtime runtime(strict(devices));
    const double seconds =
        bench::median_seconds(5, [&] { EXPECT_EQ(shares(run(runtime, long_toy())).size(), 2); });
    std::printf("| %s | %.3f of the ideal time |\n", devices, seconds / ideal);
  }
}

}  // namespace
}  // namespace locum::test
