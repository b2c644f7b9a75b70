// Where the axis of rows is marked, and with what words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/labels.hpp"

namespace locum::cli {

struct Tick {
  std::int64_t row = 0;
  std::string text{};  ///< Empty if rows have no labels.
};

/// About `count` ticks or fewer among `rows` rows: at round times if the labels are rising times,
/// and otherwise at round rows. A time between two rows is marked at the later one.
std::vector<Tick> ticks(const Labels& labels, std::int64_t rows, int count);

}  // namespace locum::cli
