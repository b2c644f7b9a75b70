// Hands a file to the .npy reader or the table reader.
#include "io/input.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "io/npy.hpp"
#include "io/source.hpp"
#include "io/table.hpp"

namespace locum::cli {
namespace {

template <class T>
bool is_gap(T value) {
  return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value));
}

std::int64_t count_gaps(const Array& array) {
  return with_type(array.dtype(), [&](auto zero) -> std::int64_t {
    const auto values = array.values<decltype(zero)>();
    return std::count_if(values.begin(), values.end(), [](auto value) { return is_gap(value); });
  });
}

}  // namespace

Series read_series(const std::string& path, const std::optional<std::string>& column,
                   std::stop_token stop) {
  Source source(path, std::move(stop));
  Series series;
  if (is_npy(source)) {
    series.values = read_npy_column(source, column);
  } else {
    series = read_table_column(source, column);
  }
  series.gaps = count_gaps(series.values);
  series.warnings = source.warnings();
  return series;
}

std::vector<Series> read_columns(const std::string& path, const std::vector<std::string>& columns,
                                 std::stop_token stop) {
  Source source(path, std::move(stop));
  std::vector<Series> all =
      is_npy(source) ? read_npy_columns(source, columns) : read_table_columns(source, columns);
  std::set<std::int64_t> numbers;
  for (Series& series : all) {
    if (!numbers.insert(series.number).second) {
      source.fail("column ", series.number, " is asked for twice");
    }
    series.gaps = count_gaps(series.values);
  }
  all.front().warnings = source.warnings();
  return all;
}

LoadedArray read_array(const std::string& path, std::stop_token stop) {
  Source source(path, std::move(stop));
  Array values = is_npy(source) ? read_npy(source) : read_table(source);
  return {std::move(values), source.warnings()};
}

}  // namespace locum::cli
