// `search --plot`: the series over its distances from the query, and each match close up.
#include "io/terminal.hpp"
#include "locum/text.hpp"
#include "plot/plots.hpp"
#include "plot/sheet.hpp"

namespace locum::cli {

std::string as_svg(const Series& series, const ArrayView& query, const Search& found, bool raw) {
  using detail::concat;
  const std::int64_t window = query.size();
  Sheet sheet(series,
              concat(short_name(series), ": ", series.values.size(), " samples, window ", window));
  const svg::Axes& above = sheet.add_tall_panel("", series.values);
  const svg::Axes& below =
      sheet.add_panel(raw ? "Raw distance to the query" : "Distance to the query", found.distance);
  sheet.explain(found.matches.empty() ? "No matches" : "Matches, by rank", colours::blue);
  std::vector<CloseUp> close_ups;
  for (std::size_t k = 0; k < std::min(Sheet::most_marks, found.matches.size()); ++k) {
    const Match& match = found.matches[k];
    sheet.mark(above, match.index, window, concat(k + 1), colours::blue);
    sheet.dot(below, match.index, match.distance, colours::blue);
    if (k >= Sheet::most_close_ups) continue;
    close_ups.push_back({{concat("Match ", k + 1, " at ", short_place(series, match.index)),
                          window_of(series.values, match.index, window, raw)},
                         {"The query", window_of(query, 0, window, raw)},
                         colours::blue,
                         concat("distance ", significant(match.distance, 4))});
  }
  return sheet.finish(close_ups, raw);
}

}  // namespace locum::cli
