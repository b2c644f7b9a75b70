// Picks the separator, and settles doubtful headers.
#include "io/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "io/utf8.hpp"

namespace locum::cli {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t sample_bytes = 2 * max_line_bytes;

const std::string& text_of(const Sample& sample, std::int64_t line) {
  return sample[static_cast<std::size_t>(line - 1)];
}

/// How well a separator explains the sample. Larger is better.
auto merit(const Survey& table) {
  const auto count = [&](CellKind kind) {
    return std::ranges::count(table.columns, kind, &SurveyedColumn::kind);
  };
  const bool any_numbers = std::ranges::any_of(table.columns, &SurveyedColumn::has_numbers);
  const bool only_numbers = count(CellKind::figure) + count(CellKind::word) == 0;
  // Spaces also occur inside labels, as in "Jan 5 2024,3", so they count only if all is numbers.
  const auto numeric = is_spaces(table.separator) && !only_numbers ? 0 : count(CellKind::number);
  return std::tuple(any_numbers, table.header.has_value(), only_numbers, numeric);
}

Survey best_survey(const Source& source, const Sample& sample) {
  using enum Separator;
  std::optional<Survey> best;
  // On a tie the earlier wins: a comma beside tabs or semicolons is a decimal comma.
  for (const Separator separator : {tab, semicolon, comma, none, spaces_around_stamps, spaces}) {
    Survey table = survey(source, sample, separator);
    if (separator != none && table.columns.size() < 2) continue;
    if (!best || merit(table) > merit(*best)) best = std::move(table);
  }
  return std::move(*best);
}

std::vector<std::string> cells_of(const RecordSplitter& record) {
  std::vector<std::string> cells;
  for (std::size_t column = 0; column < record.size(); ++column) cells.emplace_back(record[column]);
  return cells;
}

std::vector<std::string> cells_at(const Source& source, const Sample& sample, Separator separator,
                                  std::int64_t line) {
  RecordSplitter record(source, separator);
  auto state = RecordSplitter::State::open_quote;
  for (; state == RecordSplitter::State::open_quote && line <= std::ssize(sample); ++line) {
    state = record.feed({text_of(sample, line), line});
  }
  if (state != RecordSplitter::State::complete) {
    source.fail_at(record.line(), "a quote is misplaced or never closed in ",
                   quote(text_of(sample, record.line())), "; close or remove it");
  }
  return cells_of(record);
}

/// numpy.savetxt writes its header as a comment, right above the values.
std::vector<std::string> names_in_comment(const Source& source, const Sample& sample,
                                          const Survey& table, std::int64_t line) {
  if (line < 1 || !is_comment(text_of(sample, line))) return {};
  RecordSplitter record(source, table.separator);
  const auto state = record.feed({trim(text_of(sample, line)).substr(1), line});
  if (state != RecordSplitter::State::complete || record.size() != table.columns.size()) return {};
  return cells_of(record);
}

/// pandas heads unnamed columns with ",0,1,2".
bool is_pandas_header(const std::vector<std::string>& cells) {
  for (std::size_t column = 1; column < cells.size(); ++column) {
    if (cells[column] != detail::concat(column - 1)) return false;
  }
  return cells.size() > 1 && cells.front().empty();
}

/// Without a header, "10:00 1,5" may be split at its space or at its comma.
void check_comma_is_separator(Source& source, const Sample& sample, const Survey& table) {
  const Survey spaced = survey(source, sample, Separator::spaces);
  const auto has_column = [&](CellKind kind) {
    return std::ranges::count(spaced.columns, kind, &SurveyedColumn::kind) > 0;
  };
  if (spaced.columns.size() < 2 || spaced.comma_numbers == 0 || !has_column(CellKind::number))
    return;
  const std::int64_t line = table.rows[table.first_data].line;
  if (text_of(sample, line).find(", ") != std::string::npos) return;
  const std::string doubt = detail::concat(quote(text_of(sample, line)),
                                           " could also hold decimal commas between spaces; ",
                                           "add a header line that is split as the values are");
  // Labels such as "Room 1" and "Jan 5 2024" often end in a number, and times do not.
  if (!has_column(CellKind::word)) source.fail_at(line, "cannot split at commas, since ", doubt);
  source.warn("line ", line, ": split at commas, though ", doubt);
}

/// The numbers of a row, after any label in its first cell. Empty if it holds anything else.
std::vector<double> numbers_in(const Source& source, const Sample& sample, const Survey& table,
                               std::size_t at) {
  if (at >= table.rows.size() || table.rows[at].cells.size() != table.columns.size()) return {};
  const SurveyedRow& row = table.rows[at];
  const auto cells = cells_at(source, sample, table.separator, row.line);
  std::vector<double> numbers;
  for (std::size_t column = row.cells[0] == CellKind::number ? 0 : 1; column < cells.size();
       ++column) {
    if (row.cells[column] != CellKind::number) return {};
    numbers.push_back(parse_number(cells[column]).value);
  }
  return numbers;
}

/// A pivot table heads its columns with numbers, as in "id,2023,2024".
void check_numbers_as_names(Source& source, const Sample& sample, Survey& table) {
  const SurveyedRow& first = table.rows[table.first_data];
  const CellKind corner = first.cells[0];
  if (first.cells.size() < 2 || corner == CellKind::figure) return;
  const auto numbers = numbers_in(source, sample, table, table.first_data);
  if (numbers.empty()) return;
  const auto is_year = [](double x) { return x >= 1900 && x <= 2100 && x == std::floor(x); };
  const bool years =
      std::ranges::all_of(numbers, is_year) &&
      std::ranges::none_of(numbers_in(source, sample, table, table.first_data + 1), is_year);
  const bool rising = corner != CellKind::number && numbers.size() > 1 &&
                      std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
  const bool empty_corner = corner == CellKind::gap && table.columns[0].kind != CellKind::gap;
  if (years && (rising || empty_corner) && table.first_data + 1 < table.rows.size()) {
    table.header = table.first_data++;
  } else if (years || rising || empty_corner) {
    source.warn("line ", first.line, ": read ", quote(text_of(sample, first.line)),
                " as values; if it is a header, start its names with a letter");
  }
}

/// Settles the top of a table in which the survey found no header.
void check_headless_start(Source& source, const Sample& sample, Survey& table) {
  const SurveyedRow& first = table.rows[table.first_data];
  if (table.first_data > 0 && !is_spaces(table.separator)) {
    const SurveyedRow& above = table.rows[table.first_data - 1];
    if (above.cells.size() > 1 && above.cells.size() != first.cells.size()) {
      source.fail_at(first.line, quote(text_of(sample, first.line)), " has ", first.cells.size(),
                     " cells, but line ", above.line, " names ", above.cells.size(),
                     " columns; name every column, or start a title with \"# \"");
    }
  }
  if (first.cells.size() != table.columns.size()) return;
  const auto cells = cells_at(source, sample, table.separator, first.line);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (first.cells[column] == CellKind::word && table.columns[column].kind == CellKind::number) {
      source.fail_at(first.line, quote(cells[column]), " is not a number, and its row is not all ",
                     "names; correct the value, or give every column a name that is no number");
    }
  }
  if (is_pandas_header(cells)) {
    table.header = table.first_data++;
  } else {
    check_numbers_as_names(source, sample, table);
  }
}

/// As in "a,12kg", which may be a bad row of values.
bool has_only_figures_above_values(const SurveyedRow& header, const Survey& table) {
  for (std::size_t at = 0; at < std::min(header.cells.size(), table.columns.size()); ++at) {
    if (header.cells[at] == CellKind::word && table.columns[at].kind != CellKind::word)
      return false;
  }
  return std::ranges::count(header.cells, CellKind::figure) > 0;
}

void warn_of_guesses(Source& source, const Sample& sample, const Survey& table) {
  if (const std::size_t titles = table.header.value_or(table.first_data); titles > 0) {
    const std::int64_t last = table.rows[titles - 1].line;
    source.warn("skipped ", titles, titles == 1 ? " title row" : " title rows",
                " above the table, up to line ", last, ": ", quote(text_of(sample, last)));
  }
  if (!table.header) return;
  for (std::size_t at = *table.header + 1; at < table.first_data; ++at) {
    const std::int64_t line = table.rows[at].line;
    source.warn("skipped line ", line, " as units: ", quote(text_of(sample, line)));
  }
  const SurveyedRow& header = table.rows[*table.header];
  const std::string_view text = trim(text_of(sample, header.line));
  const Number last_word = parse_number(text.substr(text.rfind(' ') + 1));  // As in "about 9.5".
  if (std::ranges::count(header.cells, CellKind::number) > 0 || last_word.mark != 0 ||
      has_only_figures_above_values(header, table)) {
    source.warn("took line ", header.line,
                " as the header, though it holds numbers: ", quote(text));
  }
}

bool uses_decimal_commas(const Survey& table, const std::vector<std::string>& names) {
  const bool names_two_columns = !names.empty() && names.front().find(',') != std::string::npos;
  return 2 * table.comma_numbers > table.numbers && !names_two_columns;
}

}  // namespace

Sample take_sample(LineReader& lines) {
  Sample sample;
  std::size_t rows = 0;
  std::size_t bytes = 0;
  while (rows < sample_rows && bytes < sample_bytes) {
    const std::optional<Line> line = lines.next();
    if (!line) break;
    sample.emplace_back(line->text);
    bytes += sizeof(std::string) + line->text.size();
    // A long line counts as several, since the sample is split once for every separator.
    if (!trim(line->text).empty() && !is_comment(line->text)) {
      rows += std::min(1 + line->text.size() / 1024, sample_rows / 10);
    }
  }
  return sample;
}

TableLayout find_layout(Source& source, const Sample& sample) {
  Survey table = best_survey(source, sample);
  if (table.first_data == table.rows.size()) {
    source.fail("holds no values", table.rows.empty() ? "" : ", only a header or a title");
  }
  if (!table.header && table.separator == Separator::comma) {
    check_comma_is_separator(source, sample, table);
  }
  if (!table.header) check_headless_start(source, sample, table);
  warn_of_guesses(source, sample, table);

  TableLayout layout;
  layout.separator = table.separator;
  layout.first_data_line = table.first_data < table.rows.size() ? table.rows[table.first_data].line
                                                                : std::ssize(sample) + 1;
  std::vector<std::string> names =
      table.header ? cells_at(source, sample, table.separator, table.rows[*table.header].line)
                   : names_in_comment(source, sample, table, layout.first_data_line - 1);
  if (!names.empty() && names[0].size() > 1 && names[0][0] == '#') names[0].erase(0, 1);
  layout.decimal_commas = uses_decimal_commas(table, names);
  const bool has_index = names.size() > 1 && (names[0].empty() || names[0] == "Unnamed: 0");
  names.resize(table.columns.size());
  for (std::size_t at = 0; at < names.size(); ++at) {
    layout.columns.push_back(
        {table.columns[at], names[at], (at == 0 && has_index) || is_name_of_time(names[at])});
  }
  return layout;
}

}  // namespace locum::cli
