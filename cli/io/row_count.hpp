// Counts the rows that one warning is about, and keeps the line of the first.
#pragma once

#include <cstdint>

#include "locum/text.hpp"

namespace locum::cli {

struct RowCount {
  std::int64_t count = 0;
  std::int64_t first_line = 0;

  void add(std::int64_t line) {
    if (count++ == 0) first_line = line;
  }
  std::string describe(std::string_view noun) const {
    return detail::concat(count, " ", noun, count == 1 ? ", on" : "s, the first on", " line ",
                          first_line);
  }
};

}  // namespace locum::cli
