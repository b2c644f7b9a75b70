// A table's column of numbers, while it is read.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "io/table_layout.hpp"

namespace locum::cli {

/// Collects the values of one column, and holds them to one decimal mark.
class NumberColumn {
 public:
  NumberColumn(Source& source, const TableLayout& layout, std::size_t index)
      : source_(source), layout_(layout), index_(index) {}

  /// Throws unless this column's cell of `row` is a number or a gap.
  void add(const RecordSplitter& row);
  /// Throws if no value showed whether its mark is decimal or separates thousands.
  void check_mark() const;

  std::size_t index() const { return index_; }
  /// Whether no cell so far had any text.
  bool is_blank() const { return blank_; }
  /// A deque grows without copying, and without reserving twice what it needs.
  const std::deque<double>& values() const { return values_; }

 private:
  void note_mark(char mark, std::string_view cell, std::int64_t line);
  [[noreturn]] void refuse(std::string_view cell, std::int64_t line, std::string_view why) const;

  Source& source_;
  const TableLayout& layout_;
  std::size_t index_;
  std::deque<double> values_;
  bool blank_ = true;
  char mark_ = 0;
  bool mark_is_decimal_ = false;  // Proved by a value such as 1,5 that thousands cannot explain.
  std::string first_marked_;
  std::int64_t first_marked_line_ = 0;
};

}  // namespace locum::cli
