// The store on disk for built programs and passed proofs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace locum::detail {

/// Bytes on disk under a key. Whatever goes wrong is a miss, so a cache can only cost time.
class Cache {
 public:
  /// An empty path turns the cache off.
  explicit Cache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view bytes) const;
  void erase(std::string_view key) const;

 private:
  std::filesystem::path file_for(std::string_view header) const;

  std::filesystem::path folder_;
};

}  // namespace locum::detail
