// What the text of one cell means.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace locum::cli {

enum class CellKind : std::uint8_t {
  gap,      ///< Empty, NaN, NA or null.
  missing,  ///< A gap if it stands among numbers: "?", "-", "n/a", "None".
  number,   ///< Meant as a number, even if `parse_number` refuses its grouping or its size.
  amount,   ///< One number with a unit or a symbol: "12%", "$5", "1st".
  figure,   ///< Several numbers: a date or a time.
  word,     ///< Anything else, so perhaps a column's name.
};

struct Number {
  enum class Status { ok, not_a_number, out_of_range };
  Status status;
  double value;  ///< NaN for a gap.
  char mark;     ///< The decimal mark: '.', ',' or, without one, 0.
};

/// Reads a gap, or a number with either decimal mark and no thousands separators.
Number parse_number(std::string_view cell);

/// Without a mark that refers to a footnote, as in "9.5*" or Eurostat's "9.5 p". The usual
/// `marks` leave out letters that are more often a unit or a cell of their own.
std::string_view without_footnote(std::string_view cell, std::string_view marks = "*#bcdepuz");

CellKind classify(std::string_view cell, std::span<const std::string> missing = {});

/// Whether `cell` is one of the lower-case `words`, which have spaces between them, in any case.
bool is_one_of(std::string_view cell, std::string_view words);

/// The currency symbol before an amount's number, or else all that follows the number.
std::string_view unit_of(std::string_view amount);

/// Whether a figure could also name a column: "1st", "10m wind".
bool may_be_name(std::string_view figure);

/// Whether a word is a common unit, or is written as units are: "degC", "m/s", "[bar]".
bool is_unit(std::string_view word);

/// Whether a word is what a logger writes for a failed reading: "ERR", "offline".
bool is_fault(std::string_view word);

/// By its first word, as in "Time (s)" or "timestamp_ms".
bool is_name_of_time(std::string_view name);

bool is_name_of_total(std::string_view label);

/// Whether `cell` reads as a number with thousands separators: "1,234", "1.234,5", "1 234".
/// India's "1,23,456" counts only if asked for, since it is more often three cells.
bool has_thousands_groups(std::string_view cell, bool or_lakhs = false);

/// Such a cell with only its sign and digits before the mark `decimal`.
std::string without_groups(std::string_view cell, char decimal);

/// Whether two neighbouring cells look like "2024-03-01" and "17:30".
bool is_date_then_time(std::string_view first, std::string_view second);

/// Any byte outside ASCII counts as one.
inline bool is_letter(unsigned char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte > 0x7F;
}

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether a label is one word that ends in a digit, as "B2" does and no note or total would.
inline bool is_code(std::string_view label) {
  return !label.empty() && is_digit(label.back()) && label.find(' ') == std::string_view::npos;
}

inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace locum::cli
