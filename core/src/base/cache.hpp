// The store on disk for built programs and passed proofs.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace locum::detail {

/// Bytes on disk under a key. Whatever goes wrong is a miss, so a cache can only cost time.
/// The entries that have gone longest unused are removed to keep it near its limit.
class Cache {
 public:
  static constexpr std::uint64_t default_limit = std::uint64_t{256} << 20;
  /// What even the smallest entry counts as, so that the number of files is limited too.
  static constexpr std::uint64_t least_entry_bytes = 32 << 10;

  /// An empty path turns the cache off.
  explicit Cache(std::filesystem::path folder, std::uint64_t limit = default_limit)
      : folder_(std::move(folder)), limit_(limit) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view bytes) const;
  void erase(std::string_view key) const;

 private:
  std::filesystem::path file_for(std::string_view header) const;
  void prune() const;

  std::filesystem::path folder_;
  std::uint64_t limit_;
  mutable std::atomic<std::int64_t> bytes_until_pruning_ = 0;
};

}  // namespace locum::detail
