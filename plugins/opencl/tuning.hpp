// Looks up a kernel's tunings for a device: by the device, then its vendor's driver, then its type.
#pragma once

#include <vector>

#include "facts.hpp"

namespace locum::opencl {

/// A row of a table of tunings. Every table has rows for "cpu" and "gpu", which are the defaults.
template <class Value>
struct TuningRow {
  std::string_view key;  ///< One of `Facts::tuning_keys`.
  Value value;
};

/// The values in `table` that apply to the device, the most specific first.
template <class Table>
auto tunings_in(const Table& table, const Facts& facts) {
  std::vector<decltype(std::begin(table)->value)> found;
  for (const std::string& key : facts.tuning_keys) {
    for (const auto& row : table) {
      if (row.key == key) found.push_back(row.value);
    }
  }
  return found;
}

/// The most specific of them.
template <class Table>
auto tuning_in(const Table& table, const Facts& facts) {
  return tunings_in(table, facts).at(0);
}

}  // namespace locum::opencl
