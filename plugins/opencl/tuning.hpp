// Looks up a kernel's tunings for a device: by the device, then its vendor's driver, then its type.
// `locum tune` may ask for other sizes, from among those that the kernel lists.
#pragma once

#include <functional>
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

/// A shape's numbers, whose meanings are its kernel's.
using Sizes = std::vector<std::int64_t>;

/// For `Variant::shapes`: `usual`, and each combination of `choices` that `accept` takes. It may
/// adjust them.
std::string shapes_to_try(const Sizes& usual, const std::vector<Sizes>& choices,
                          const std::function<bool(Sizes&)>& accept);

/// Those after the colon, as in "tuned:64,8".
Sizes sizes_in(std::string_view variant);

}  // namespace locum::opencl
