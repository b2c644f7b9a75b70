// Decodes UTF-8, whatever the user's locale.
#include "io/utf8.hpp"

#include <algorithm>
#include <locale>

#include "platform/letters.hpp"

namespace locum::cli {
namespace {

constexpr std::string_view replacement = "\ufffd";

/// The characters of `bytes`, and how many bytes were valid UTF-8.
std::pair<std::u32string, std::size_t> decode(std::string_view bytes) {
  using Codec = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  static const Codec& codec = std::use_facet<Codec>(std::locale::classic());
  std::u32string text(bytes.size(), 0);
  std::mbstate_t state{};
  const auto* first = reinterpret_cast<const char8_t*>(bytes.data());
  const char8_t* read = first;
  char32_t* written = text.data();
  codec.in(state, first, first + bytes.size(), read, text.data(), text.data() + text.size(),
           written);
  text.resize(static_cast<std::size_t>(written - text.data()));
  return {std::move(text), read - first};
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    // A piece at a time, or else a long line of bad bytes would take quadratic time.
    const std::size_t valid = decode(bytes.substr(0, 64)).second;
    text += valid > 0 ? bytes.substr(0, valid) : replacement;
    bytes.remove_prefix(std::max<std::size_t>(valid, 1));
  }
  return text;
}

std::string encoding_advice(std::string_view text) {
  if (text.find(replacement) == std::string_view::npos) return {};
  return "; the file is not UTF-8, so give --encoding, such as ISO-8859-1 or CP1252";
}

bool equal_in_any_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(decode(as_utf8(left)).first, decode(as_utf8(right)).first, {},
                            os::to_upper, os::to_upper);
}

std::string quote(std::string_view text) {
  constexpr std::size_t most_bytes = 60;
  std::string shown(text.substr(0, decode(text.substr(0, most_bytes)).second));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return '"' + shown + (shown.size() < text.size() ? "...\"" : "\"");
}

}  // namespace locum::cli
