// An entry is a header (locum's version and the whole key), the bytes, and a checksum of both.
#include "base/cache.hpp"

#include <boost/crc.hpp>

#include "locum/text.hpp"
#include "platform/files.hpp"

namespace locum::detail {
namespace {

constexpr std::size_t checksum_size = 16;
constexpr std::size_t largest_entry = std::size_t{256} << 20;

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

}  // namespace

std::filesystem::path Cache::file_for(std::string_view header) const {
  return folder_ / (checksum(header) + ".entry");
}

std::optional<std::string> Cache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string header = header_for(key);
  const auto entry = os::read_file(file_for(header), largest_entry);
  if (!entry || entry->size() < header.size() + checksum_size) return std::nullopt;
  const std::string_view body(entry->data(), entry->size() - checksum_size);
  if (!body.starts_with(header) || !entry->ends_with(checksum(body))) return std::nullopt;
  return std::string(body.substr(header.size()));
}

void Cache::store(std::string_view key, std::string_view bytes) const {
  if (folder_.empty()) return;
  const std::string header = header_for(key);
  const std::string body = concat(header, bytes);
  os::replace_file(file_for(header), body + checksum(body));
}

void Cache::erase(std::string_view key) const {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove(file_for(header_for(key)), ignored);
}

}  // namespace locum::detail
