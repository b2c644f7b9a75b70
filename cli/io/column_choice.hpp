// Turns what the user asked for, or did not, into a column of a table.
#pragma once

#include "io/table_layout.hpp"

namespace locum::cli {

/// The index that `text` gives as a number from 1 to `count`.
std::optional<std::size_t> column_by_number(std::string_view text, std::size_t count);

/// The columns that `wanted` names or numbers. If it is empty, those that hold measurements, of
/// which there must be `just_one` or at least one.
std::vector<std::size_t> choose_columns(Source& source, const TableLayout& layout,
                                        const std::vector<std::string>& wanted, bool just_one);

/// The columns that make a table's array. Warns of the others.
std::vector<std::size_t> array_columns(Source& source, const TableLayout& layout);

/// Lists columns for a message, or all if none is given: `2 "flow", 3 "level"`.
std::string describe_columns(const TableLayout& layout, std::vector<std::size_t> indices);

/// The indices of the columns that pass `test`.
template <class Test>
std::vector<std::size_t> columns_where(const TableLayout& layout, Test test) {
  std::vector<std::size_t> indices;
  for (std::size_t at = 0; at < layout.columns.size(); ++at) {
    if (test(layout.columns[at])) indices.push_back(at);
  }
  return indices;
}

}  // namespace locum::cli
