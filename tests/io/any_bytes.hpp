// What must hold when any bytes are read: for the seeded test, and for libFuzzer.
#pragma once

#include <stdexcept>

#include "io/input.hpp"
#include "io/utf8.hpp"
#include "locum/error.hpp"

namespace locum::cli {

/// Reads `file`, of `size` bytes, in the way that `choice` picks. Says whether it was accepted.
/// Throws unless it gives a sane result, or an error that names it.
inline bool read_any_bytes(const std::string& file, std::int64_t size, std::uint8_t choice) {
  const auto require = [](bool condition, const char* what) {
    if (!condition) throw std::logic_error(what);
  };
  const std::vector<ReadOptions> ways{{},
                                      {},
                                      {.skip = 1, .missing = {"M", "9"}},
                                      {.separator = ' '},
                                      {.separator = ',', .decimal = ','},
                                      {.decimal = ','},
                                      {.decimal = '.'},
                                      {.encoding = choice < 128 ? "latin1" : "UTF-16"}};
  const ReadOptions& options = ways[choice / 4 % ways.size()];
  constexpr std::int64_t most_compression = 1100;
  try {
    std::vector<Series> all(1);
    if (choice % 4 == 0) all[0].values = read_array(file, {}, options).values;
    if (choice % 4 == 1) all[0] = read_series(file, {}, {}, options);
    if (choice % 4 == 2) all[0] = read_series(file, "2", {}, options);
    if (choice % 4 == 3) all = read_columns(file, {}, {}, options);
    for (const Series& series : all) {
      const std::int64_t count = series.values.size();
      require(count <= size * most_compression, "more values than the file can hold");
      require(count == all[0].values.size(), "columns of different lengths");
      const std::string text =
          series.column + (series.labels.empty() ? "" : series.labels[count - 1]);
      require(as_utf8(text) == text, "a name or a label that is not UTF-8");
    }
    return true;
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with(file), error.what());
    return false;
  }
}

}  // namespace locum::cli
