// The lines of a text file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/source.hpp"

namespace locum::cli {

/// The longest line, and the longest row where quoted cells hold line breaks.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

struct Line {
  std::string_view text;  ///< Without its line break.
  std::int64_t number;    ///< From 1.
};

/// Splits UTF-8 text at LF, CRLF or CR, and drops a byte-order mark.
class LineReader {
 public:
  explicit LineReader(Source& source);

  /// The next line, whose text lasts until the next call. Throws if it is too long or not UTF-8.
  std::optional<Line> next();

 private:
  void check_encoding(std::string_view text) const;

  Source& source_;
  std::int64_t number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace locum::cli
