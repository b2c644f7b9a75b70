// Encodings, by iconv.
#include "platform/decoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

namespace locum::os {
namespace {

class IconvDecoder final : public Decoder {
 public:
  explicit IconvDecoder(iconv_t handle) : handle_(handle) {}
  IconvDecoder(const IconvDecoder&) = delete;
  IconvDecoder& operator=(const IconvDecoder&) = delete;
  ~IconvDecoder() override { iconv_close(handle_); }

  std::optional<Converted> convert(std::string_view in, std::span<char> out) override {
    char* from = const_cast<char*>(in.data());
    char* to = out.data();
    std::size_t unread = in.size();
    std::size_t room = out.size();
    const bool stopped = unread > 0 && iconv(handle_, &from, &unread, &to, &room) == SIZE_MAX;
    if (stopped && errno == EILSEQ) return std::nullopt;
    return Converted{in.size() - unread, out.size() - room};
  }

 private:
  iconv_t handle_;
};

}  // namespace

std::unique_ptr<Decoder> Decoder::open(const std::string& encoding) {
  // An empty name would mean the locale's encoding.
  if (encoding.empty()) return nullptr;
  // iconv lacks Python's spelling of Latin-1.
  const bool is_latin = encoding == "latin-1" || encoding == "Latin-1";
  iconv_t handle = iconv_open("UTF-8", is_latin ? "ISO-8859-1" : encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) return nullptr;
  return std::make_unique<IconvDecoder>(handle);
}

}  // namespace locum::os
