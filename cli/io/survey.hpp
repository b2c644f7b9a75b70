// Tries one separator on a file's first lines, and finds the run of rows that is the table.
#pragma once

#include "io/table_layout.hpp"

namespace locum::cli {

struct SurveyedRow : Record {
  std::int64_t count(CellKind kind) const { return std::ranges::count(kinds, kind); }
  bool has_number() const { return count(CellKind::number) > 0; }

  std::vector<CellKind> kinds;
};

/// The table is the run of rows of the commonest width. Above it are titles, and rows of names.
struct Survey : TableLayout {
  Survey(const Source& source, const Sample& sample, const ReadOptions& options, Separator tried);

  std::vector<SurveyedRow> records;  ///< Without blank lines and comments.
  std::vector<std::size_t> headers;  ///< The records that could be the header, the likeliest last.
  std::size_t start = 0;             ///< The first record of values, or the count of them.
};

}  // namespace locum::cli
