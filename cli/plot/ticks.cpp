// Round times, by the clock and the calendar, and the rows where they fall.
#include "plot/ticks.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "io/times.hpp"
#include "locum/text.hpp"
#include "plot/svg.hpp"

namespace locum::cli {
namespace {
namespace calendar {

using detail::concat;
using Milliseconds = std::int64_t;

constexpr Milliseconds second = 1000;
constexpr Milliseconds minute = 60 * second;
constexpr Milliseconds hour = 60 * minute;
constexpr Milliseconds day = 24 * hour;
constexpr Milliseconds month = 2'629'746 * second;  // On average.
constexpr Milliseconds first_monday = 4 * day;

/// Such as "+01:00" or "Z", or nothing.
std::string_view zone_of(std::string_view label) {
  const std::size_t at = label.find_first_of("+-Z", label.find_first_of("T "));
  return at == std::string_view::npos ? std::string_view() : label.substr(at);
}

/// By the clock on the wall, whose midnight is the round one.
std::optional<Milliseconds> time_of(std::string_view label) {
  const auto time = parse_time(label);
  if (!time) return std::nullopt;
  return (time->seconds + time->zone.value_or(0)) * second + std::llround(time->fraction * second);
}

/// Judged from a hundred rows, since an axis shows nothing finer.
bool has_rising_times(const Labels& labels, std::int64_t rows) {
  std::optional<Milliseconds> before;
  for (std::int64_t k = 0; k <= 100; ++k) {
    const auto now = time_of(labels[(rows - 1) * k / 100]);
    if (!now || now < before) return false;
    before = now;
  }
  return true;
}

Milliseconds round_step(Milliseconds least) {
  constexpr std::array steps{
      15 * second, 30 * second, minute,   2 * minute, 5 * minute, 10 * minute, 15 * minute,
      30 * minute, hour,        2 * hour, 3 * hour,   6 * hour,   12 * hour,   day,
      2 * day,     7 * day,     14 * day, month,      2 * month,  3 * month,   6 * month};
  const auto step = std::ranges::lower_bound(steps, least);
  if (least > 10 * second && step != steps.end()) return *step;
  const Milliseconds unit = step == steps.end() ? 12 * month : 1;
  const double units = static_cast<double>(least) / static_cast<double>(unit);
  return unit * std::llround(svg::round_step(std::max(1.0, units)));
}

Milliseconds floor_to(Milliseconds time, Milliseconds step) {
  return time - (time % step + step) % step;
}

std::chrono::year_month_day date_of(Milliseconds time) {
  return std::chrono::sys_days(std::chrono::days(floor_to(time, day) / day));
}

/// The first round time after `time`.
Milliseconds next_round(Milliseconds time, Milliseconds step) {
  if (step < month) return floor_to(time - first_monday, step) + first_monday + step;
  const auto date = date_of(time);
  const std::int64_t now = 12 * int{date.year()} + static_cast<int>(unsigned{date.month()}) - 1;
  const auto next = static_cast<int>(floor_to(now, step / month) + step / month);
  const std::chrono::sys_days first =
      std::chrono::year(next / 12) / std::chrono::month(static_cast<unsigned>(next % 12 + 1)) / 1;
  return day * first.time_since_epoch().count();
}

std::string padded(std::int64_t value, std::size_t digits) {
  const std::string text = concat(value);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

/// With no more digits than `step` needs, except that a zone follows a whole time of day.
std::string written(Milliseconds time, Milliseconds step, std::string_view zone) {
  const auto date = date_of(time);
  const Milliseconds clock = time - floor_to(time, day);
  if (!zone.empty()) step = std::min(step, second);
  std::string text = padded(int{date.year()}, 4);
  if (step < 12 * month) text += '-' + padded(unsigned{date.month()}, 2);
  if (step < month) text += '-' + padded(unsigned{date.day()}, 2);
  if (step < day) text += ' ' + padded(clock / hour, 2) + ':' + padded(clock / minute % 60, 2);
  if (step < minute) text += ':' + padded(clock / second % 60, 2);
  if (step < second) text += '.' + padded(clock % second, 3);
  return concat(text, zone);
}

std::int64_t first_row_from(const Labels& labels, std::int64_t rows, Milliseconds time) {
  std::int64_t low = 0;
  for (std::int64_t high = rows - 1; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (time_of(labels[middle]) < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::vector<Tick> round_times(const Labels& labels, std::int64_t rows, int count) {
  const Milliseconds first = time_of(labels[0]).value_or(0);
  const Milliseconds last = time_of(labels[rows - 1]).value_or(0);
  const Milliseconds step =
      round_step((last - first) / std::clamp<std::int64_t>(rows - 1, 1, count));
  std::vector<Tick> found;
  for (auto time = next_round(first - 1, step); time <= last; time = next_round(time, step)) {
    const std::int64_t row = first_row_from(labels, rows, time);
    // Of the times within one jump, the last is nearest to the row.
    if (!found.empty() && found.back().row >= row) found.pop_back();
    found.push_back({row, written(time, step, zone_of(labels[row]))});
  }
  return found;
}

}  // namespace calendar
}  // namespace

std::vector<Tick> ticks(const Labels& labels, std::int64_t rows, int count) {
  std::vector<Tick> found;
  if (!labels.empty() && calendar::has_rising_times(labels, rows)) {
    found = calendar::round_times(labels, rows, count);
  }
  if (found.size() > 1) return found;
  found.clear();
  for (const std::int64_t row : svg::round_indices(0, rows - 1, count)) {
    found.push_back({row, labels.empty() ? "" : labels[row]});
  }
  return found;
}

}  // namespace locum::cli
