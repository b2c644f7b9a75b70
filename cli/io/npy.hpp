// Reads and writes NumPy's .npy files. Commands read through input.hpp.
#pragma once

#include <optional>
#include <string>

#include "io/input.hpp"
#include "io/output_file.hpp"
#include "locum/array.hpp"

namespace locum::cli {

class Source;

/// Whether `source` starts with the magic bytes. Consumes nothing.
bool is_npy(Source& source);

/// The whole array, in C order and native byte order. float16 becomes f32, and bool u8.
Array read_npy(Source& source);

/// A rank 1 array, a single row, or the column of a rank 2 array that `column` numbers from 1.
Array read_npy_column(Source& source, const std::optional<std::string>& column);

/// The columns that `columns` number, or all of them.
std::vector<Series> read_npy_columns(Source& source, const std::vector<std::string>& columns);

/// Writes `array`, whatever its strides, as `numpy.save` would. The caller commits `file`.
void write_npy(OutputFile& file, const ArrayView& array);

}  // namespace locum::cli
