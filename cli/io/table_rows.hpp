// A table's rows of values, one at a time.
#pragma once

#include <deque>

#include "io/row_count.hpp"
#include "io/table_layout.hpp"

namespace locum::cli {

/// A row that does not look like values is held back. If values follow, it is inside the table, and
/// is read or refused. If none do, it is below the table, and is skipped with a warning.
class TableRows {
 public:
  /// A `live` table is still being written. Its layout is judged as soon as that can be done, and
  /// a row of another width is skipped with a warning.
  TableRows(Source& source, const ReadOptions& options, std::string_view wanted, bool live = false);

  const TableLayout& layout() const { return layout_; }
  /// The next row, which is as wide as the layout, or null after the last.
  const Record* next();
  /// Whether the latest row lacks its time, or has a label that a total might have.
  bool is_doubtful() const { return doubtful_; }
  std::int64_t latest_line() const { return latest_line_; }

 private:
  enum class Kind { values, doubtful, other };

  Sample take_sample();
  std::optional<Line> next_line();
  std::optional<Line> rest_of_quote();
  bool fit_width(Record& row) const;
  Kind judge(const Record& row) const;
  Kind judge_label(const Record& row, std::string_view label, bool named) const;
  void release_dashes();
  void hold(const Record& row);
  void count(const Record& row, bool doubtful);
  void release();
  void finish();

  Source& source_;
  const ReadOptions& options_;
  bool live_;
  LineReader lines_;
  Sample sample_;
  TableLayout layout_;
  RecordSplitter splitter_;
  bool has_labels_;
  std::int64_t line_;      // The last one read.
  std::string_view text_;  // Of that line.

  std::int64_t rows_ = 0;
  std::int64_t latest_line_ = 0;
  bool doubtful_ = false;
  std::deque<Record> held_;
  std::deque<Record> released_;
  struct Doubt {  // What has come since the last row of values.
    std::int64_t first_line = 0;
    std::int64_t last_line = 0;
    std::string first_text;
    std::string refusal;  // For the first row of another shape.
    std::int64_t with_numbers = 0;
    RowCount blank;
  } doubt_;
  RowCount blank_;
  RowCount empty_;
  RowCount timeless_;
  RowCount headers_;
};

}  // namespace locum::cli
