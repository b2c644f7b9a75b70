// Reads the times of a series' rows, to turn a time into a row and a duration into a window.
#include "commands/time_flags.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "commands/context.hpp"
#include "io/cell.hpp"
#include "io/times.hpp"
#include "io/utf8.hpp"
#include "platform/numbers.hpp"

namespace locum::cli {
namespace time_flags {
namespace {

using detail::concat;

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

/// A count of seconds, milliseconds, microseconds or nanoseconds since 1970, from 2001 to 2096.
std::optional<Time> parse_epoch(std::string_view label) {
  double seconds = parse_number(label).value;
  for (int scale = 0; scale < 3 && seconds >= 4e9; ++scale) seconds /= 1000;
  if (!(seconds >= 1e9 && seconds < 4e9)) return std::nullopt;
  return Time{static_cast<std::int64_t>(seconds), seconds - std::floor(seconds)};
}

/// Rewrites "3/8/2011 9:05", "2011/8/3" or "9:05" as ISO 8601 has it.
std::string as_iso(std::string_view label, bool day_first) {
  const auto take_number = [&] {
    std::string digits(label.begin(), std::ranges::find_if_not(label, is_digit));
    label.remove_prefix(digits.size());
    return digits.size() == 1 ? '0' + digits : digits;
  };
  std::array<std::string, 3> date{take_number()};
  if (label.starts_with(':')) return concat("1970-01-01 ", date[0], label);
  for (std::size_t part = 1; part < date.size() && label.find_first_of("-/.") == 0; ++part) {
    label.remove_prefix(1);
    date.at(part) = take_number();
  }
  if (date[2].empty() && date[0].size() < 4) date[2] = "2001";  // As in a typical year's weather.
  if (date[0].size() < 4) date = {date[2], date[day_first ? 1 : 0], date[day_first ? 0 : 1]};
  label = trim(label);
  const std::string hour = take_number();
  return concat(date[0], '-', date[1], '-', date[2], hour.empty() ? "" : " ", hour, label);
}

/// The times of the rows, and how evenly they are spaced.
class RowTimes {
 public:
  RowTimes(const Series& series, bool day_first) : series_(&series), day_first_(day_first) {
    std::vector<double> steps;
    std::optional<Time> before;
    for (std::int64_t row = 0; row < series.values.size(); ++row) {
      const std::optional<Time> now = (*this)[row];
      if (now && before) steps.push_back(*now - *before);
      before = now;
    }
    timed_steps = std::ssize(steps);
    if (steps.empty()) return;
    const auto middle = steps.begin() + (timed_steps - 1) / 2;
    std::nth_element(steps.begin(), middle, steps.end());
    const double median = *middle;
    std::erase_if(steps, [&](double one) { return median <= 0 || is_jump(one, median); });
    even_steps = std::ssize(steps);
    // The mean, because months differ in length and loggers jitter.
    for (const double one : steps) step += one / static_cast<double>(even_steps);
  }

  std::optional<Time> operator[](std::int64_t row) const {
    const std::string& label = series_->labels[row];
    if (const auto time = parse_time(label)) return time;
    if (const auto time = parse_epoch(label)) return time;
    return parse_time(as_iso(label, day_first_));
  }

  std::int64_t timed_steps = 0;  ///< Between two rows that both have a time.
  std::int64_t even_steps = 0;
  double step = 0;  ///< In seconds.

 private:
  const Series* series_;
  bool day_first_;
};

/// Whether the day or the month comes first shows in which of them makes the times even.
RowTimes times_of(const Series& series, const std::string& request) {
  if (series.labels.empty()) {
    refuse(request + " needs a time on each row, and the file has none; give a number of rows");
  }
  RowTimes times(series, true);
  if (!parse_time(series.labels[0])) {
    const RowTimes month_first(series, false);
    if (std::pair(month_first.even_steps, -month_first.step) >
        std::pair(times.even_steps, -times.step)) {
      times = month_first;
    }
  }
  if (2 * times.timed_steps < series.values.size()) {
    refuse(concat(request, " needs a time such as 2024-03-01 17:30 on each row, and the first has ",
                  quote(series.labels[0]), "; give a number of rows"));
  }
  return times;
}

}  // namespace
}  // namespace time_flags

std::optional<double> parse_duration(std::string_view text) {
  constexpr double day = 86400;
  constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"us", 1e-6},
                                                                      {"ms", 1e-3},
                                                                      {"s", 1},
                                                                      {"min", 60},
                                                                      {"h", 3600},
                                                                      {"d", day},
                                                                      {"w", 7 * day},
                                                                      {"mo", 365.25 / 12 * day},
                                                                      {"y", 365.25 * day}}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  double count = 0;
  const auto [end, error] = os::from_chars(text.data(), text.data() + digits, count);
  if (error != std::errc() || end != text.data() + digits) return std::nullopt;
  for (const auto& [name, seconds] : units) {
    if (equal_in_any_case(trim(text.substr(digits)), name)) return count * seconds;
  }
  return std::nullopt;
}

std::string fault_in_window(std::string_view text) {
  if (time_flags::whole_number(text) || parse_duration(text)) return {};
  return detail::concat("'", text, "' is not a whole number from 0 to 2^63, or a duration such as ",
                        "1d, in us, ms, s, min, h, d, w, mo or y");
}

std::int64_t window_in_rows(const Series& series, std::string_view text, std::string_view flag) {
  using namespace time_flags;
  if (const auto rows = whole_number(text)) return *rows;
  const std::optional<double> seconds = parse_duration(text);
  if (!seconds) refuse(concat(flag, ": ", fault_in_window(text)));
  const std::string request = concat(flag, ' ', text);
  const RowTimes times = times_of(series, request);
  const std::int64_t steps = series.values.size() - 1;
  if (steps - times.even_steps > steps / 10) {
    refuse(concat(request, " needs evenly spaced times, and ", steps - times.even_steps, " of ",
                  steps, " steps are not the usual one; give a number of rows"));
  }
  const double rows = std::round(*seconds / times.step);
  if (rows < 3 || rows > 1e18) {
    refuse(concat(request, " is ", rows, " rows, which are ", describe_step(times.step),
                  " apart; it must be from 3 rows to the whole series"));
  }
  return static_cast<std::int64_t>(rows);
}

std::int64_t row_at(const Series& series, std::string_view text, std::string_view flag) {
  using namespace time_flags;
  if (const auto row = whole_number(text)) return *row;
  const std::int64_t rows = series.values.size();
  for (std::int64_t row = 0; !series.labels.empty() && row < rows; ++row) {
    if (series.labels[row] == text) return row;
  }
  const std::optional<Time> wanted = parse_time(text);
  if (!wanted) {
    refuse(concat(flag, ": ", quote(text), " is not a whole number from 0 to 2^63, a row's label, ",
                  "or a time such as 2024-03-01 17:30"));
  }
  const std::string request = concat(flag, ' ', text);
  const RowTimes times = times_of(series, request);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::optional<Time> time = times[row];
    if (!time) continue;
    // A time with no zone means what the row's own clock showed.
    const double past = *time - *wanted + (wanted->zone ? 0 : time->zone.value_or(0));
    if (row == 0 && past > times.step) break;
    if (past >= 0) return row;
  }
  const std::string first = quote(series.labels[0]);
  refuse(concat(request, " is outside the series, which runs from ", first, " to ",
                quote(series.labels[rows - 1])));
}

}  // namespace locum::cli
