// `locum search`: where else a pattern occurs.
#include "commands/commands.hpp"
#include "commands/series_output.hpp"
#include "commands/time_flags.hpp"
#include "io/cell.hpp"
#include "io/utf8.hpp"
#include "locum/text.hpp"
#include "plot/plots.hpp"

namespace locum::cli {
namespace {

using detail::concat;

ArrayView window_at(const Series& series, std::int64_t at, std::int64_t window) {
  const std::int64_t size = series.values.size();
  if (window > size || at > size - window) {
    refuse(concat("a window of ", window, " at ", at, " does not fit the series, which has ", size,
                  " samples"));
  }
  return series.values.view().slice(0, at, window);
}

MatchOptions options_of(const Context& context, const SearchFlags& flags, const Series& series) {
  MatchOptions options{.top = flags.top, .raw = flags.raw, .control = context.control()};
  if (!flags.top && !flags.within) options.top = 5;
  if (flags.spacing) options.spacing = window_in_rows(series, *flags.spacing, "--spacing");
  if (flags.within) options.within = parse_number(*flags.within).value;
  if (!(options.within.value_or(0) >= 0))
    refuse("--within: " + quote(*flags.within) + " is not a distance");
  return options;
}

}  // namespace

ExitStatus find_matches(Context& context, const SearchFlags& flags) {
  if (!flags.query && !flags.at) refuse("give a QUERY file, or --at and --window");
  OutputFile* out = context.open_output(flags.out);
  OutputFile* plot = context.open_plot(flags.plot);
  const Series series = context.read_series(flags.file, flags.column);
  const Series given = flags.query ? context.read_second_series(*flags.query, "--query-column",
                                                                flags.query_column, flags.column)
                                   : Series();
  std::optional<std::int64_t> at;
  if (flags.at) at = row_at(series, *flags.at, "--at");
  const ArrayView query =
      at ? window_at(series, *at, window_in_rows(series, flags.window, "--window"))
         : given.values.view();

  const Search found =
      best_matches(context.runtime(), series.values, query, options_of(context, flags, series));
  context.set_report(found.report);
  const WindowedSeries input(series, query.size());
  if (out) write_csv(input, found, *out, context);
  if (plot) plot->write(as_svg(series, query, found, flags.raw));
  context.finish_outputs();
  const auto show = flags.out == "-" || flags.plot == "-" ? to_standard_error : print;
  show(flags.json ? as_json(input, found) : as_summary(input, found, flags.raw, at));
  return done;
}

}  // namespace locum::cli
