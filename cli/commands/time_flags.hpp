// Flags that count rows, and may be given as a time or a duration where the rows have times.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/input.hpp"

namespace locum::cli {

/// The seconds in a duration such as "1d", "90min" or "1.5 h".
std::optional<double> parse_duration(std::string_view text);

/// Why `text` is neither a number of rows nor a duration, or nothing if it is one of them.
std::string fault_in_window(std::string_view text);

/// M|DURATION as a number of rows. A duration needs times that are evenly spaced, apart from a
/// few. Errors name `flag`.
std::int64_t window_in_rows(const Series& series, std::string_view text, std::string_view flag);

/// ROW|TIME as a row: a whole number as it is, the first row with that very label, or the first row
/// at or after an ISO 8601 time. The caller checks that a number is a row of the series.
std::int64_t row_at(const Series& series, std::string_view text, std::string_view flag);

}  // namespace locum::cli
