// The time or the label of each row of a table.
#pragma once

#include "io/table_layout.hpp"

namespace locum::cli {

/// Columns named as successive parts of a time, from the longest: year, month, day, hour and so on.
struct DateParts {
  explicit DateParts(const TableLayout& layout);

  std::vector<std::size_t> columns;  ///< At least two, or none.
  std::size_t first_unit = 0;        ///< 0 for a year, 1 for a month.
};

class LabelColumn {
 public:
  /// Chooses by the first row: an ISO 8601 time, then the parts of a date, then a column named as
  /// times are, then any other that is not numeric. A date and a time of day make one label.
  LabelColumn(const TableLayout& layout, std::size_t values, const Record& first_row);

  bool exists() const { return !columns_.empty(); }
  /// Not for a column of numbers, where a counter of eight digits could pass for dates.
  bool may_hold_times() const { return timed_; }
  const std::string& name() const { return name_; }
  /// It lasts as long as the row, and until the next call.
  std::string_view read(const Record& row);

 private:
  std::vector<std::size_t> columns_;
  std::optional<std::size_t> first_unit_;  // If they are the parts of a date.
  bool timed_ = false;
  std::string name_;
  std::string joined_;
};

}  // namespace locum::cli
