// Trims, counts and halves blocks.
#include "matrix_profile/block.hpp"

#include <algorithm>

namespace locum::mp {

Block Block::trimmed() const {
  Block block = *this;
  if (rows <= 0 || columns <= 0 || min_diagonal >= columns) {
    block.rows = 0;
    return block;
  }
  const std::int64_t skipped = std::max<std::int64_t>(min_diagonal, 0);
  block.column += skipped;
  block.columns -= skipped;
  block.min_diagonal = std::max(min_diagonal - skipped, 1 - rows);
  block.rows = std::min(rows, block.columns - block.min_diagonal);
  return block;
}

double Block::cells() const {
  const auto corner = static_cast<double>(rows - 1 + min_diagonal);
  const double whole = static_cast<double>(rows) * static_cast<double>(columns);
  return static_cast<double>(batch) * (whole - corner * (corner + 1) / 2);
}

std::array<Block, 2> Block::halves() const {
  Block first = *this;
  Block second = *this;
  if (batch > 1) {
    first.batch = batch / 2;
    second.batch -= first.batch;
    second.row += first.batch * period;
    second.column += first.batch * period;
  } else if (rows > columns) {
    first.rows = rows / 2;
    second.rows -= first.rows;
    second.row += first.rows;
    second.min_diagonal += first.rows;
  } else {
    first.columns = columns / 2;
    second.columns -= first.columns;
    second.column += first.columns;
    second.min_diagonal -= first.columns;
  }
  return {first.trimmed(), second.trimmed()};
}

}  // namespace locum::mp
