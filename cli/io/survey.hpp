// Tries one separator on the first lines of a table, and finds its columns and its header.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/cell.hpp"
#include "io/records.hpp"
#include "io/source.hpp"

namespace locum::cli {

/// The first lines of a file. Line `n` is at index `n - 1`.
using Sample = std::vector<std::string>;

/// Whether `line` is "#" alone, or starts with "# " or "##". "#N/A" and "#7" may be values.
bool is_comment(std::string_view line);

struct SurveyedRow {
  std::int64_t line;
  std::vector<CellKind> cells;
  // The members below are set only for a row without numbers.
  bool units = false;         ///< At least half of its words are units.
  bool may_be_names = false;  ///< Each of its figures could be a name.
  int faults = 0;             ///< Words such as "ERR".
};

struct SurveyedColumn {
  CellKind kind = CellKind::gap;  ///< Of most cells, gaps aside; `gap` if it has only gaps.
  bool has_numbers = false;
  bool has_amounts = false;  ///< It holds figures such as "12%", rather than times.
};

struct Survey {
  Separator separator = Separator::none;
  std::vector<SurveyedRow> rows;        ///< Without blank lines and comments.
  std::vector<SurveyedColumn> columns;  ///< As many as most rows with a number have.
  std::optional<std::size_t> header;    ///< An index into `rows`.
  std::size_t first_data = 0;           ///< Likewise, or its size. Below any rows of units.
  std::int64_t numbers = 0;             ///< How many cells are numbers,
  std::int64_t comma_numbers = 0;       ///< and how many of those hold a comma.
  /// For each column, how many more of its figures are amounts than are not.
  std::vector<std::int64_t> amount_votes;
};

Survey survey(const Source& source, const Sample& sample, Separator separator);

}  // namespace locum::cli
