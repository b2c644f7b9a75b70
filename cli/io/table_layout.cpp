// Picks the separator and the header.
#include "io/table_layout.hpp"

#include <cmath>
#include <tuple>

#include "io/survey.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

std::int64_t columns_of(const Survey& table, CellKind kind) {
  return std::ranges::count(table.columns, kind, &Column::kind);
}

/// Whether one separator explains the sample better than another.
bool is_better(const Survey& one, const Survey& other) {
  const auto merit = [](const Survey& table, const Survey& rival) {
    const bool any_numbers = std::ranges::any_of(table.columns, &Column::has_numbers);
    const bool only_numbers = std::ranges::none_of(table.columns, &Column::is_label);
    // Spaces also occur inside labels, as in "Jan 5 2024,3", so they count only if all is numbers.
    const bool counts = only_numbers || table.separator.mark != ' ';
    const bool named =
        !table.headers.empty() &&
        (table.separator.mark != ' ' || !table.records[table.headers.back()].has_number());
    return std::tuple(
        any_numbers, 3 * table.rows + 1 >= 2 * rival.rows, named, only_numbers,
        counts ? columns_of(table, CellKind::number) + columns_of(table, CellKind::gap) : 0);
  };
  return merit(one, other) > merit(other, one);
}

Survey best_survey(const Source& source, const Sample& sample, const ReadOptions& options) {
  // On a tie the earlier wins: a comma beside tabs or semicolons is a decimal comma.
  std::vector<Separator> separators{{'\t'}, {';'}, {','}, {0}, {'|'}, {' ', true}, {' '}};
  if (options.separator != 0)
    separators = {{options.separator, options.separator == ' '}, {options.separator}};
  std::optional<Survey> best;
  for (const Separator separator : separators) {
    Survey table(source, sample, options, separator);
    // A comma that is the decimal mark separates cells only where their numbers are quoted.
    const bool splits_numbers = separator.mark == options.decimal &&
                                std::ranges::none_of(table.columns, &Column::has_fractions);
    const bool tried = options.separator == 0 && separator.mark != 0;
    if (tried && (table.columns.size() < 2 || splits_numbers)) continue;
    if (!best || is_better(table, *best)) best = std::move(table);
  }
  return std::move(*best);
}

/// Without a header, "10:00 1,5" may be split at its space or at its comma.
void check_comma_is_separator(Source& source, const Sample& sample, const ReadOptions& options,
                              std::int64_t line) {
  const Survey spaced(source, sample, options, {' '});
  if (spaced.columns.size() < 2 || spaced.decimal_marks.find(',') == std::string::npos ||
      columns_of(spaced, CellKind::number) == 0 || sample[line].find(", ") != std::string::npos) {
    return;
  }
  const std::string doubt = quote(sample[line]) + " could also hold decimal commas between " +
                            "spaces; give --decimal , or --separator ,";
  // Labels such as "Room 1" and "Jan 5 2024" often end in a number, and times do not.
  if (columns_of(spaced, CellKind::word) == 0) source.fail_at(line, doubt);
  source.warn("line ", line, ": split at commas, though ", doubt);
}

/// pandas heads its columns with ",0,1,2", and a pivot table with "id,2023,2024".
void check_numbers_as_names(Source& source, const Sample& sample, Survey& table) {
  const SurveyedRow& row = table.records[table.start];
  const CellKind corner = row.kinds[0];
  const bool is_time = corner == CellKind::figure || corner == CellKind::amount;
  if (row.size() < 2 || row.size() != table.columns.size() || is_time) return;
  if (table.start + 1 == table.records.size()) return;
  const auto is_year = [](double x) { return x >= 1900 && x <= 2100 && x == std::floor(x); };
  const Record& next = table.records[table.start + 1];
  bool from_zero = row[0].empty();
  bool years = true;
  bool rising = corner != CellKind::number && row.size() > 2;
  for (std::size_t at = corner == CellKind::number ? 0 : 1; at < row.size(); ++at) {
    if (row.kinds[at] != CellKind::number) return;
    const double value = parse_number(row[at]).value;
    from_zero = from_zero && row[at] == std::to_string(at - 1);
    years = years && is_year(value) && !(at < next.size() && is_year(parse_number(next[at]).value));
    rising = rising && (at == 1 || value > parse_number(row[at - 1]).value);
  }
  const bool empty_corner = corner == CellKind::gap && table.columns[0].kind != CellKind::gap;
  if (from_zero || (years && (rising || empty_corner))) {
    table.headers = {table.start++};
  } else if (years || rising || empty_corner) {
    source.warn("line ", row.line, ": read ", quote(sample[row.line]),
                " as values; if it is a header, give --skip ", row.line);
  }
}

/// Settles the top of a table in which the survey found no header.
void check_headless_top(Source& source, const Sample& sample, const ReadOptions& options,
                        Survey& table) {
  const SurveyedRow& first = table.records[table.start];
  if (table.separator.mark == ',' && options.separator == 0 && options.decimal == 0) {
    check_comma_is_separator(source, sample, options, first.line);
  }
  if (table.start > 0 && table.separator.is_delimiter()) {
    const SurveyedRow& above = table.records[table.start - 1];
    if (above.size() > 1 && above.count(CellKind::word) == std::ssize(above.kinds) &&
        above.line + 1 == first.line && !above[0].starts_with('#')) {
      source.fail_at(first.line, quote(sample[first.line]), " has ", first.size(),
                     " cells, but line ", above.line, " names ", above.size(),
                     " columns; if that line is a title, give --skip ", above.line);
    }
  }
  for (std::size_t at = 0; at < std::min(first.size(), table.columns.size()); ++at) {
    if (first.kinds[at] != CellKind::word || table.columns[at].kind != CellKind::number) continue;
    source.fail_at(first.line, quote(first[at]), " is not a number, and its row is not all names; ",
                   "give --skip ", first.line, " to pass over it, or --missing if it marks a gap");
  }
  check_numbers_as_names(source, sample, table);
}

/// The likeliest row of names, or else the nearest comment whose cells fit, as numpy.savetxt's
/// does.
Record choose_header(const Source& source, const Sample& sample, const Survey& table,
                     std::string_view wanted) {
  std::vector<Record> rows;
  for (const std::size_t at : table.headers) rows.push_back(table.records[at]);
  std::ranges::reverse(rows);
  // A row such as "#7. Flag, by day" is a comment in all but its form.
  const auto is_plain = [](const Record& row) { return !row[0].starts_with('#'); };
  auto comments = std::stable_partition(rows.begin(), rows.end(), is_plain) - rows.begin();
  for (std::int64_t line = table.first_line - 1; line >= sample.first; --line) {
    const std::string_view text = trim(sample[line]);
    if (text.empty()) continue;
    if (!is_comment(text)) break;
    const Record row = RecordSplitter(source, table.separator).split({text.substr(1), line});
    if (!row.broken && row.size() == table.columns.size() && rows.size() < 100) {
      rows.insert(rows.begin() + comments++, row);
    }
    // Any prose splits at spaces, so there only the last comment counts.
    if (!table.separator.is_delimiter() && std::ranges::any_of(text, is_letter)) break;
  }
  for (Record& row : rows) {
    if (row[0].size() > 1 && row[0].starts_with('#')) row.text[0] = ' ';
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (!wanted.empty() && equal_in_any_case(trim(row[at]), wanted)) return row;
    }
  }
  return rows.empty() ? Record() : rows.front();
}

void warn_of_guesses(Source& source, const Sample& sample, const Survey& table,
                     const Record& header) {
  const auto top = std::span(table.records).first(table.start);
  const auto at_header = std::ranges::lower_bound(top, header.line, {}, &Record::line);
  const auto under = std::ranges::upper_bound(top, header.line, {}, &Record::line);
  const auto skip = [&](auto first, auto end, std::string_view where) {
    if (first == end) return;
    warn_of_skipped(source, first->line, (end - 1)->line, where, sample[first->line]);
  };
  skip(top.begin(), at_header, "above the table");
  skip(under, top.end(), header.line == 0 ? "above the table" : "under the header");
  if (at_header == under) return;
  const std::string_view text = trim(sample[header.line]);
  const Number last_word = parse_number(text.substr(text.rfind(' ') + 1));  // As in "about 9.5".
  if (at_header->has_number() || last_word.mark != 0 ||
      at_header->count(CellKind::word) <= columns_of(table, CellKind::word)) {
    source.warn("took line ", header.line,
                " as the header, though it holds numbers: ", quote(text));
  }
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trim(line);
  return line == "#" || line.starts_with("# ") || line.starts_with("#\t") ||
         (line.starts_with("##") && line.find_first_not_of('#') != std::string_view::npos);
}

TableLayout find_layout(Source& source, const Sample& sample, const ReadOptions& options,
                        std::string_view wanted) {
  Survey table = best_survey(source, sample, options);
  if (table.start == table.records.size()) {
    if (!table.records.empty() && table.records.back().broken) {
      const std::int64_t line = table.records.back().line;
      source.fail_at(line, "a quote is misplaced or never closed; correct it, or give --skip ",
                     line);
    }
    source.fail("holds no values", table.records.empty() ? "" : ", only a header or a title",
                options.skip > 0 ? "; is --skip too large?" : "");
  }
  if (table.headers.empty()) check_headless_top(source, sample, options, table);
  table.first_line = table.records[table.start].line;
  const Record header = choose_header(source, sample, table, wanted);
  warn_of_guesses(source, sample, table, header);
  table.names = header.size();
  table.known_label = table.records[table.start][0];
  for (std::size_t at = 0; at < table.start; ++at) table.top.insert(table.records[at].text);
  for (std::size_t at = 0; at < std::min(header.size(), table.columns.size()); ++at) {
    Column& column = table.columns[at];
    column.name = trim(header[at]);
    const bool index =
        at == 0 && header.size() > 1 && (column.name.empty() || column.name == "Unnamed: 0");
    column.is_axis = index || is_name_of_time(column.name);
  }
  return std::move(static_cast<TableLayout&>(table));
}

bool shows_layout(const Source& source, const Sample& sample, const ReadOptions& options) {
  const Survey table = best_survey(source, sample, options);
  return table.rows >= 8 && columns_of(table, CellKind::number) > 0;
}

void warn_of_skipped(Source& source, std::int64_t first, std::int64_t last, std::string_view where,
                     std::string_view text) {
  source.warn("skipped ", first == last ? "line " : detail::concat("lines ", first, " to "), last,
              ' ', where, ": ", quote(text), first == last ? "" : " and on");
}

}  // namespace locum::cli
