#include "locum/thread_team.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "arrays/packing.hpp"

namespace locum::test {
namespace {

using detail::ThreadTeam;

constexpr int many_cores = 16;

TEST(ThreadTeam, TakesEveryItemOnceInLoopAfterLoop) {
  ThreadTeam team(0, many_cores);
  for (std::int64_t total = 300; total >= 0; --total) {
    std::vector<int> taken(total);
    team.share(total, 1 + total % 7, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t i = first; i < first + count; ++i) ++taken.at(i);
    });
    ASSERT_EQ(taken, std::vector<int>(total, 1));
  }
}

TEST(ThreadTeam, WakesItsHelpersAndKeepsToTheLimit) {
  for (const std::size_t limit : {1, 3}) {
    ThreadTeam team(static_cast<int>(limit), many_cores);
    for (int loop = 0; loop < 2; ++loop) {
      std::mutex mutex;
      std::condition_variable arrived;
      std::set<std::thread::id> threads;
      team.share(100, 1, [&](std::int64_t, std::int64_t) {
        std::unique_lock lock(mutex);
        threads.insert(std::this_thread::get_id());
        arrived.notify_all();
        arrived.wait_for(lock, std::chrono::seconds(20), [&] { return threads.size() >= limit; });
      });
      EXPECT_EQ(threads.size(), limit);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));  // The helpers fall asleep.
    }
  }
}

TEST(ThreadTeam, CopiesAsOneThreadDoes) {
  ThreadTeam team(0, many_cores);
  std::vector<int> values(std::size_t{701} * 1103);
  std::iota(values.begin(), values.end(), 1);
  const ArrayView from(values.data(), {1, 701, 1103});
  for (const Dims& strides : {Dims{500, 1104, 1}, Dims{7, 1, 702}}) {
    std::vector<int> expected(800'000);
    std::vector<int> copied = expected;
    copy(from, {expected.data(), from.shape(), strides});
    detail::copy_distinct(from, {copied.data(), from.shape(), strides}, team);
    EXPECT_TRUE(copied == expected);
  }
  const auto bytes = std::as_bytes(std::span(values));
  std::vector<std::byte> copied(bytes.size() + 1);
  team.copy(bytes.data(), copied.data(), std::ssize(bytes));
  EXPECT_TRUE(std::ranges::equal(bytes, std::span(copied).first(bytes.size())));
  EXPECT_EQ(copied.back(), std::byte{0});
}

}  // namespace
}  // namespace locum::test
