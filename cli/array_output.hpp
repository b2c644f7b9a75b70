#pragma once

#include "context.hpp"

namespace locum::cli {

/// Writes a dense array to `file` as .npy, and commits that. Without a file, prints numbers that
/// read back exactly: one a line for a vector, and otherwise a line for each row, with an empty
/// line between matrices.
void deliver(const Context& context, const ArrayView& array, OutputFile* file);

}  // namespace locum::cli
