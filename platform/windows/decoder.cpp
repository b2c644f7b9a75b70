// Encodings, by Windows's code pages, under the names that iconv gives them.
#include "platform/decoder.hpp"

#include <windows.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace locum::os {
namespace {

// Windows numbers these, but has no call that converts from them.
constexpr UINT utf16_little = 1200;
constexpr UINT utf16_big = 1201;

/// 0 for an unknown name.
UINT code_page_of(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  const std::map<std::string_view, UINT> named{{"utf8", CP_UTF8},
                                               {"utf16", utf16_little},
                                               {"utf16le", utf16_little},
                                               {"utf16be", utf16_big},
                                               {"ascii", 20127},
                                               {"latin1", 28591},
                                               {"latin2", 28592},
                                               {"latin9", 28605},
                                               {"macintosh", 10000},
                                               {"koi8r", 20866},
                                               {"shiftjis", 932},
                                               {"sjis", 932},
                                               {"gbk", 936},
                                               {"gb2312", 936},
                                               {"gb18030", 54936},
                                               {"euckr", 949},
                                               {"big5", 950}};
  if (const auto found = named.find(name); found != named.end()) return found->second;
  for (const std::string_view prefix : {"cp", "windows", "iso8859"}) {
    if (!name.starts_with(prefix)) continue;
    UINT number = 0;
    const char* last = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), last, number).ptr != last) return 0;
    if (prefix == "iso8859") number += 28590;
    return IsValidCodePage(number) != 0 ? number : 0;
  }
  return 0;
}

class CodePageDecoder final : public Decoder {
 public:
  explicit CodePageDecoder(UINT page) : page_(page) {}

  std::optional<Converted> convert(std::string_view in, std::span<char> out) override {
    constexpr std::size_t longest_character = 4;
    in = in.substr(0, out.size() / longest_character);
    // The last character may be incomplete.
    for (std::size_t cut = 0; cut < longest_character; ++cut) {
      if (cut == in.size()) return Converted{};
      const std::wstring wide = widen(in.substr(0, in.size() - cut));
      const int written =
          WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), length_of(wide),
                              out.data(), length_of(out), nullptr, nullptr);
      if (written > 0) return Converted{in.size() - cut, static_cast<std::size_t>(written)};
    }
    return std::nullopt;
  }

 private:
  static int length_of(const auto& text) { return static_cast<int>(text.size()); }

  /// Empty unless all of `in` is whole characters.
  std::wstring widen(std::string_view in) {
    std::wstring wide;
    if (page_ != utf16_little && page_ != utf16_big) {
      wide.resize(in.size());
      wide.resize(MultiByteToWideChar(page_, MB_ERR_INVALID_CHARS, in.data(), length_of(in),
                                      wide.data(), length_of(wide)));
      return wide;
    }
    if (in.starts_with("\xFE\xFF")) page_ = utf16_big;
    const std::size_t high = page_ == utf16_big ? 0 : 1;
    for (std::size_t at = 0; in.size() % 2 == 0 && at < in.size(); at += 2) {
      wide += static_cast<wchar_t>(static_cast<BYTE>(in[at + high]) << 8 |
                                   static_cast<BYTE>(in[at + 1 - high]));
    }
    return wide;
  }

  UINT page_;
};

}  // namespace

std::unique_ptr<Decoder> Decoder::open(const std::string& encoding) {
  const UINT page = code_page_of(encoding);
  return page == 0 ? nullptr : std::make_unique<CodePageDecoder>(page);
}

}  // namespace locum::os
