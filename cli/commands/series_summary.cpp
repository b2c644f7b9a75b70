// The summaries that a person reads at a terminal.
#include "commands/series_output.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

using detail::concat;
using Row = std::vector<std::string>;

constexpr int distance_digits = 10;

std::string heading(const WindowedSeries& input, bool raw, std::span<const Series> columns = {}) {
  const Series& series = input.series;
  std::string names = columns.empty() ? series.column : "";
  for (const Series& one : columns) {
    names += concat(&one == columns.data() ? "" : ", ",
                    one.column.empty() ? concat("column ", one.number) : one.column);
  }
  return concat(names.empty() ? "" : printable(names) + ": ",
                counted(series.values.size(), "sample"), ", ", counted(series.gaps, "gap"),
                ", window ", input.window, raw ? ", raw distance" : "", "\n\n");
}

void add_place_titles(Row& row, const WindowedSeries& input, const char* title) {
  row.emplace_back(title);
  const std::string& name = input.series.labels.name;
  if (input.labelled()) row.push_back(name.empty() ? "label" : name);
}

void add_place(Row& row, const WindowedSeries& input, std::int64_t index) {
  row.push_back(concat(index));
  if (input.labelled()) row.push_back(input.series.labels[index]);
}

std::string place(const WindowedSeries& input, std::int64_t index) {
  return input.labelled() ? concat(index, " (", input.series.labels[index], ')') : concat(index);
}

/// A title and its items, on as few lines as will do.
std::string listed(const std::string& title, const Row& items) {
  constexpr std::size_t width = 100;
  std::string text = title;
  std::size_t line_start = 0;
  for (const std::string& item : items) {
    if (text.size() - line_start + item.size() + 2 > width) {
      line_start = text.size() + 1;
      text += "\n ";
    }
    text += concat(' ', item, &item == &items.back() ? "" : ",");
  }
  return printable(text + (items.empty() ? " none\n" : "\n"));
}

std::string listed(const std::string& title, const WindowedSeries& input,
                   const std::vector<std::int64_t>& windows) {
  Row items;
  for (const std::int64_t index : windows) {
    items.push_back(place(input, index) + (input.touches_flat(index) ? " [flat]" : ""));
  }
  return listed(title, items);
}

std::string flat_stretches(const WindowedSeries& input, const char* where) {
  constexpr std::size_t most = 5;
  if (input.flat.empty()) return {};
  std::vector<FlatStretch> longest(std::min(most, input.flat.size()));
  const auto by_length = [](const FlatStretch& one) {
    return std::pair(one.first - one.last, one.first);
  };
  std::ranges::partial_sort_copy(input.flat, longest, {}, by_length, by_length);
  Row items;
  for (const FlatStretch& one : longest) {
    items.push_back(concat(place(input, one.first), " to ", place(input, one.last)));
  }
  const std::size_t count = input.flat.size();
  return listed(concat(count, count == 1 ? " flat stretch" : " flat stretches", where,
                       count > most ? ", the longest:" : ":"),
                items);
}

std::string findings_table(const ProfileResults& results) {
  std::vector<Row> rows{{""}};
  add_place_titles(rows[0], results.input, "index");
  add_place_titles(rows[0], results.neighbors, "neighbor");
  rows[0].emplace_back("distance");
  const auto add = [&](std::string_view kind, const auto& findings) {
    for (int rank = 0; const Finding& one : findings) {
      Row& row = rows.emplace_back(Row{concat(kind, ' ', ++rank)});
      add_place(row, results.input, one.index);
      add_place(row, results.neighbors, one.neighbor);
      row.push_back(significant(one.distance, distance_digits));
      if (kind == "motif" && results.overlaps(one)) row.emplace_back("the two windows overlap");
      if (results.input.touches_flat(one.index)) {
        row.emplace_back("touches a flat stretch");
      } else if (results.neighbors.touches_flat(one.neighbor)) {
        row.emplace_back("its neighbor touches a flat stretch");
      }
    }
  };
  add("motif", results.motifs);
  add("discord", results.discords);
  return rows.size() > 1 ? table(rows) : "No motifs or discords.\n";
}

template <class Findings>
std::string neighbor_lists(const ProfileResults& results, const char* kind,
                           const Findings& findings) {
  std::string text;
  for (int rank = 0; const Finding& one : findings) {
    ++rank;
    Row items;
    for (const Match& next : results.neighbors_of(one.index)) {
      items.push_back(
          concat(place(results.neighbors, next.index), " at ", significant(next.distance, 4)));
    }
    if (!items.empty()) text += listed(concat("Nearest to ", kind, ' ', rank, ':'), items);
  }
  return text;
}

std::string without_neighbor(const ProfileResults& results) {
  const std::int64_t count = results.without_neighbor;
  if (count == 0) return {};
  return concat(count, " of ", counted(results.input.windows(), "window"),
                count == 1 ? " has" : " have", " no neighbour.\n");
}

std::string ending(const std::string& notes, const Report& report) {
  return concat(notes.empty() ? "" : "\n", notes, "\nRan on ", where_and_when(report), ".\n");
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string as_summary(const ProfileResults& results) {
  const WindowedSeries& input = results.input;
  std::string notes;
  for (int rank = 0; const Motif& motif : results.motifs) {
    ++rank;
    std::vector<std::int64_t> windows(motif.occurrences.size());
    std::ranges::transform(motif.occurrences, windows.begin(), &Match::index);
    if (!windows.empty())
      notes += listed(concat("Motif ", rank, " also occurs at"), input, windows);
  }
  notes += neighbor_lists(results, "motif", results.motifs) +
           neighbor_lists(results, "discord", results.discords);
  if (results.chain) notes += listed("Longest chain:", input, *results.chain);
  if (results.regimes) notes += listed("Regime boundaries:", input, results.regimes->boundaries);
  notes += without_neighbor(results) + flat_stretches(input, "");
  if (!results.profile.self_join)
    notes += flat_stretches(results.neighbors, " in the second series");
  return heading(input, results.profile.raw, results.columns) + findings_table(results) +
         ending(notes, results.profile.report);
}

std::string as_summary(const WindowedSeries& input, const Search& found, bool raw,
                       std::optional<std::int64_t> query) {
  std::vector<Row> rows{{""}};
  add_place_titles(rows[0], input, "index");
  rows[0].emplace_back("distance");
  for (const Match& match : found.matches) {
    Row& row = rows.emplace_back(Row{concat("match ", rows.size())});
    add_place(row, input, match.index);
    row.push_back(significant(match.distance, distance_digits));
    if (match.index == query) row.emplace_back("the query itself");
    if (input.touches_flat(match.index)) row.emplace_back("touches a flat stretch");
  }
  return heading(input, raw) + (rows.size() > 1 ? table(rows) : "No matches.\n") +
         ending(flat_stretches(input, ""), found.report);
}

}  // namespace locum::cli
