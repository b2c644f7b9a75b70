// Property tests where RapidCheck is not to be had. They draw as many cases, but do not shrink one.
#include <gtest/gtest.h>

#include <random>

#include "support/property.hpp"

namespace locum::test {

static std::mt19937_64 draws;

std::int64_t Draw::between(std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(draws() % static_cast<std::uint64_t>(high - low + 1));
}

void check_property(int count, const std::function<void()>& property) {
  draws.seed(20260101 + GTEST_FLAG_GET(random_seed));
  for (int attempt = 0; attempt < count && !testing::Test::HasFailure(); ++attempt) {
    SCOPED_TRACE("case " + std::to_string(attempt));
    property();
  }
}

}  // namespace locum::test
