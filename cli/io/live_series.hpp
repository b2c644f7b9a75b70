// One column of a text table that is still being written.
#pragma once

#include "io/label_column.hpp"
#include "io/number_column.hpp"
#include "io/table_rows.hpp"

namespace locum::cli {

struct LiveSample {
  double value;
  std::string label;  ///< Empty if the table has none.
};

/// One garbled row must not end a watch, so it is a gap or is skipped, with a warning.
class LiveSeries {
 public:
  /// Waits for enough rows to tell the layout by. A named file is followed as it grows.
  LiveSeries(const std::string& path, const std::optional<std::string>& column,
             std::stop_token stop, ReadOptions options);

  /// Waits for a whole row. Nothing once a pipe has ended.
  std::optional<LiveSample> next();
  /// Those since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(source_.warnings(), {}); }

 private:
  ReadOptions options_;
  Source source_;
  TableRows rows_;
  NumberColumn numbers_;
  std::optional<LabelColumn> labels_;
};

}  // namespace locum::cli
