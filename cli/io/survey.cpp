// Judges each row by how its cells sit in the table's columns.
#include "io/survey.hpp"

#include <array>
#include <cmath>
#include <map>

namespace locum::cli {
namespace {

using enum CellKind;
using SurveyedRows = std::span<const SurveyedRow>;

std::vector<SurveyedRow> split_rows(const Source& source, const Sample& sample,
                                    const ReadOptions& options, Separator separator) {
  std::int64_t last = sample.first - 1;
  RecordSplitter splitter(source, separator, [&] { return sample.after(last); });
  std::vector<SurveyedRow> rows;
  while (const std::optional<Line> line = sample.after(last)) {
    if (is_comment(line->text)) continue;
    const Record& record = splitter.split(*line);
    if (record.size() == 0) continue;
    // A title may hold a stray quote. Among the values, the reader will refuse it.
    const Record unsplit{record.line, "\"", {1}, record.broken};
    // MATLAB's comments often hold numbers, and must not pass for rows.
    const bool whole = !record.broken && (separator.is_delimiter() || record[0] != "%");
    SurveyedRow& row = rows.emplace_back(SurveyedRow{whole ? record : unsplit, {}});
    for (std::size_t at = 0; at < row.size(); ++at) {
      row.kinds.push_back(classify(row[at], options.missing));
    }
  }
  return rows;
}

/// The commonest width among the rows that have a number, or among all where none has.
std::size_t usual_width(SurveyedRows rows) {
  const bool any_numbers = std::ranges::any_of(rows, &SurveyedRow::has_number);
  std::map<std::size_t, std::int64_t> votes;
  std::size_t usual = 0;
  for (const SurveyedRow& row : rows) {
    if (any_numbers && !row.has_number()) continue;
    if (const std::int64_t count = ++votes[row.size()]; count > votes[usual]) usual = row.size();
  }
  return usual;
}

/// Takes what one number shows of the decimal mark.
void note_marks(TableLayout& table, Column& column, std::string_view cell) {
  const std::size_t last = cell.find_last_of(".,");
  if (last == std::string_view::npos) return;
  if (has_thousands_groups(cell.substr(0, last)) && cell.find(cell[last]) == last) {
    column.decimal = cell[last];
  }
  const char mark = parse_number(cell).mark;
  if (mark == 0) return;
  column.has_fractions = true;
  if (table.decimal_marks.find(mark) == std::string::npos && !has_thousands_groups(cell)) {
    table.decimal_marks += mark;
  }
}

/// From how many cells of each kind a column has.
CellKind usual_kind(const std::array<std::int64_t, 6>& counts) {
  const auto [gaps, marks, numbers, amounts, figures, words] = counts;
  // A mark for a missing value is one only among numbers.
  const std::int64_t labels = amounts + figures + words + (words > 0 ? marks : 0);
  if (numbers >= labels) return numbers > 0 ? number : marks > 0 ? word : gap;
  return amounts + figures < words ? word : amounts > figures ? amount : figure;
}

/// Judges the columns and their decimal marks by the records from `first` on, notes aside.
void tally(Survey& table, std::size_t first, std::size_t width) {
  const SurveyedRows rows = SurveyedRows(table.records).subspan(first);
  const auto last = std::ranges::find_if(rows.rbegin(), rows.rend(), &SurveyedRow::has_number);
  static_cast<TableLayout&>(table) = {table.separator, std::vector<Column>(width)};
  std::vector<std::array<std::int64_t, 6>> counts(width);
  std::int64_t commas = 0;
  std::int64_t all_numbers = 0;
  for (const SurveyedRow& row : rows) {
    if (row.size() != width) continue;
    const bool may_be_note = last != rows.rend() && row.line > last->line;
    table.rows += (!may_be_note || table.rows > 1) && std::ranges::min(row.kinds) <= number;
    for (std::size_t at = 0; at < width; ++at) {
      if (may_be_note && usual_kind(counts[at]) != gap) continue;
      ++counts[at][static_cast<std::size_t>(row.kinds[at])];
      if (row.kinds[at] == amount && table.columns[at].unit.empty())
        table.columns[at].unit = unit_of(row[at]);
      if (row.kinds[at] != number) continue;
      commas += row[at].find(',') != std::string_view::npos;
      ++all_numbers;
      note_marks(table, table.columns[at], row[at]);
    }
  }
  table.mostly_commas = 2 * commas > all_numbers;
  for (std::size_t at = 0; at < width; ++at) {
    const auto [gaps, marks, numbers, amounts, figures, words] = counts[at];
    table.columns[at].has_numbers = numbers > 0;
    table.columns[at].is_sparse = numbers > 0 && marks > numbers;
    table.columns[at].kind = usual_kind(counts[at]);
    // One amount alone, such as the "3]" that ends a list, shows no unit.
    if (table.columns[at].kind != amount || rows.size() < 2) table.columns[at].unit.clear();
  }
}

/// Whether a row is labels and then three or more successive years, quarters or months. The newest
/// may come first.
bool names_periods(const SurveyedRow& row) {
  std::vector<std::string_view> periods;
  double last = 0;
  for (std::size_t at = 1; at < row.size() && row.kinds[0] != number; ++at) {
    if (row[at].empty() || (periods.empty() && row.kinds[at] == word)) continue;
    const double year = parse_number(row[at].substr(0, row[at].find_first_of("-MQ "))).value;
    const bool follows = (year == last || std::abs(year - last) == 1) && row[at] != row[at - 1];
    if (periods.empty() ? !(year >= 1700 && year <= 2100) : !follows) return false;
    periods.push_back(row[at]);
    last = year;
  }
  return periods.size() >= 3 &&
         (std::ranges::is_sorted(periods) || std::ranges::is_sorted(periods, std::greater()));
}

/// How a row's cells sit in the columns of numbers and times. Labels say nothing either way.
struct Fit {
  Fit(const SurveyedRow& row, const std::vector<Column>& columns) : drawn(row.is_drawn()) {
    for (std::size_t at = 0; at < std::max(row.size(), columns.size()); ++at) {
      if (at >= row.size()) narrow = narrow || columns[at].kind != gap;
      if (at >= columns.size()) wide = wide || !row[at].empty();
      if (at < row.size() && at < columns.size()) add(row[at], row.kinds[at], columns[at], at == 0);
    }
    lacks_time = numbers + times == 0 && words + texts > 0 &&
                 std::ranges::count(columns, figure, &Column::kind) > 0;
    periods = times == 0 && names_periods(row);
  }

  void add(std::string_view cell, CellKind kind, const Column& column, bool first) {
    const bool numeric = column.kind == number;
    const bool timed = column.kind == figure || column.kind == amount;
    numbers += column.has_numbers && kind == number;
    times += timed && (kind == column.kind || (first && (kind == amount || kind == figure)));
    amounts += column.kind == number && (kind == amount || kind == figure) && may_be_name(cell);
    texts += numeric && kind > (drawn ? gap : missing);
    blanks += timed ? is_code(cell) || is_fault(cell) : numeric && kind == gap && !cell.empty();
    names += (kind == word && column.kind != gap) || (first && kind == gap);
    if (kind != word) return;
    words += numeric || timed;
    heads = heads || (timed && !is_code(cell)) || (numeric && first && !is_fault(cell));
    lettered = lettered || std::ranges::any_of(cell, is_letter);
    faults += is_fault(cell);
    ++(is_unit(cell) ? units : other_words);
  }

  bool is_full() const { return !narrow && !wide; }
  bool is_values() const { return is_full() && words == 0 && numbers + times > 0 && !periods; }
  bool is_names() const {
    return !narrow && times == 0 &&
           (periods || (heads ? lettered : numbers == 0 && (lettered ? words : 0) + amounts > 0));
  }
  bool is_blank() const { return blanks > 0 && texts == 0; }
  bool is_units() const { return numbers + times == 0 && units > 0 && units >= other_words; }

  bool drawn;           ///< Where rows have times, dashes alone stand for units or a rule.
  bool narrow = false;  ///< Empty cells at the end count for neither of these two.
  bool wide = false;
  bool heads = false;  ///< It has a word above times, or above the first column's numbers.
  bool periods = false;
  bool lacks_time = false;  ///< It has neither a time nor a number, where rows have times.
  bool lettered = false;
  int numbers = 0;  ///< Numbers where numbers are.
  int texts = 0;    ///< Neither numbers nor gaps, where numbers are.
  int blanks = 0;   ///< Signs of a row whose values are missing: "NA", or a label such as "B2".
  int times = 0;    ///< Times where times are.
  int words = 0;    ///< Words where either are.
  int amounts = 0;  ///< Such as "1st" or "12kg", where numbers are.
  int names = 0;
  int faults = 0;
  int units = 0;
  int other_words = 0;
};

/// The first row that is plainly values. A few such rows are passed over, as a table of their own,
/// if a break and then another header part them from many more.
std::size_t first_plain_row(SurveyedRows rows, const std::vector<Fit>& fits) {
  const auto all = std::ranges::count_if(fits, &Fit::is_values);
  std::size_t first = rows.size();
  std::int64_t passed = 0;
  bool after_break = false;
  for (std::size_t at = 0; at < rows.size() && 3 * passed <= all; ++at) {
    const Fit& fit = fits[at];
    after_break = !fit.is_values() && at > 0 &&
                  (after_break || !fits[at - 1].is_full() || rows[at - 1].line + 1 < rows[at].line);
    if (fit.is_values() && ++passed > 0) first = std::min(first, at);
    if (after_break && fit.is_names() && fit.is_full() && fit.numbers + fit.faults == 0 &&
        !fit.is_blank() && std::ranges::count(rows.first(at), rows[at].text, &Record::text) == 0) {
      first = rows.size();
    }
  }
  return first;
}

/// Whether a row under a header is more likely a bad reading, which must not be skipped as a name.
bool is_bad_reading(const Survey& table, const std::vector<Fit>& fits, std::size_t at) {
  const SurveyedRows rows = table.records;
  const Fit& fit = fits[at];
  if (table.headers.empty() || !fit.is_full() || fit.is_units()) return false;
  if (fit.lacks_time) return fit.is_blank();
  const bool under_all_names = table.headers.back() + 1 == at && rows[at - 1].count(gap) == 0 &&
                               rows[at - 1].line + 1 == rows[at].line;
  const bool repeats = rows[at - 1].text == rows[at].text ||
                       (at + 1 < rows.size() && rows[at + 1].text == rows[at].text);
  return fit.numbers > 0 || repeats || (fit.faults >= fit.words && fit.faults > 0) ||
         (fit.words == 0 && fits[table.headers.back()].names >= fit.names + fit.amounts) ||
         (fit.words == 1 && fit.lettered && table.columns.size() > 1 && under_all_names &&
          !fit.heads);
}

void find_top(Survey& table) {
  // Text with a few numbers in it stands for the values only if no column has more.
  if (std::ranges::count(table.columns, number, &Column::kind) == 0) {
    for (Column& column : table.columns) {
      if (column.kind == word && column.has_numbers) column.kind = number;
    }
  }
  std::vector<Fit> fits;
  fits.reserve(table.records.size());
  for (const SurveyedRow& row : table.records) fits.emplace_back(row, table.columns);
  const std::size_t plain = first_plain_row(table.records, fits);
  table.start = plain;
  for (std::size_t at = 0; at < plain; ++at) {
    const Fit& fit = fits[at];
    const bool bad_reading = is_bad_reading(table, fits, at);
    if (fit.is_names() && !bad_reading && (!fit.wide || table.separator.is_delimiter())) {
      table.headers.push_back(at);
      table.start = plain;
      continue;
    }
    // A row that may hold a value starts the table, so that it is read or refused, and never lost.
    const bool has_values = fit.numbers + fit.times > 0;
    const bool cut_short = !table.headers.empty() && has_values && fit.words == 0;
    if (bad_reading || cut_short ||
        (fit.is_full() && (has_values || fit.words == 0) && !fit.is_units() && !fit.lacks_time)) {
      table.start = std::min(table.start, at);
    }
  }
  std::ranges::stable_sort(table.headers, {}, [&](std::size_t at) {
    return std::tuple(!fits[at].is_units(), fits[at].is_full(), fits[at].names + fits[at].amounts,
                      is_name_of_time(table.records[at][0]));
  });
}

/// Whether a record is Markdown's rule, or underlines each name. Other dashes may be gaps.
bool is_underline(const Survey& table, std::size_t at) {
  if (at == 0 || at + 1 >= table.records.size()) return false;
  const SurveyedRow& row = table.records[at];
  const SurveyedRow& above = table.records[at - 1];
  if (row.size() < 2 || !row.is_drawn() || row.count(gap) > above.count(gap)) return false;
  const bool is_long = row.text.size() > row.size();
  return table.separator.mark == '|' ? is_long || row[0].empty()
                                     : is_long && row.ends == above.ends;
}

}  // namespace

Survey::Survey(const Source& source, const Sample& sample, const ReadOptions& options,
               Separator tried)
    : TableLayout{tried}, records(split_rows(source, sample, options, tried)) {
  const std::size_t width = usual_width(records);
  // The columns are judged twice: first from where numbers start, then from under the header.
  const auto numbers = std::ranges::find_if(records, &SurveyedRow::has_number);
  if (numbers != records.end()) {
    tally(*this, static_cast<std::size_t>(numbers - records.begin()), width);
    find_top(*this);
  } else if (!records.empty() && records[0].count(word) > 0) {
    headers = {0};
    start = 1;
  }
  // In Markdown, the row above the rule is the header even if it holds numbers.
  if (tried.mark == '|' && headers.empty() && is_underline(*this, start + 1)) headers = {start++};
  if (is_underline(*this, start)) ++start;
  tally(*this, start, width);
}

}  // namespace locum::cli
