// ISO 8601 times, and whether a column of them is evenly spaced.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "io/row_count.hpp"
#include "io/source.hpp"

namespace locum::cli {

struct Time {
  std::int64_t seconds = 0;  ///< Since 1970, in UTC if the text has a zone.
  double fraction = 0;
  std::optional<int> zone{};  ///< Seconds ahead of UTC.

  double operator-(const Time& earlier) const {
    return static_cast<double>(seconds - earlier.seconds) + (fraction - earlier.fraction);
  }
};

/// The margin lets through a logger's jitter, and months of different lengths.
inline bool is_jump(double step, double usual) { return std::abs(step - usual) > usual / 4; }

/// Such as "5 min".
std::string describe_step(double seconds);

/// A month, a date, or a date and a time after 'T' or a space, with any fraction and zone.
std::optional<Time> parse_time(std::string_view text);

/// Counts the steps between successive times that are not the usual one.
class Spacing {
 public:
  /// Text that is no time is passed over.
  void add(std::string_view text, std::int64_t line);
  void warn(Source& source);

 private:
  void judge_steps();

  std::optional<Time> last_;
  std::vector<std::pair<double, std::int64_t>> steps_;  // Not yet judged, each with its line.
  double usual_ = 0;                                    // The median of the first steps.
  RowCount jumps_;
  RowCount repeats_;
  RowCount reversals_;
};

}  // namespace locum::cli
