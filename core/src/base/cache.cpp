// An entry is a header (locum's version and the whole key), the bytes, and a checksum of both.
#include "base/cache.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <vector>

#include "locum/text.hpp"
#include "platform/files.hpp"

namespace locum::detail {
namespace {

constexpr std::size_t checksum_size = 16;
constexpr std::string_view entry_suffix = ".entry";

std::string checksum(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  std::string digits(checksum_size, '-');
  std::to_chars(digits.data(), digits.data() + digits.size(), crc.checksum(), 16);
  return digits;
}

std::string header_for(std::string_view key) {
  return concat("locum " LOCUM_VERSION "\n", key.size(), '\n', key);
}

/// Entries, and those that a crash left half written. The folder may hold a user's own files too.
bool is_entry(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef-") == checksum_size &&
         name.compare(checksum_size, entry_suffix.size(), entry_suffix) == 0;
}

}  // namespace

std::filesystem::path Cache::file_for(std::string_view header) const {
  return folder_ / concat(checksum(header), entry_suffix);
}

std::optional<std::string> Cache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string header = header_for(key);
  const std::filesystem::path file = file_for(header);
  const auto entry = os::read_file(file, limit_);
  if (!entry || entry->size() < header.size() + checksum_size) return std::nullopt;
  const std::string_view body(entry->data(), entry->size() - checksum_size);
  if (!body.starts_with(header) || !entry->ends_with(checksum(body))) return std::nullopt;
  os::touch_file(file);
  return std::string(body.substr(header.size()));
}

void Cache::store(std::string_view key, std::string_view bytes) const {
  if (folder_.empty()) return;
  const std::string header = header_for(key);
  const std::string body = concat(header, bytes);
  if (body.size() > limit_ / 4) return;  // It would push too much else out.
  if (!os::replace_file(file_for(header), body + checksum(body))) return;
  // Listing the folder is slow, so it is done at the first store and then only now and again.
  const auto added =
      static_cast<std::int64_t>(std::max<std::uint64_t>(body.size(), least_entry_bytes));
  if ((bytes_until_pruning_ -= added) > 0) return;
  bytes_until_pruning_ = static_cast<std::int64_t>(limit_ / 16);
  prune();
}

void Cache::prune() const {
  std::vector<os::ListedFile> files = os::list_files(folder_, is_entry);
  std::ranges::sort(files, std::ranges::greater(), &os::ListedFile::written);
  std::uint64_t total = 0;
  for (const os::ListedFile& file : files) {
    total += std::max(file.bytes, least_entry_bytes);
    if (total > limit_ - limit_ / 16) os::remove_file(file.path);
  }
}

void Cache::erase(std::string_view key) const {
  if (!folder_.empty()) os::remove_file(file_for(header_for(key)));
}

}  // namespace locum::detail
