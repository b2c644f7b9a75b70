// Parses ISO 8601 times, and counts uneven steps between them.
#include "io/times.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "io/cell.hpp"

namespace locum::cli {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  bool well_formed() const { return text_.empty() && !failed_; }
  bool at_digit() const { return !text_.empty() && is_digit(text_.front()); }

  bool take(char letter) {
    if (!text_.starts_with(letter)) return false;
    text_.remove_prefix(1);
    return true;
  }
  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, text_.remove_prefix(1)) {
      value = 10 * value + (text_.front() - '0');
    }
    failed_ = failed_ || digits > 0 || value > most;
    return value;
  }
  /// Minutes or seconds, which may be left out, and need no colon.
  int sixtieths() { return take(':') || at_digit() ? number(2, 60) : 0; }

 private:
  std::string_view text_;
  bool failed_ = false;
};

void add_clock(Scanner& text, Time& time) {
  time.seconds += std::int64_t{3600} * text.number(2, 24);
  time.seconds += std::int64_t{60} * text.sixtieths();
  time.seconds += text.sixtieths();
  if (text.take('.') || text.take(',')) {
    double unit = 1;
    while (text.at_digit()) time.fraction += (unit /= 10) * text.number(1, 9);
  }
  text.take(' ');
  if (text.take('Z')) time.zone = 0;
  const int sign = text.take('+') ? 1 : text.take('-') ? -1 : 0;
  if (sign == 0) return;
  const int hours = text.number(2, 24);
  time.zone = sign * (3600 * hours + 60 * text.sixtieths());
  time.seconds -= *time.zone;
}

}  // namespace

std::string describe_step(double seconds) {
  const auto rounded = [&](double unit) { return std::round(seconds / unit * 1000) / 1000; };
  if (seconds >= 86400) return detail::concat(rounded(86400), " d");
  if (seconds >= 3600) return detail::concat(rounded(3600), " h");
  if (seconds >= 60) return detail::concat(rounded(60), " min");
  return seconds >= 1 ? detail::concat(rounded(1), " s") : detail::concat(rounded(1e-3), " ms");
}

std::optional<Time> parse_time(std::string_view cell) {
  Scanner text(cell);
  const int year = text.number(4, 9999);
  const bool dashes = text.take('-');
  const auto month = static_cast<unsigned>(text.number(2, 12));
  const bool has_day = !dashes || text.take('-');
  const auto day = static_cast<unsigned>(has_day ? text.number(2, 31) : 1);
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (!date.ok()) return std::nullopt;
  Time time{std::int64_t{86400} * std::chrono::sys_days(date).time_since_epoch().count()};
  if (has_day && (text.take('T') || text.take(' '))) add_clock(text, time);
  return text.well_formed() ? std::optional(time) : std::nullopt;
}

void Spacing::add(std::string_view text, std::int64_t line) {
  constexpr std::size_t steps_for_usual = 1001;
  const std::optional<Time> now = parse_time(text);
  const std::optional<Time> before = std::exchange(last_, now);
  if (!now || !before) return;
  const double step = *now - *before;
  if (step == 0) return repeats_.add(line);
  if (step < 0) return reversals_.add(line);
  steps_.emplace_back(step, line);
  if (steps_.size() == steps_for_usual) judge_steps();
}

void Spacing::judge_steps() {
  if (usual_ == 0 && !steps_.empty()) {
    auto sorted = steps_;
    std::ranges::sort(sorted);
    usual_ = sorted[(sorted.size() - 1) / 2].first;
  }
  for (const auto& [seconds, line] : steps_) {
    if (is_jump(seconds, usual_)) jumps_.add(line);
  }
  steps_.clear();
}

void Spacing::warn(Source& source) {
  judge_steps();
  const auto tell = [&](const RowCount& tally, std::string_view noun, const std::string& note) {
    if (tally.count == 0) return;
    source.warn("the times have ", tally.describe(noun), note, "; rows are taken as evenly spaced");
  };
  tell(jumps_, "jump", " (the usual step is " + describe_step(usual_) + ")");
  tell(repeats_, "repeat", "");
  tell(reversals_, "reversal", "");
}

}  // namespace locum::cli
