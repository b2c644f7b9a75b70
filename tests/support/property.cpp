#include "support/property.hpp"

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace locum::test {

std::int64_t Draw::between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

void check_property(int count, const std::function<void()>& property) {
  rc::detail::TestParams params;
  params.seed = 20260101 + GTEST_FLAG_GET(random_seed);
  params.maxSuccess = count;
  const auto attempt = [&] {
    testing::TestPartResultArray failures;
    {
      const testing::ScopedFakeTestPartResultReporter intercept(&failures);
      property();
    }
    if (failures.size() > 0) RC_FAIL(failures.GetTestPartResult(0).message());
  };
  const auto result = rc::detail::checkTestable(attempt, rc::detail::TestMetadata(), params);
  std::ostringstream description;
  rc::detail::printResultMessage(result, description);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << description.str();
}

}  // namespace locum::test
