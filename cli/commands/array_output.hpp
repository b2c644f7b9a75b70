// The result of `eval`, `gemm` or `reduce`, as a .npy file or as text.
#pragma once

#include "commands/context.hpp"

namespace locum::cli {

/// Writes a dense array to `file` as .npy. Without a file, prints numbers that
/// read back exactly: one a line for a vector, and otherwise a line for each row, with an empty
/// line between matrices.
void write_or_print(const Context& context, const ArrayView& array, OutputFile* file);

}  // namespace locum::cli
