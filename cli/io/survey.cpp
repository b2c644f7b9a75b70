// Works out the columns and the header that one separator gives a table's first lines.
#include "io/survey.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace locum::cli {
namespace {

using enum CellKind;

bool has(const SurveyedRow& row, CellKind kind) {
  return std::ranges::find(row.cells, kind) != row.cells.end();
}

void judge_text(SurveyedRow& row, const RecordSplitter& record) {
  std::ptrdiff_t units = 0;
  bool has_values = false;
  row.may_be_names = true;
  for (std::size_t column = 0; column < record.size(); ++column) {
    const std::string_view cell = record[column];
    if (row.cells[column] == word) {
      units += is_unit(cell);
      row.faults += is_fault(cell);
    } else if (row.cells[column] == figure) {
      has_values = has_values || cell != "-";  // A dash stands for "no unit".
      row.may_be_names = row.may_be_names && may_be_name(cell);
    }
  }
  row.units = !has_values && units > 0 && 2 * units >= std::ranges::count(row.cells, word);
}

void add_row(Survey& table, const RecordSplitter& record) {
  SurveyedRow& row = table.rows.emplace_back(SurveyedRow{record.line(), {}});
  table.amount_votes.resize(std::max(table.amount_votes.size(), record.size()));
  for (std::size_t column = 0; column < record.size(); ++column) {
    row.cells.push_back(classify(record[column]));
    if (row.cells.back() == figure)
      table.amount_votes[column] += is_amount(record[column]) ? 1 : -1;
    if (row.cells.back() != number) continue;
    ++table.numbers;
    if (record[column].find(',') != std::string_view::npos) ++table.comma_numbers;
  }
  if (!has(row, number)) judge_text(row, record);
}

void split_rows(Survey& table, const Source& source, const Sample& sample) {
  using State = RecordSplitter::State;
  RecordSplitter record(source, table.separator);
  State state = State::complete;
  std::int64_t line = 0;
  for (const std::string& text : sample) {
    ++line;
    if (state != State::open_quote && is_comment(text)) continue;
    state = record.feed({text, line});
    if (state == State::complete && record.size() > 0) add_row(table, record);
    // A title may hold a stray quote. Among the values, the reader will refuse it.
    if (state == State::bad_quote) table.rows.push_back({record.line(), {word}});
  }
  if (state == State::open_quote) table.rows.push_back({record.line(), {word}});
}

/// The commonest width among the rows that have a number, or among all where none has.
std::size_t usual_width(const Survey& table) {
  std::map<std::size_t, std::int64_t> votes;
  std::size_t usual = 0;
  for (const SurveyedRow& row : table.rows) {
    if (table.numbers > 0 && !has(row, number)) continue;
    const std::int64_t count = ++votes[row.cells.size()];
    if (count > votes[usual]) usual = row.cells.size();
  }
  return usual;
}

std::vector<SurveyedColumn> tally_columns(std::span<const SurveyedRow> rows, std::size_t width) {
  std::vector<std::array<std::int64_t, 4>> counts(width);
  for (const SurveyedRow& row : rows) {
    if (row.cells.size() != width) continue;
    for (std::size_t column = 0; column < width; ++column) {
      ++counts[column][static_cast<std::size_t>(row.cells[column])];
    }
  }
  std::vector<SurveyedColumn> columns;
  columns.reserve(width);
  for (const auto& [gaps, numbers, figures, words] : counts) {
    CellKind kind = figures >= words ? figure : word;
    if (numbers >= figures + words) kind = numbers > 0 ? number : gap;
    columns.push_back({kind, numbers > 0});
  }
  return columns;
}

/// How a row's cells sit in the columns of numbers and times. Labels say nothing either way.
struct Fit {
  bool full_width = true;  ///< Apart from empty cells at the end.
  int numbers = 0;         ///< Numbers where numbers are.
  int times = 0;           ///< Figures where figures are.
  int words_on_numbers = 0;
  int words_on_times = 0;

  int words() const { return words_on_numbers + words_on_times; }
  bool is_data() const { return full_width && words() == 0 && numbers + times > 0; }
  bool is_header() const {
    return full_width && times == 0 && (words_on_times > 0 || (words() > 0 && numbers == 0));
  }
};

Fit fit_of(const SurveyedRow& row, const std::vector<SurveyedColumn>& columns) {
  Fit fit;
  for (std::size_t at = 0; at < std::max(row.cells.size(), columns.size()); ++at) {
    const CellKind cell = at < row.cells.size() ? row.cells[at] : gap;
    const SurveyedColumn column = at < columns.size() ? columns[at] : SurveyedColumn{};
    if (at >= std::min(row.cells.size(), columns.size()) && cell != column.kind) {
      fit.full_width = false;
    }
    const bool numeric = column.kind == number || (column.kind == word && column.has_numbers);
    fit.numbers += column.has_numbers && cell == number;
    fit.times += column.kind == figure && cell == figure;
    fit.words_on_numbers += numeric && cell == word;
    fit.words_on_times += column.kind == figure && cell == word;
  }
  return fit;
}

/// Whether `rows[at]` may as well be "label,oops", right under the real header.
bool may_be_bad_first_row(const Survey& table, std::size_t at) {
  if (at == 0 || table.columns.size() == 1) return false;
  const SurveyedRow& above = table.rows[at - 1];
  return fit_of(table.rows[at], table.columns).words() == 1 && !has(above, gap) &&
         fit_of(above, table.columns).is_header() && above.line + 1 == table.rows[at].line;
}

/// Whether `rows[at]` has the same text as a row next to it, as "ERR" may and a header does not.
bool is_repeated(const Survey& table, const Sample& sample, std::size_t at) {
  const auto text = [&](std::size_t row) { return trim(sample[table.rows[row].line - 1]); };
  return (at > 0 && text(at - 1) == text(at)) ||
         (at + 1 < table.rows.size() && text(at + 1) == text(at));
}

/// Whether `row` is a header if figures such as "1st" above numbers are taken as names.
bool has_names_with_digits(SurveyedRow row, const std::vector<SurveyedColumn>& columns) {
  for (std::size_t at = 0; at < std::min(row.cells.size(), columns.size()); ++at) {
    if (row.cells[at] == figure && columns[at].kind == number) row.cells[at] = word;
  }
  return row.may_be_names && fit_of(row, columns).is_header();
}

/// The header is the last row of names above the first row that is plainly data.
void find_header(Survey& table, const Sample& sample) {
  const auto numeric = std::ranges::count(table.columns, number, &SurveyedColumn::kind);
  for (std::size_t at = 0; at < table.rows.size(); ++at) {
    const SurveyedRow& row = table.rows[at];
    const Fit fit = fit_of(row, table.columns);
    if (fit.is_data()) return;
    if (table.header && at == table.first_data && row.units && fit.full_width) {
      ++table.first_data;
      continue;
    }
    // "Total,5" or "ERR" must not replace names that were already found.
    const bool outranked =
        table.header && (fit.numbers > 0 || row.faults >= fit.words() ||
                         may_be_bad_first_row(table, at) || is_repeated(table, sample, at));
    const bool unnamed =
        !table.header || fit_of(table.rows[*table.header], table.columns).words() < numeric;
    if (fit.is_header() ? !outranked : unnamed && has_names_with_digits(row, table.columns)) {
      table.header = at;
      table.first_data = at + 1;
    }
  }
}

/// Without a header, a row that might hold a value is data, so that it is refused and not lost.
std::size_t first_row_with_values(const Survey& table) {
  const auto may_hold_values = [&](const SurveyedRow& row) {
    if (!has(row, word)) return true;
    const bool full_width = row.cells.size() == table.columns.size();
    return full_width || (has(row, number) && !is_spaces(table.separator));
  };
  return static_cast<std::size_t>(std::ranges::find_if(table.rows, may_hold_values) -
                                  table.rows.begin());
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trim(line);
  return line == "#" || line.starts_with("# ") || line.starts_with("#\t") ||
         (line.starts_with("##") && line.find_first_not_of('#') != std::string_view::npos);
}

Survey survey(const Source& source, const Sample& sample, Separator separator) {
  Survey table;
  table.separator = separator;
  split_rows(table, source, sample);
  const std::size_t width = usual_width(table);
  const std::span<const SurveyedRow> rows = table.rows;

  // Judge the columns twice: first from where numbers start, then from under the header.
  const auto has_number = [](const SurveyedRow& row) { return has(row, number); };
  table.columns = tally_columns({std::ranges::find_if(rows, has_number), rows.end()}, width);
  if (table.numbers > 0) {
    find_header(table, sample);
  } else if (!rows.empty() && has(rows.front(), word)) {
    table.header = 0;
    table.first_data = 1;
  }
  if (!table.header) table.first_data = first_row_with_values(table);
  table.columns = tally_columns(rows.subspan(table.first_data), width);
  for (std::size_t at = 0; at < std::min(width, table.amount_votes.size()); ++at) {
    table.columns[at].has_amounts = table.columns[at].kind == figure && table.amount_votes[at] > 0;
  }
  return table;
}

}  // namespace locum::cli
