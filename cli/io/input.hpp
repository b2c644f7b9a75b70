// Reads the files that commands are given: NumPy's .npy, or a text table. See docs/files.md.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "io/labels.hpp"
#include "io/read_options.hpp"
#include "locum/array.hpp"

namespace locum::cli {

struct Series {
  Array values;           ///< Rank 1. A gap in a text table is NaN.
  std::string column;     ///< The column's name, or empty.
  std::int64_t gaps = 0;  ///< How many values are not finite.
  Labels labels;          ///< Empty unless a text table has times or labels.
  std::vector<std::string> warnings;
  std::int64_t number = 1;  ///< The column's place in the file, from 1.
};

struct LoadedArray {
  Array values;
  std::vector<std::string> warnings;
};

/// Reads one column of `path`, or of standard input for "-". `column` is a name or a number from
/// 1, and may be left out where only one column holds numbers. Text is f64; .npy keeps its dtype.
/// Throws `Error`: `bad_argument` for a file that cannot be read, `cancelled` on a stop request.
Series read_series(const std::string& path, const std::optional<std::string>& column,
                   std::stop_token stop = {}, const ReadOptions& options = {});

/// Reads several columns, in the order given, or every numeric one if `columns` is empty. There is
/// at least one. All have the same length, type and labels, and the first has the warnings.
std::vector<Series> read_columns(const std::string& path, const std::vector<std::string>& columns,
                                 std::stop_token stop = {}, const ReadOptions& options = {});

/// Reads a whole .npy, or a table's numeric columns: rank 1 for one column, else rank 2.
/// Throws as `read_series` does.
LoadedArray read_array(const std::string& path, std::stop_token stop = {},
                       const ReadOptions& options = {});

}  // namespace locum::cli
