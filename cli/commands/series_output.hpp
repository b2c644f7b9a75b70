// The forms that the results of `profile` and `search` take.
#pragma once

#include "commands/context.hpp"
#include "io/series_results.hpp"

namespace locum::cli {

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
