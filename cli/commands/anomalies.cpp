// `locum anomalies`: what is odd in a file, with no window to choose.
#include <cstring>
#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "commands/series_output.hpp"
#include "commands/time_flags.hpp"
#include "plot/plots.hpp"

namespace locum::cli {
namespace {
namespace oddities {

using detail::concat;
using Json = nlohmann::ordered_json;

Anomalies examine(Context& context, const std::vector<Series>& columns, const AnomalyFlags& flags) {
  const Array& first = columns.front().values;
  const std::int64_t count = std::ssize(columns);
  if (count > std::max<std::int64_t>(first.size(), 1)) {
    refuse(concat(flags.file, ": has ", count, " columns and only ", counted(first.size(), "row"),
                  "; time must run down the rows"));
  }
  AnomalyOptions options{.top = flags.top, .control = context.control()};
  if (flags.normal_until) {
    options.normal_until = row_at(columns.front(), *flags.normal_until, "--normal-until");
  }
  if (count == 1) return anomalies(context.runtime(), first, options);

  const auto bytes = static_cast<std::size_t>(first.size() * size_of(first.dtype()));
  std::vector<std::byte> all(bytes * columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::memcpy(&all[k * bytes], columns[k].values.view().data(), bytes);
  }
  const Layout layout(first.dtype(), {first.size(), count}, {1, first.size()});
  return anomalies(context.runtime(), ArrayView(all.data(), layout), options);
}

std::int64_t gaps_in(const std::vector<Series>& columns) {
  std::int64_t gaps = 0;
  for (const Series& series : columns) gaps += series.gaps;
  return gaps;
}

std::string heading(const std::vector<Series>& columns) {
  const std::string name =
      columns.size() > 1 ? counted(std::ssize(columns), "column") : columns.front().column;
  return concat(printable(name), name.empty() ? "" : ": ",
                counted(columns.front().values.size(), "sample"), ", ",
                counted(gaps_in(columns), "gap"), "\n\n");
}

std::string findings_table(const AnomalyResults& results) {
  const Labels& labels = results.rows().labels;
  const bool several = results.columns.size() > 1;
  std::vector<std::vector<std::string>> rows{{"", "score", "rows"}};
  if (!labels.empty()) rows[0].push_back(labels.name.empty() ? "label" : labels.name);
  if (several) rows[0].emplace_back("column");
  rows[0].emplace_back("kind");
  for (const Anomaly& one : results.anomalies) {
    std::vector<std::string> row{
        concat(rows.size()), significant(one.score, 3),
        one.end - one.start > 1 ? concat(one.start, " to ", one.end - 1) : concat(one.start)};
    if (!labels.empty()) row.push_back(labels[one.start]);
    if (several) row.push_back(name_or_number(results.series_of(one)));
    row.insert(row.end(), {std::string(to_string(one.kind)), one.description});
    rows.push_back(std::move(row));
  }
  return table(rows);
}

std::string summary(const AnomalyResults& results) {
  std::string text = heading(results.columns);
  const std::vector<Anomaly>& found = results.anomalies;
  if (found.empty()) {
    text += "Nothing stands out.\n";
  } else {
    text += findings_table(results);
    if (found.back().score < 1) {
      text += found.front().score < 1 ? "\nNothing stands out: that takes a score of 1.\n"
                                      : "\nThose with a score under 1 do not stand out.\n";
    }
  }
  // A series that never varies needs no device.
  if (results.report.device.empty()) return text;
  return concat(text, "\nRan on ", where_and_when(results.report), ".\n");
}

/// The names and values that JSON and CSV share.
Json fields(const AnomalyResults& results, const Anomaly& one) {
  const Series& series = results.series_of(one);
  Json object{{"start", one.start},
              {"end", one.end},
              {"score", one.score},
              {"window", one.window},
              {"kind", to_string(one.kind)},
              {"column", series.column.empty() ? Json(series.number) : Json(series.column)},
              {"neighbor", one.neighbor},
              {"description", one.description}};
  if (const Labels& labels = results.rows().labels; !labels.empty()) {
    object["label"] = labels[one.start];
    object["last_label"] = labels[one.end - 1];
  }
  return object;
}

std::string json(const AnomalyResults& results) {
  Json document{{"samples", results.rows().values.size()},
                {"gaps", gaps_in(results.columns)},
                {"anomalies", Json::array()}};
  for (const Anomaly& one : results.anomalies) {
    document["anomalies"].push_back(fields(results, one));
  }
  document["report"] = Json::parse(to_json(results.report));
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string csv(const AnomalyResults& results) {
  const auto line_of = [&](const Anomaly& one, bool of_names) {
    const Json object = fields(results, one);
    std::string line;
    for (const auto& [name, value] : object.items()) {
      append_cell(line, of_names            ? name
                        : value.is_string() ? value.get<std::string>()
                                            : value.dump());
    }
    return line.substr(1) + '\n';
  };
  std::string text = line_of({.end = 1}, true);
  for (const Anomaly& one : results.anomalies) text += line_of(one, false);
  return text;
}

}  // namespace oddities
}  // namespace

ExitStatus find_anomalies(Context& context, const AnomalyFlags& flags) {
  OutputFile* out = context.open_output(flags.out);
  OutputFile* plot = context.open_plot(flags.plot);
  const std::vector<Series> columns = context.read_columns(flags.file, flags.columns);
  const AnomalyResults results{oddities::examine(context, columns, flags), columns};
  context.set_report(results.report);
  if (out) out->write(oddities::csv(results));
  if (plot) plot->write(as_svg(results));
  context.finish_outputs();
  const auto show = flags.out == "-" || flags.plot == "-" ? to_standard_error : print;
  show(flags.json ? oddities::json(results) : oddities::summary(results));
  return done;
}

}  // namespace locum::cli
