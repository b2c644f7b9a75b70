// The summaries that a person reads at a terminal.
#include "locum/text.hpp"
#include "profile_output.hpp"

namespace locum::cli {
namespace {

using detail::concat;
using Row = std::vector<std::string>;

constexpr int distance_digits = 10;

std::string counted(std::int64_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string heading(const Subject& subject, bool raw) {
  const Series& series = subject.series;
  return concat(series.column.empty() ? "" : printable(series.column) + ": ",
                counted(series.values.size(), "sample"), ", ", counted(series.gaps, "gap"),
                ", window ", subject.window, raw ? ", raw distance" : "", "\n\n");
}

void add_place_titles(Row& row, const Subject& subject, const char* title) {
  row.emplace_back(title);
  const std::string& name = subject.series.labels.name;
  if (subject.labelled()) row.push_back(name.empty() ? "label" : name);
}

void add_place(Row& row, const Subject& subject, std::int64_t index) {
  row.push_back(concat(index));
  if (subject.labelled()) row.push_back(subject.series.labels[index]);
}

std::string place(const Subject& subject, std::int64_t index) {
  return subject.labelled() ? concat(index, " (", subject.series.labels[index], ')')
                            : concat(index);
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

std::string listed(const std::string& title, const Subject& subject,
                   const std::vector<std::int64_t>& windows) {
  Row items;
  for (const std::int64_t index : windows) {
    items.push_back(place(subject, index) + (subject.touches_flat(index) ? " [flat]" : ""));
  }
  return listed(title, items);
}

std::string flat_stretches(const Subject& subject, const char* where) {
  constexpr std::size_t most = 5;
  if (subject.flat.empty()) return {};
  std::vector<FlatStretch> longest(std::min(most, subject.flat.size()));
  const auto by_length = [](const FlatStretch& one) {
    return std::pair(one.first - one.last, one.first);
  };
  std::ranges::partial_sort_copy(subject.flat, longest, {}, by_length, by_length);
  Row items;
  for (const FlatStretch& one : longest) {
    items.push_back(concat(place(subject, one.first), " to ", place(subject, one.last)));
  }
  const std::size_t count = subject.flat.size();
  return listed(concat(count, count == 1 ? " flat stretch" : " flat stretches", where,
                       count > most ? ", the longest:" : ":"),
                items);
}

std::string findings_table(const Analysis& analysis) {
  std::vector<Row> rows{{""}};
  add_place_titles(rows[0], analysis.subject, "index");
  add_place_titles(rows[0], analysis.neighbors, "neighbor");
  rows[0].emplace_back("distance");
  const auto add = [&](const char* kind, const auto& findings) {
    for (int rank = 0; const Finding& one : findings) {
      Row& row = rows.emplace_back(Row{concat(kind, ' ', ++rank)});
      add_place(row, analysis.subject, one.index);
      add_place(row, analysis.neighbors, one.neighbor);
      row.push_back(significant(one.distance, distance_digits));
      if (analysis.subject.touches_flat(one.index)) {
        row.emplace_back("touches a flat stretch");
      } else if (analysis.neighbors.touches_flat(one.neighbor)) {
        row.emplace_back("its neighbor touches a flat stretch");
      }
    }
  };
  add("motif", analysis.motifs);
  add("discord", analysis.discords);
  return rows.size() > 1 ? table(rows) : "No motifs or discords.\n";
}

std::string without_neighbor(const Profile& profile) {
  const auto count = std::ranges::count(profile.neighbor, -1);
  if (count == 0) return {};
  return concat(count, " of ", counted(std::ssize(profile.neighbor), "window"),
                count == 1 ? " has" : " have", " no neighbour.\n");
}

std::string ending(const std::string& notes, const Report& report) {
  return concat(notes.empty() ? "" : "\n", notes, "\nRan on ", where_and_when(report), ".\n");
}

}  // namespace

std::string as_summary(const Analysis& analysis) {
  const Subject& subject = analysis.subject;
  std::string notes;
  for (int rank = 0; const Motif& motif : analysis.motifs) {
    ++rank;
    std::vector<std::int64_t> windows(motif.occurrences.size());
    std::ranges::transform(motif.occurrences, windows.begin(), &Match::index);
    if (!windows.empty())
      notes += listed(concat("Motif ", rank, " also occurs at"), subject, windows);
  }
  if (analysis.chain) notes += listed("Longest chain:", subject, *analysis.chain);
  if (analysis.regimes)
    notes += listed("Regime boundaries:", subject, analysis.regimes->boundaries);
  notes += without_neighbor(analysis.profile) + flat_stretches(subject, "");
  if (!analysis.profile.self_join)
    notes += flat_stretches(analysis.neighbors, " in the second series");
  return heading(subject, analysis.profile.raw) + findings_table(analysis) +
         ending(notes, analysis.profile.report);
}

std::string as_summary(const Subject& subject, const Search& found, bool raw,
                       std::optional<std::int64_t> query) {
  std::vector<Row> rows{{""}};
  add_place_titles(rows[0], subject, "index");
  rows[0].emplace_back("distance");
  for (const Match& match : found.matches) {
    Row& row = rows.emplace_back(Row{concat("match ", rows.size())});
    add_place(row, subject, match.index);
    row.push_back(significant(match.distance, distance_digits));
    if (match.index == query) row.emplace_back("the query itself");
    if (subject.touches_flat(match.index)) row.emplace_back("touches a flat stretch");
  }
  return heading(subject, raw) + (rows.size() > 1 ? table(rows) : "No matches.\n") +
         ending(flat_stretches(subject, ""), found.report);
}

}  // namespace locum::cli
