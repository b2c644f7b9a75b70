// Finds line ends, and repairs the encoding on the way.
#include "io/lines.hpp"

#include <cstring>

#include "io/utf8.hpp"

namespace locum::cli {
namespace {

/// Whether the next eight bytes are all ASCII, and above a carriage return.
bool all_printable(const char* bytes) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return ((word | (word - each * ('\r' + 1))) & each * 0x80) == 0;
}

}  // namespace

LineReader::LineReader(Source& source) : source_(source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.peek(byte_order_mark.size()).starts_with(byte_order_mark)) {
    source.consume(byte_order_mark.size());
  }
}

std::optional<Line> LineReader::next() {
  if (after_carriage_return_ && source_.peek(1).starts_with('\n')) source_.consume(1);
  std::string_view bytes = source_.peek(1);
  if (bytes.empty()) return std::nullopt;
  ++number_;

  std::size_t length = 0;
  bool plain_ascii = true;
  while (length + sizeof(std::uint64_t) < bytes.size() && all_printable(bytes.data() + length)) {
    length += sizeof(std::uint64_t);
  }
  while (length < bytes.size()) {
    // One signed comparison passes every printable ASCII byte.
    if (const auto byte = static_cast<signed char>(bytes[length]); byte <= '\r') {
      if (byte == '\n' || byte == '\r') break;
      plain_ascii = plain_ascii && byte > 0;
    }
    if (++length == bytes.size() && length <= max_line_bytes) bytes = source_.peek(length + 1);
  }
  if (!plain_ascii && bytes.substr(0, length).find('\0') != std::string_view::npos) {
    source_.fail_at(number_,
                    "not UTF-8 text; name its encoding with --encoding, such as UTF-16LE, ",
                    "or save it as CSV or .npy");
  }
  if (length > max_line_bytes) {
    source_.fail_at(number_, "longer than the limit of ", max_line_bytes >> 20,
                    " MiB; put one row on each line, or use .npy");
  }

  std::string_view text = bytes.substr(0, length);
  if (!plain_ascii) text = repaired_ = as_utf8(text);
  after_carriage_return_ = length < bytes.size() && bytes[length] == '\r';
  source_.consume(length < bytes.size() ? length + 1 : length);
  return Line{text, number_};
}

}  // namespace locum::cli
