// `anomalies --plot`: each column with its findings marked, and each finding close up.
#include <algorithm>
#include <cmath>
#include <map>

#include "io/terminal.hpp"
#include "plot/plots.hpp"
#include "plot/sheet.hpp"

namespace locum::cli {
namespace {

using detail::concat;

constexpr std::size_t most_columns = 6;

std::string title_of(const Series& series) {
  return series.column.empty() ? concat("Column ", series.number) : short_name(series);
}

std::string_view colour_of(const Anomaly& one) {
  return one.score >= 1 ? colours::red : colours::blue;
}

/// A panel for each of the first few columns, those with findings first.
std::map<std::int64_t, const svg::Axes*> add_panels(Sheet& sheet, const AnomalyResults& results) {
  std::map<std::int64_t, const svg::Axes*> panels;
  for (const Anomaly& one : results.anomalies) {
    if (panels.size() < most_columns) panels.emplace(one.column, nullptr);
  }
  for (std::int64_t k = 0; k < std::ssize(results.columns) && panels.size() < most_columns; ++k) {
    panels.emplace(k, nullptr);
  }
  for (auto& [column, panel] : panels) {
    const Series& series = results.columns[column];
    panel =
        &sheet.add_tall_panel(results.columns.size() > 1 ? title_of(series) : "", series.values);
  }
  return panels;
}

/// A neighbour is alike whatever its level. One that lies far off, as in a series with a trend, is
/// moved to meet the first `rows` of the subject.
void bring_near(CloseUp& close_up, std::int64_t rows) {
  const std::vector<double>& subject = close_up.subject.values;
  double offset = 0;
  double count = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::int64_t k = 0; k < rows; ++k) {
    const double difference = subject[k] - close_up.other.values[k];
    if (!std::isfinite(difference)) continue;
    offset += (difference - offset) / ++count;
    low = std::min(low, subject[k]);
    high = std::max(high, subject[k]);
  }
  if (count == 0 || std::abs(offset) <= (high - low) / 2) return;
  for (double& value : close_up.other.values) value += offset;
  close_up.other.caption += offset > 0 ? ", raised" : ", lowered";
}

CloseUp close_up_of(const AnomalyResults& results, const Anomaly& one, std::size_t rank) {
  const Series& series = results.series_of(one);
  const std::int64_t margin = std::max({std::int64_t{24}, one.window, one.end - one.start});
  const std::int64_t first = std::max<std::int64_t>(0, one.start - margin);
  const std::int64_t length = std::min(series.values.size(), one.end + margin) - first;
  const std::string column =
      results.columns.size() > 1 ? " in " + svg::shortened(title_of(series), 16) : "";
  CloseUp close_up{.subject = {concat(rank, ": ", to_string(one.kind), column, " at ",
                                      short_place(results.rows(), one.start)),
                               window_of(series.values, first, length, true)},
                   .colour = colour_of(one),
                   .remark = "score " + significant(one.score, 3),
                   .first = first,
                   .shaded_from = one.start,
                   .shaded_to = one.end};
  if (one.neighbor < 0) return close_up;
  close_up.other = {"Neighbour at " + short_place(results.rows(), one.neighbor),
                    window_of(series.values, first + one.neighbor - one.start, length, true)};
  bring_near(close_up, one.start - first);
  return close_up;
}

}  // namespace

std::string as_svg(const AnomalyResults& results) {
  const std::size_t count = results.columns.size();
  const std::string name = count == 1             ? short_name(results.rows())
                           : count > most_columns ? concat(most_columns, " of ", count, " columns")
                                                  : concat(count, " columns");
  Sheet sheet(results.rows(), concat(name, ": ", results.rows().values.size(), " samples"));
  const auto panels = add_panels(sheet, results);
  const std::vector<Anomaly>& found = results.anomalies;
  if (!found.empty() && found.back().score < 1) sheet.explain("Does not stand out", colours::blue);
  const bool any = !found.empty() && found.front().score >= 1;
  sheet.explain(any ? "Anomalies, by rank" : "Nothing stands out",
                any ? colours::red : colours::green);
  std::vector<CloseUp> close_ups;
  for (std::size_t k = 0; k < std::min(Sheet::most_marks, found.size()); ++k) {
    const Anomaly& one = found[k];
    if (const auto panel = panels.find(one.column); panel != panels.end()) {
      sheet.mark(*panel->second, one.start, one.end - one.start, concat(k + 1), colour_of(one));
    }
    if (k < Sheet::most_close_ups) close_ups.push_back(close_up_of(results, one, k + 1));
  }
  return sheet.finish(close_ups, true);
}

}  // namespace locum::cli
