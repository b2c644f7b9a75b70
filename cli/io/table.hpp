// Reads text tables.
#pragma once

#include <optional>
#include <string>

#include "io/input.hpp"
#include "io/source.hpp"

namespace locum::cli {

/// One column's values and name, and the labels beside it. Warnings go to `source`.
Series read_table_column(Source& source, const std::optional<std::string>& column);

/// The columns named, or else those of `read_table`, each with the labels.
std::vector<Series> read_table_columns(Source& source, const std::vector<std::string>& wanted);

/// Every column but times and labels: rank 1 for one column, else rank 2.
Array read_table(Source& source);

}  // namespace locum::cli
