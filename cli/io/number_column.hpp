// A table's column of numbers, while it is read.
#pragma once

#include "io/row_count.hpp"
#include "io/table_layout.hpp"

namespace locum::cli {

/// Reads the cells of one column, and holds them to one decimal mark.
class NumberColumn {
 public:
  NumberColumn(Source& source, const TableLayout& layout, const ReadOptions& options,
               std::size_t index);

  /// Throws unless this column's cell of `row` is a number or a gap.
  double read(const Record& row);
  /// Throws if nothing in the table showed whether its mark is decimal or separates thousands.
  /// Warns of what was assumed.
  void finish() const;

  /// For a series that lies along a row.
  void move_to(std::size_t index) { index_ = index; }
  std::size_t index() const { return index_; }
  /// Whether no cell so far had any text.
  bool is_blank() const { return blank_; }

 private:
  /// If the column holds amounts, all must have it.
  const std::string& unit() const { return layout_.columns[index_].unit; }
  Number parse(std::string_view cell) const;
  void note_mark(char mark, std::string_view cell, std::int64_t line);
  [[noreturn]] void refuse(std::string_view cell, std::int64_t line, std::string_view why) const;

  Source& source_;
  const TableLayout& layout_;
  const ReadOptions& options_;
  std::size_t index_;
  char decimal_;  // If it is known, thousands may be separated.
  std::string without_unit_;
  std::vector<double> missing_;
  RowCount footnotes_;
  bool blank_ = true;
  char mark_ = 0;
  bool mark_is_decimal_ = false;  // Proved by a value such as 1,5 that thousands cannot explain.
  std::string first_marked_;
  std::int64_t first_marked_line_ = 0;
};

}  // namespace locum::cli
