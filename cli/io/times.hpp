// ISO 8601 times, and whether a column of them is evenly spaced.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/row_count.hpp"
#include "io/source.hpp"

namespace locum::cli {

struct Time {
  std::int64_t seconds = 0;  ///< Since 1970, in UTC if the text has a zone.
  double fraction = 0;
};

/// A month, a date, or a date and a time after 'T' or a space, with any fraction and zone.
std::optional<Time> parse_time(std::string_view text);

/// Counts the steps between successive times that are not the usual one.
class Spacing {
 public:
  /// Text that is no time is passed over.
  void add(std::string_view text, std::int64_t line);
  void warn(Source& source);

 private:
  struct Step {
    double seconds;
    std::int64_t line;
  };

  void judge(const Step& step);
  void settle_usual();

  std::optional<Time> last_;
  std::vector<Step> first_steps_;  // Their median is the usual step.
  double usual_ = 0;
  RowCount jumps_;
  RowCount repeats_;
  RowCount reversals_;
};

}  // namespace locum::cli
