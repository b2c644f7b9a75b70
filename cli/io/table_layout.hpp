// A text table's separator, header and columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/survey.hpp"

namespace locum::cli {

struct Column : SurveyedColumn {
  std::string name;      ///< Empty without a header.
  bool is_axis = false;  ///< Named as times are, or pandas' index: even its numbers are no values.

  bool is_label() const { return kind == CellKind::figure || kind == CellKind::word; }
};

/// How a text table is laid out, as far as its first lines tell.
struct TableLayout {
  Separator separator = Separator::none;
  std::vector<Column> columns;
  std::int64_t first_data_line = 1;
  /// For a one-column file: whether so many values have a comma that it is their decimal mark.
  bool decimal_commas = false;
};

/// Reads enough lines to tell the layout by.
Sample take_sample(LineReader& lines);

/// Picks the separator that explains `sample` best. Warns of each guess that passes over a line.
TableLayout find_layout(Source& source, const Sample& sample);

}  // namespace locum::cli
