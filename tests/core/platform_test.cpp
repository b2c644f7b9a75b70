// What platform/ promises on every system.
#include <cstring>
#include <thread>

#include "platform/channel.hpp"
#include "platform/float_mode.hpp"
#include "platform/numbers.hpp"
#include "support/harness.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace locum::test::platform {
namespace {

using namespace std::chrono_literals;

void flush_subnormals(bool on) {
#ifdef __aarch64__
  asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{on} << 24));
#else
  _mm_setcsr(on ? _mm_getcsr() | 0x8040 : _mm_getcsr() & ~0x8040U);
#endif
}

bool keeps_subnormals() {
  volatile float least = std::numeric_limits<float>::min();
  least = least / 4;
  least = least * 4;
  return least == std::numeric_limits<float>::min();
}

TEST(FloatMode, KeepsSubnormalsForAHostThatFlushesThem) {
  flush_subnormals(true);
  std::vector<bool> kept;
  {
    os::DefaultFloatMode mode;
    kept.push_back(keeps_subnormals());
    mode.as_host([&] { kept.push_back(keeps_subnormals()); });
    kept.push_back(keeps_subnormals());
  }
  kept.push_back(keeps_subnormals());
  flush_subnormals(false);
  EXPECT_THAT(kept, testing::ElementsAre(true, false, true, false));
}

TEST(Channel, LosesNothingWhenItIsFull) {
  std::string sent(5'000'000, '\0');
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = static_cast<char>(i % 251);
  os::SocketPair pair;
  std::string_view rest = sent;
  while (const std::ptrdiff_t count = os::send_some(pair.ours.get(), rest)) {
    ASSERT_GT(count, 0);
    rest.remove_prefix(count);
  }
  ASSERT_FALSE(rest.empty());
  const std::jthread sender([&, ours = std::move(pair.ours)]() mutable {
    for (std::ptrdiff_t count = 0; count >= 0 && !rest.empty();
         count = os::send_some(ours.get(), rest)) {
      rest.remove_prefix(count);
      if (rest.empty()) break;
    }
    ours = os::Descriptor();
  });
  std::string received;
  std::array interest{os::Interest{pair.theirs.get()}};
  do {
    os::wait_for(interest, 10ms);
  } while (os::receive_some(pair.theirs.get(), received));
  EXPECT_TRUE(received == sent);
}

TEST(Channel, AWaitEndsOnTimeOrWhenThePeerGoes) {
  os::SocketPair pair;
  std::array interest{os::Interest{pair.ours.get()}};
  os::wait_for(interest, 20ms);
  EXPECT_FALSE(interest[0].ready);
  pair.theirs = os::Descriptor();
  os::wait_for(interest, -1ms);
  EXPECT_TRUE(interest[0].ready);
  EXPECT_EQ(os::send_some(pair.ours.get(), "x"), -1);
}

TEST(Numbers, AreReadAsTheStandardSays) {
  constexpr std::errc fine{};
  const std::tuple<const char*, double, int, std::errc> cases[] = {
      {"-1.5e3,", -1500, 6, fine},
      {"2e+j", 2, 1, fine},
      {"1,5", 1, 1, fine},
      {"0x10", 0, 1, fine},
      {"-Infinity", -HUGE_VAL, 9, fine},
      {"5e-324", 0x1p-1074, 6, fine},
      {"1e999", 7, 5, std::errc::result_out_of_range},
      {"1e-999", 7, 6, std::errc::result_out_of_range},
      {"+1", 7, 0, std::errc::invalid_argument},
      {" 1", 7, 0, std::errc::invalid_argument},
      {"", 7, 0, std::errc::invalid_argument}};
  for (const auto& [text, expected, length, error] : cases) {
    double value = 7;
    const auto result = os::from_chars(text, text + std::strlen(text), value);
    EXPECT_EQ(std::tuple(value, result.ptr - text, result.ec), std::tuple(expected, length, error))
        << text;
  }
}

}  // namespace
}  // namespace locum::test::platform
