// The results for other programs to read: JSON and CSV.
#include "commands/series_output.hpp"

#include <nlohmann/json.hpp>

#include "io/cell.hpp"
#include "io/utf8.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json list_of(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

/// Adds what is known of the window at `index`, under keys that start with `prefix`.
Json described(Json object, const WindowedSeries& input, std::int64_t index,
               const std::string& prefix = "") {
  if (input.labelled()) object[prefix + "label"] = input.series.labels[index];
  if (input.touches_flat(index)) object[prefix + "flat"] = true;
  return object;
}

Json matches_json(const WindowedSeries& input, const std::vector<Match>& matches) {
  return list_of(matches, [&](const Match& one) {
    return described({{"index", one.index}, {"distance", one.distance}}, input, one.index);
  });
}

Json finding_json(const ProfileResults& results, const Finding& one) {
  Json pair{{"index", one.index}, {"neighbor", one.neighbor}, {"distance", one.distance}};
  if (const std::vector<Match> nearest = results.neighbors_of(one.index); !nearest.empty()) {
    pair["neighbors"] = matches_json(results.neighbors, nearest);
  }
  return described(described(pair, results.input, one.index), results.neighbors, one.neighbor,
                   "neighbor_");
}

Json windows_json(const WindowedSeries& input, const std::vector<std::int64_t>& windows) {
  return list_of(windows, [&](std::int64_t index) {
    return described({{"index", index}}, input, index);
  });
}

std::string document(const WindowedSeries& input, const Json& findings, const Report& report) {
  Json json{{"samples", input.series.values.size()},
            {"gaps", input.series.gaps},
            {"window", input.window}};
  json.update(findings);
  json["flat_stretches"] = list_of(input.flat, [](const FlatStretch& one) {
    return Json{{"first", one.first}, {"last", one.last}};
  });
  json["report"] = Json::parse(to_json(report));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool is_formula(std::string_view text) {
  const auto start = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const auto starts_with = [&](std::string_view sign) { return start.starts_with(sign); };
  return std::ranges::any_of(std::array{"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"},
                             starts_with) &&
         !(is_digit(text.back()) && parse_number(text).status == Number::Status::ok);
}

struct CsvColumn {
  std::string name;
  std::span<const double> reals;
  std::span<const std::int64_t> indices = {};
};

void write_columns(const WindowedSeries& input, const std::vector<CsvColumn>& columns,
                   OutputFile& file, const Context& context) {
  const Labels& labels = input.series.labels;
  std::string line = "index";
  bool name_is_free = !labels.name.empty() && !equal_in_any_case(labels.name, line);
  for (const CsvColumn& column : columns) {
    line.append(",").append(column.name);
    name_is_free = name_is_free && !equal_in_any_case(labels.name, column.name);
  }
  if (!labels.empty()) append_cell(line, name_is_free ? labels.name : "label");
  file.write(line += '\n');
  for (std::int64_t row = 0; row < std::ssize(columns.front().reals); ++row) {
    context.throw_if_interrupted();
    line.clear();
    detail::append(line, row);
    for (const CsvColumn& column : columns) {
      line += ',';
      column.reals.empty() ? detail::append(line, column.indices[row])
                           : detail::append(line, column.reals[row]);
    }
    if (!labels.empty()) append_cell(line, labels[row]);
    file.write(line += '\n');
  }
}

}  // namespace

void append_cell(std::string& line, std::string_view text) {
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  line += quoted ? ",\"" : ",";
  if (is_formula(text)) line += '\'';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  if (quoted) line += '"';
}

std::string as_json(const ProfileResults& results) {
  const WindowedSeries& input = results.input;
  Json findings;
  if (!results.columns.empty()) {
    findings["columns"] = list_of(results.columns, [](const Series& one) {
      return Json{{"name", one.column}, {"number", one.number}};
    });
  }
  findings["motifs"] = list_of(results.motifs, [&](const Motif& motif) {
    Json object = finding_json(results, motif);
    if (results.overlaps(motif)) object["overlap"] = true;
    object["occurrences"] = matches_json(input, motif.occurrences);
    return object;
  });
  findings["discords"] =
      list_of(results.discords, [&](const Finding& one) { return finding_json(results, one); });
  if (results.chain) findings["chain"] = windows_json(input, *results.chain);
  if (results.regimes) findings["regimes"] = windows_json(input, results.regimes->boundaries);
  return document(input, findings, results.profile.report);
}

std::string as_json(const WindowedSeries& input, const Search& found) {
  return document(input, {{"matches", matches_json(input, found.matches)}}, found.report);
}

void write_csv(const ProfileResults& results, OutputFile& file, const Context& context) {
  const Profile& profile = results.profile;
  std::vector<CsvColumn> columns{{"distance", profile.distance},
                                 {"neighbor", {}, profile.neighbor}};
  for (std::size_t at = 0; at < results.layers.size(); ++at) {
    const std::string end = results.columns.empty()
                                ? detail::concat('_', at + 2)
                                : detail::concat('_', at + 1, "_of_", results.columns.size());
    columns.push_back({"distance" + end, results.layers[at].distance});
    columns.push_back({"neighbor" + end, {}, results.layers[at].neighbor});
  }
  if (!profile.left.distance.empty()) {
    columns.insert(columns.end(), {{"left_distance", profile.left.distance},
                                   {"left_neighbor", {}, profile.left.neighbor},
                                   {"right_distance", profile.right.distance},
                                   {"right_neighbor", {}, profile.right.neighbor}});
  }
  if (results.regimes) columns.push_back({"arc_curve", results.regimes->arc_curve});
  write_columns(results.input, columns, file, context);
}

void write_csv(const WindowedSeries& input, const Search& found, OutputFile& file,
               const Context& context) {
  write_columns(input, {{"distance", found.distance}}, file, context);
}

}  // namespace locum::cli
