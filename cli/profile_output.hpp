// The forms that the results of `profile` and `search` take.
#pragma once

#include "analysis.hpp"

namespace locum::cli {

std::string as_summary(const Analysis& analysis);
/// `query` is the window that was searched for, if it is one of the series.
std::string as_summary(const Subject& subject, const Search& found, bool raw,
                       std::optional<std::int64_t> query);

std::string as_json(const Analysis& analysis);
std::string as_json(const Subject& subject, const Search& found);

void write_csv(const Analysis& analysis, OutputFile& file, const Context& context);
void write_csv(const Subject& subject, const Search& found, OutputFile& file,
               const Context& context);

std::string as_svg(const Analysis& analysis);

}  // namespace locum::cli
