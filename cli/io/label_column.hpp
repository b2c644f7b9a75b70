// A table's column of times or labels, while it is read.
#pragma once

#include <optional>

#include "io/labels.hpp"
#include "io/table_layout.hpp"
#include "io/times.hpp"

namespace locum::cli {

/// Collects the times or labels beside a column of values, if the table has any.
class LabelColumn {
 public:
  /// Chooses by the first row: an ISO 8601 time, then a column named as times are, then any other
  /// that is not numeric. A date with a time of day in the next column makes one label.
  LabelColumn(const TableLayout& layout, std::size_t values, const RecordSplitter& first_row);

  void add(const RecordSplitter& row);
  /// Warns of uneven times.
  Labels finish(Source& source);

 private:
  std::optional<std::size_t> index_;
  bool with_next_ = false;
  bool timed_ = false;
  std::string joined_;
  Labels labels_;
  Spacing spacing_;
};

}  // namespace locum::cli
