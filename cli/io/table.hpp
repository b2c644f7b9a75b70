// Reads text tables.
#pragma once

#include <optional>
#include <string>

#include "io/input.hpp"
#include "io/source.hpp"

namespace locum::cli {

/// One column's values and name, and the labels beside it. Warnings go to `source`.
Series read_table_column(Source& source, const std::optional<std::string>& column);

/// Every column but times and labels: rank 1 for one column, else rank 2.
Array read_table(Source& source);

}  // namespace locum::cli
