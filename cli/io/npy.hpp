// Reads and writes NumPy's .npy files. Commands read through input.hpp.
#pragma once

#include <string>

#include "io/input.hpp"
#include "io/output_file.hpp"
#include "locum/array.hpp"

namespace locum::cli {

class Source;

/// Whether `source` starts with the magic bytes. Consumes nothing.
bool is_npy(Source& source);

/// The whole array, in C order and native byte order. float16 becomes f32.
Array read_npy(Source& source);

/// The columns that `wanted` numbers from 1. If it is empty, all of them, or with `just_one` the
/// only one. A single row then counts as a column.
std::vector<Series> read_npy_columns(Source& source, const std::vector<std::string>& wanted,
                                     bool just_one);

/// Writes `array`, whatever its strides, as `numpy.save` would. The caller commits `file`.
void write_npy(OutputFile& file, const ArrayView& array);

}  // namespace locum::cli
