// A program with its own xerbla_, which throws as Octave's does.
#include <stdexcept>

#include "locum/visibility.h"
#include "support/harness.hpp"

extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
            const float*, const int*, const float*, const int*, const float*, float*, const int*);

LOCUM_VISIBLE void xerbla_(const char* routine, const int* position, std::size_t length) {
  throw std::invalid_argument(std::string(routine, length) + std::to_string(*position));
}
}

namespace locum::test {
namespace {

TEST(Xerbla, MayThrowThroughTheLibrary) {
  const int one = 1, zero = 0;
  float x = 7;
  EXPECT_THAT([&] { sgemm_("N", "N", &one, &one, &one, &x, &x, &one, &x, &one, &x, &x, &zero); },
              testing::ThrowsMessage<std::invalid_argument>(testing::StrEq("SGEMM 13")));
  EXPECT_EQ(x, 7);
}

}  // namespace
}  // namespace locum::test
