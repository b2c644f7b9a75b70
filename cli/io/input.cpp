// Hands a file to the .npy reader or the table reader.
#include "io/input.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "io/formats.hpp"
#include "io/npy.hpp"
#include "io/table.hpp"

namespace locum::cli {
namespace {

std::int64_t count_gaps(const Array& array) {
  return with_type(array.dtype(), [&](auto zero) -> std::int64_t {
    return std::ranges::count_if(array.values<decltype(zero)>(), [](auto value) {
      return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value));
    });
  });
}

std::vector<Series> read_wanted(Source&& source, const ReadOptions& options,
                                const std::vector<std::string>& wanted, bool just_one) {
  std::vector<Series> all = opens_as_npy(source, options)
                                ? read_npy_columns(source, wanted, just_one)
                                : read_table_columns(source, options, wanted, just_one);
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

}  // namespace

Series read_series(const std::string& path, const std::optional<std::string>& column,
                   std::stop_token stop, const ReadOptions& options) {
  const std::vector wanted(column ? 1 : 0, column.value_or(""));
  return std::move(read_wanted({path, std::move(stop)}, options, wanted, true).front());
}

std::vector<Series> read_columns(const std::string& path, const std::vector<std::string>& columns,
                                 std::stop_token stop, const ReadOptions& options) {
  return read_wanted({path, std::move(stop)}, options, columns, false);
}

LoadedArray read_array(const std::string& path, std::stop_token stop, const ReadOptions& options) {
  Source source(path, std::move(stop));
  Array values = opens_as_npy(source, options) ? read_npy(source) : read_table(source, options);
  return {std::move(values), source.warnings()};
}

}  // namespace locum::cli
