// The limit on the cache's size.
#include "base/cache.hpp"

#include <fstream>

#include "support/harness.hpp"

namespace locum::test {
namespace {

using detail::Cache;

std::uintmax_t bytes_in(const std::filesystem::path& folder) {
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) bytes += file.file_size();
  return bytes;
}

TEST(Cache, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  constexpr std::uint64_t limit = 1 << 20;
  const auto folder = scratch_folder("bounded");
  std::ofstream(folder / "notes.entry") << "the user's own";
  const std::string bytes(40'000, 'x');
  const Cache cache(folder, limit);
  cache.store("in use", bytes);
  for (int i = 0; i < 100; ++i) {
    // Files written in one tick of the clock would have no order.
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      std::filesystem::last_write_time(file, file.last_write_time() - std::chrono::seconds(1));
    }
    cache.store(std::to_string(i), bytes);
    ASSERT_EQ(cache.load("in use"), bytes) << i;
    ASSERT_LE(bytes_in(folder), limit) << i;
  }
  EXPECT_EQ(cache.load("0"), std::nullopt);
  EXPECT_EQ(cache.load("99"), bytes);
  EXPECT_TRUE(exists(folder / "notes.entry"));
}

TEST(Cache, LimitsTheNumberOfSmallEntriesFromManyShortProcesses) {
  const auto folder = scratch_folder("many");
  for (int i = 0; i < 100; ++i)
    Cache(folder, 32 * Cache::least_entry_bytes).store(std::to_string(i), "ok");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 30);
}

}  // namespace
}  // namespace locum::test
