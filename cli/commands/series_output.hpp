// The forms that the results of `profile` and `search` take.
#pragma once

#include "commands/context.hpp"
#include "io/series_results.hpp"

namespace locum::cli {

/// Such as "1 gap" or "2 gaps".
std::string counted(std::int64_t count, std::string_view noun);
/// Adds a comma and a cell. An apostrophe keeps a spreadsheet from running text as a formula.
void append_cell(std::string& line, std::string_view text);

std::string as_summary(const ProfileResults& results);
/// `query` is the window that was searched for, if it is one of the series.
std::string as_summary(const WindowedSeries& input, const Search& found, bool raw,
                       std::optional<std::int64_t> query);

std::string as_json(const ProfileResults& results);
std::string as_json(const WindowedSeries& input, const Search& found);

void write_csv(const ProfileResults& results, OutputFile& file, const Context& context);
void write_csv(const WindowedSeries& input, const Search& found, OutputFile& file,
               const Context& context);

}  // namespace locum::cli
