// A text table's separator, header and columns, as far as its first lines tell.
#pragma once

#include <set>

#include "io/cell.hpp"
#include "io/read_options.hpp"
#include "io/records.hpp"

namespace locum::cli {

struct Column {
  /// Times and names, rather than numbers or gaps.
  bool is_label() const { return kind > CellKind::number; }

  CellKind kind = CellKind::gap;  ///< Of most cells, gaps aside; `gap` if it has only gaps.
  bool has_numbers = false;
  bool has_fractions = false;
  bool is_sparse = false;  ///< It has numbers, but more marks such as "-", as flags often do.
  char decimal = 0;      ///< Set if a number shows it beside thousands separators, as 1,234.5 does.
  std::string unit{};    ///< Of the first cell, in a column of amounts.
  std::string name{};    ///< Empty without a header.
  bool is_axis = false;  ///< Named as times are, or pandas' index: even its numbers are no values.
};

struct TableLayout {
  Separator separator{};
  std::vector<Column> columns{};
  std::int64_t first_line = 1;  ///< Of the values.
  std::int64_t rows = 0;        ///< How many of the first lines are rows of values.
  std::string decimal_marks{};  ///< Those that some number shows to be decimal, as 0.5 does.
  bool mostly_commas = false;   ///< Most numbers hold a comma.
  std::size_t names = 0;        ///< How many cells the header has.
  std::string known_label{};    ///< The label of a sample, even if it is such as "Total".
  std::set<std::string> top{};  ///< The text of each row above the values.
};

/// The first lines of a file, after any that the user skips.
struct Sample {
  const std::string& operator[](std::int64_t line) const { return lines[line - first]; }
  /// The line after `last`, which moves on to it.
  std::optional<Line> after(std::int64_t& last) const {
    if (last + 1 >= first + std::ssize(lines)) return std::nullopt;
    ++last;
    return Line{(*this)[last], last};
  }

  std::int64_t first = 1;
  std::vector<std::string> lines{};
};

/// Whether `line` is "#" alone, or starts with "# " or "##". "#N/A" and "#7" may be values.
bool is_comment(std::string_view line);

/// Of several rows that could be the header, it prefers one that has the name `wanted`. It warns of
/// each line that it passes over, comments aside.
TableLayout find_layout(Source& source, const Sample& sample, const ReadOptions& options,
                        std::string_view wanted);

/// Whether `sample` has enough rows of one shape to tell the layout by.
bool shows_layout(const Source& source, const Sample& sample, const ReadOptions& options);

/// Warns that the lines from `first` to `last` are no part of the table. `text` is the first.
void warn_of_skipped(Source& source, std::int64_t first, std::int64_t last, std::string_view where,
                     std::string_view text);

}  // namespace locum::cli
