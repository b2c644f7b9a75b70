// The lines of a text file.
#pragma once

#include "io/source.hpp"

namespace locum::cli {

/// The longest line, and the longest row where quoted cells hold line breaks.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

struct Line {
  std::string_view text;  ///< Without its line break.
  std::int64_t number;    ///< From 1.
};

/// Splits text at LF, CRLF or CR. It drops a byte-order mark, and replaces bytes that are not
/// UTF-8.
class LineReader {
 public:
  explicit LineReader(Source& source);

  /// The next line, whose text lasts until the next call. Throws if it is too long or is no text.
  std::optional<Line> next();
  /// Whether `next` would have to ask for more input.
  bool is_drained() const { return source_.peek(0).find_first_of("\r\n", 1) == std::string::npos; }

 private:
  Source& source_;
  std::int64_t number_ = 0;
  bool after_carriage_return_ = false;
  std::string repaired_;
};

}  // namespace locum::cli
