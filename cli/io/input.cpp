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

/// Readies `source` for one reader or the other.
bool opens_as_npy(Source& source, const ReadOptions& options) {
  unpack_gzip(source);
  if (!is_npy(source)) return decode_text(source, options.encoding), false;
  if (!options.missing.empty()) source.warn("is .npy, to which --missing does not apply");
  return true;
}

std::vector<Series> finished(Source& source, std::vector<Series> all) {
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
  Source source(path, std::move(stop));
  std::vector<Series> one(1);
  if (opens_as_npy(source, options)) {
    one[0].values = read_npy_column(source, column);
  } else {
    one =
        read_table_columns(source, options, std::vector(column ? 1 : 0, column.value_or("")), true);
  }
  return std::move(finished(source, std::move(one)).front());
}

std::vector<Series> read_columns(const std::string& path, const std::vector<std::string>& columns,
                                 std::stop_token stop, const ReadOptions& options) {
  Source source(path, std::move(stop));
  return finished(source, opens_as_npy(source, options)
                              ? read_npy_columns(source, columns)
                              : read_table_columns(source, options, columns, false));
}

LoadedArray read_array(const std::string& path, std::stop_token stop, const ReadOptions& options) {
  Source source(path, std::move(stop));
  Array values = opens_as_npy(source, options) ? read_npy(source) : read_table(source, options);
  return {std::move(values), source.warnings()};
}

}  // namespace locum::cli
