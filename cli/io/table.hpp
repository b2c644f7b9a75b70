// Reads text tables. Warnings go to the source.
#pragma once

#include "io/input.hpp"
#include "io/source.hpp"

namespace locum::cli {

/// The columns that are `wanted`, each with the labels. If none is, every numeric column, or with
/// `just_one` the only one.
std::vector<Series> read_table_columns(Source& source, const ReadOptions& options,
                                       const std::vector<std::string>& wanted, bool just_one);

/// Every column but times and labels: rank 1 for one column, else rank 2.
Array read_table(Source& source, const ReadOptions& options);

}  // namespace locum::cli
