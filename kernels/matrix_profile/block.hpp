// A rectangle of pairs of windows, which is what a sweep task covers.
#pragma once

#include <array>
#include <cstdint>

namespace locum::mp {

/// The cells (row + i + k * period, column + j + k * period) for i < rows, j < columns, k < batch
/// and j - i >= min_diagonal.
struct Block {
  std::int64_t row = 0;
  std::int64_t rows = 0;
  std::int64_t column = 0;
  std::int64_t columns = 0;
  std::int64_t min_diagonal = 0;
  std::int64_t batch = 1;
  std::int64_t period = 0;
  /// Added to a row's index where its nearest is kept, so that one row can be in several joins.
  std::int64_t slot = 0;

  /// Windows from the first row to the last, over the whole batch.
  std::int64_t row_span() const { return (batch - 1) * period + rows; }
  std::int64_t column_span() const { return (batch - 1) * period + columns; }

  /// Without the rows and columns that have no cell. If none has, `rows` is 0.
  Block trimmed() const;
  /// Of a trimmed block.
  double cells() const;
  std::array<Block, 2> halves() const;
};

}  // namespace locum::mp
