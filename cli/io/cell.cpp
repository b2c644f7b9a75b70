// Tells numbers, gaps, times, units and names apart.
#include "io/cell.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>

#include "platform/numbers.hpp"

namespace locum::cli {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view minus_sign = "\u2212";
constexpr double gap_value = std::numeric_limits<double>::quiet_NaN();

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> lower_case_words) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  return std::ranges::any_of(lower_case_words, [&](std::string_view word) {
    return std::ranges::equal(cell, word, {}, lower);
  });
}

/// Removes the first of `prefixes` that `text` starts with, and returns it.
std::string_view take_prefix(std::string_view& text,
                             std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return prefix;
  }
  return {};
}

std::size_t take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of(digits), text.size());
  text.remove_prefix(count);
  return count;
}

Number parse_with_point(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = os::from_chars(text.data(), last, value);
  if (end != last || error == std::errc::invalid_argument) {
    return {Number::Status::not_a_number, gap_value, 0};
  }
  const char mark = text.find('.') == npos ? '\0' : '.';
  return {error == std::errc{} ? Number::Status::ok : Number::Status::out_of_range, value, mark};
}

/// Whether a digit comes first, apart from signs, brackets and currency symbols.
bool starts_like_a_value(std::string_view cell) {
  const std::initializer_list<std::string_view> symbols{
      "+", "-", ".",        "(",      "<",      ">",      "'",     "=",
      "$", " ", minus_sign, "\u20ac", "\u00a3", "\u00a0", "\uff0d"};
  while (!take_prefix(cell, symbols).empty()) {
  }
  const bool full_width_digit = cell >= "\uff10" && cell < "\uff1a";
  return cell.empty() || is_digit(cell.front()) || full_width_digit;
}

}  // namespace

Number parse_number(std::string_view cell) {
  const Number plain = parse_with_point(cell);
  if (plain.status != Number::Status::not_a_number) return plain;
  if (is_one_of(cell, {"", "na", "null"})) return {Number::Status::ok, gap_value, 0};
  std::string ascii(cell);
  if (cell.starts_with(minus_sign)) ascii.erase(0, minus_sign.size() - 1).front() = '-';
  const std::size_t comma = ascii.find(',');
  // "1," is a cell split at the wrong separator, rather than a number.
  if (comma == npos || comma + 1 == ascii.size()) return parse_with_point(ascii);
  ascii[comma] = '.';
  Number number = parse_with_point(ascii);
  if (number.mark != 0) number.mark = ',';
  return number;
}

CellKind classify(std::string_view cell) {
  if (const Number number = parse_number(cell); number.status != Number::Status::not_a_number) {
    return std::isnan(number.value) ? CellKind::gap : CellKind::number;
  }
  if (has_thousands_groups(cell)) return CellKind::number;
  if (cell.find('_') != npos && may_be_name(cell)) return CellKind::word;  // As in "2m_temp".
  const bool placeholder = is_one_of(cell, {"n/a", "none", "?", "#n/a", "#div/0!", "#value!",
                                            "#ref!", "#num!", "#name?", "#null!"});
  return placeholder || starts_like_a_value(cell) ? CellKind::figure : CellKind::word;
}

bool is_amount(std::string_view figure) {
  const std::size_t first = figure.find_first_of(digits);
  if (first == npos) return true;
  return classify(figure.substr(first, figure.find_last_of(digits) + 1 - first)) ==
         CellKind::number;
}

bool may_be_name(std::string_view figure) {
  return take_digits(figure) > 0 && std::ranges::any_of(figure, is_letter) &&
         figure.find_first_of(".,;\t") != 0 && figure.find(':') == npos;
}

bool is_unit(std::string_view word) {
  // No single capitals: those name columns as often.
  constexpr std::string_view common =
      " s ms us ns sec min h hr Hz kHz rpm m mm cm km ft g kg L ml Pa hPa kPa MPa bar mbar psi"
      " mV kV mA kW MW Wh kWh MWh Nm dB lux ppm ppb pct percent rad UTC USD EUR ";
  const bool bracketed = (word.starts_with('[') && word.ends_with(']')) ||
                         (word.starts_with('(') && word.ends_with(')'));
  if (bracketed || word.find(' ') != npos) return bracketed;
  if (word.size() < 8 && word.find('/') != npos) return true;
  return common.find(std::string(" ").append(word).append(" ")) != npos ||
         is_one_of(word, {"deg", "degc", "degf"}) ||
         !take_prefix(word, {"%", "\u00b0", "\u00b5"}).empty();
}

bool is_fault(std::string_view word) {
  return is_one_of(word, {"err", "error", "fail", "failed", "fault", "bad", "invalid", "missing",
                          "offline", "timeout", "overflow", "nil", "nodata", "no data"});
}

bool is_name_of_time(std::string_view name) {
  return name == "t" || is_one_of(name.substr(0, name.find_first_of(" _([/")),
                                  {"time", "timestamp", "date", "datetime", "epoch", "year"});
}

bool has_thousands_groups(std::string_view cell) {
  take_prefix(cell, {"+", "-"});
  if (cell.starts_with('0')) return false;
  if (const std::size_t leading = take_digits(cell); leading < 1 || leading > 3) return false;
  const std::string_view separator = take_prefix(cell, {",", ".", " ", "'", "\u00a0", "\u202f"});
  if (separator.empty()) return false;
  do {
    if (take_digits(cell) != 3) return false;
  } while (!take_prefix(cell, {separator}).empty());
  if (!take_prefix(cell, {".", ","}).empty()) take_digits(cell);
  return cell.empty();
}

bool is_date_then_time(std::string_view first, std::string_view second) {
  const auto is_date_mark = [](char letter) {
    return letter == '-' || letter == '/' || letter == '.';
  };
  return take_digits(second) > 0 && second.starts_with(':') &&
         first.find_first_not_of("0123456789-/.") == npos &&
         std::ranges::count_if(first, is_date_mark) == 2;
}

}  // namespace locum::cli
