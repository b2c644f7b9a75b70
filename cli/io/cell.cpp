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

bool is_missing(std::string_view cell) {
  return is_one_of(cell, "n/a #n/a n.a. none nil missing ? ?? - -- --- \u2013 \u2014 . .. ... :") ||
         cell.find_first_not_of('*') == npos;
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
  return !cell.empty() && (is_digit(cell.front()) || full_width_digit);
}

}  // namespace

bool is_one_of(std::string_view cell, std::string_view words) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  for (std::size_t at = 0, end = 0; end != npos; at = end + 1) {
    end = words.find(' ', at);
    if (std::ranges::equal(cell, words.substr(at, end - at), {}, lower)) return true;
  }
  return false;
}

Number parse_number(std::string_view cell) {
  const Number plain = parse_with_point(cell);
  if (plain.status != Number::Status::not_a_number) return plain;
  const bool has_digit = std::ranges::any_of(cell, is_digit);
  if (!has_digit && (is_one_of(cell, "na null") || is_missing(cell))) {
    return {Number::Status::ok, gap_value, 0};
  }
  std::string ascii(cell);
  if (cell.starts_with(minus_sign)) ascii.erase(0, minus_sign.size() - 1).front() = '-';
  // Fortran writes 1.5D+01.
  if (ascii.find('.') != npos && ascii.find_last_of("+-") == ascii.size() - 3)
    std::ranges::replace(ascii, 'D', 'e');
  const std::size_t comma = ascii.find(',');
  // "1," is a cell split at the wrong separator, rather than a number.
  if (comma == npos || comma + 1 == ascii.size()) return parse_with_point(ascii);
  ascii[comma] = '.';
  Number number = parse_with_point(ascii);
  if (number.mark != 0) number.mark = ',';
  return number;
}

std::string_view without_footnote(std::string_view cell, std::string_view marks) {
  const std::string_view rest = cell.substr(0, cell.find_last_not_of(marks) + 1);
  const bool is_footnote = rest.ends_with(' ') || cell.find_first_of("*#") == rest.size();
  return is_footnote && !rest.empty() ? trim(rest) : cell;
}

CellKind classify(std::string_view cell, std::span<const std::string> missing) {
  const Number number = parse_number(without_footnote(cell));
  if (number.status != Number::Status::not_a_number) {
    if (!std::isnan(number.value)) return CellKind::number;
    return !cell.empty() && is_missing(without_footnote(cell)) ? CellKind::missing : CellKind::gap;
  }
  if (std::ranges::count(missing, cell) > 0) return CellKind::missing;
  if (has_thousands_groups(cell)) return CellKind::number;
  if (is_one_of(cell, "#div/0! #value! #ref! #num! #name? #null!")) return CellKind::amount;
  const bool name_with_digits = cell.find('_') != npos && may_be_name(cell);  // As in "2m_temp".
  if (name_with_digits || !starts_like_a_value(cell)) return CellKind::word;
  cell.remove_suffix(cell.size() - (cell.find_last_of(digits) + 1));
  cell.remove_prefix(std::min(cell.find_first_of(digits), cell.size()));
  const bool one_number = parse_number(cell).status == Number::Status::ok;
  return one_number || has_thousands_groups(cell) ? CellKind::amount : CellKind::figure;
}

std::string_view unit_of(std::string_view amount) {
  take_prefix(amount, {"-"});
  const std::string_view currency = take_prefix(amount, {"$", "\u20ac", "\u00a3"});
  return currency.empty() ? amount.substr(amount.find_last_of(digits) + 1) : currency;
}

bool may_be_name(std::string_view figure) {
  const auto is_ascii_letter = [](unsigned char byte) { return byte < 0x80 && is_letter(byte); };
  return take_digits(figure) > 0 && std::ranges::any_of(figure, is_ascii_letter) &&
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
         is_one_of(word, "deg degc degf volt volts seconds mmhg") ||
         !take_prefix(word, {"%", "\u00b0", "\u00b5"}).empty();
}

bool is_fault(std::string_view word) {
  return is_one_of(word, "err error fail failed fault bad invalid offline timeout overflow nodata");
}

bool is_name_of_time(std::string_view name) {
  return name == "t" || is_one_of(name.substr(0, name.find_first_of(" _([/")),
                                  "time timestamp date datetime epoch year");
}

bool is_name_of_total(std::string_view label) {
  take_prefix(label, {"Grand ", "GRAND ", "grand "});
  return is_one_of(trim(label.substr(0, label.find_first_of(":("))),
                   "total totals subtotal sum summe gesamt overall mean average mittelwert");
}

bool has_thousands_groups(std::string_view cell, bool or_lakhs) {
  take_prefix(cell, {"+", "-"});
  if (cell.starts_with('0')) return false;
  if (const std::size_t leading = take_digits(cell); leading < 1 || leading > 3) return false;
  const std::string_view separator =
      take_prefix(cell, {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"});
  if (separator.empty()) return false;
  do {
    const std::size_t count = take_digits(cell);
    if (count != 3 && !(count == 2 && or_lakhs && separator == "," && cell.starts_with(',')))
      return false;
  } while (!take_prefix(cell, {separator}).empty());
  if (!take_prefix(cell, {".", ","}).empty()) take_digits(cell);
  return cell.empty();
}

std::string without_groups(std::string_view cell, char decimal) {
  const std::size_t mark = std::min(cell.find(decimal), cell.size());
  std::string whole(cell.substr(0, mark));
  std::erase_if(whole, [](char letter) { return !is_digit(letter) && letter != '-'; });
  return whole.append(cell.substr(mark));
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
