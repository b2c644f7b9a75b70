// Reads a table's rows into a series or an array.
#include "io/table.hpp"

#include "io/column_choice.hpp"
#include "io/label_column.hpp"
#include "io/number_column.hpp"
#include "io/row_count.hpp"
#include "io/table_layout.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

/// A table's layout, and then its rows of values, each as wide as the layout.
class Rows {
 public:
  explicit Rows(Source& source)
      : source_(source),
        lines_(source),
        sample_(take_sample(lines_)),
        layout_(find_layout(source, sample_)),
        record_(source, layout_.separator),
        replayed_(layout_.first_data_line - 1),
        has_labels_(std::ranges::any_of(layout_.columns, &Column::is_label)) {}

  const TableLayout& layout() const { return layout_; }

  /// How many of the rows so far are bare separators below the last value, and so no gaps.
  std::int64_t empty_at_end() const { return empty_.count - empty_between_values_.count; }

  /// The next row, or null after the last.
  const RecordSplitter* next() {
    while (next_record()) {
      // ",," is how a spreadsheet saves a blank row; a row of gaps would still have its label.
      if (record_.size() == 0 || (has_labels_ && record_.all_empty())) {
        blank_.add(record_.line());
        continue;
      }
      check_width();
      note_row();
      return &record_;
    }
    warn_of_odd_rows();
    return nullptr;
  }

 private:
  std::optional<Line> next_line() {
    if (replayed_ == std::ssize(sample_)) return lines_.next();
    const std::string& text = sample_[static_cast<std::size_t>(replayed_)];
    return Line{text, ++replayed_};
  }

  bool next_record() {
    using State = RecordSplitter::State;
    State state = State::complete;
    while (const std::optional<Line> line = next_line()) {
      state = record_.feed(*line);
      if (state == State::complete) return true;
      if (state == State::bad_quote) {
        source_.fail_at(record_.line(), "a quote is misplaced or never closed, by ",
                        quote(line->text),
                        "; put quotes round a whole cell, and double any inside");
      }
    }
    if (state == State::open_quote) {
      source_.fail_at(record_.line(), "a quote is never closed; close it, or see whether the ",
                      "file was cut short");
    }
    return false;
  }

  void check_width() const {
    if (record_.size() == layout_.columns.size()) return;
    source_.fail_at(record_.line(), "the row that starts with ", quote(record_[0]), " has ",
                    record_.size(), record_.size() == 1 ? " cell" : " cells", ", not ",
                    layout_.columns.size(), "; write NaN for a missing value, and put quotes ",
                    "round text that holds the separator");
  }

  void note_row() {
    if (record_.size() > 1 && record_.all_empty()) return empty_.add(record_.line());
    if (record_.line() == layout_.first_data_line && record_.all_empty()) {
      source_.warn("line ", record_.line(), ": read the empty first row as a gap");
    }
    blank_between_values_ = blank_;
    empty_between_values_ = empty_;
    const bool has_times = record_.size() > 1 && layout_.columns[0].kind == CellKind::figure;
    const bool timeless = has_times && std::ranges::none_of(record_[0], is_digit);
    timeless_last_line_ = timeless ? record_.line() : 0;
  }

  void warn_of_odd_rows() const {
    // With a label on every row, a blank one cannot have been meant as a missing value.
    if (blank_between_values_.count > 0 && !has_labels_) {
      source_.warn("skipped ", blank_between_values_.describe("blank row"),
                   "; write NaN if a value is missing");
    }
    if (empty_between_values_.count > 0) {
      source_.warn("read gaps from ", empty_between_values_.describe("empty row"));
    }
    if (empty_at_end() > 0) {
      source_.warn("skipped the empty rows at the end (", empty_at_end(),
                   "); write NaN if values are missing");
    }
    if (timeless_last_line_ > 0) {
      source_.warn("line ", timeless_last_line_,
                   ": read the last row though it has no time; remove it if it is a total");
    }
  }

  Source& source_;
  LineReader lines_;
  Sample sample_;
  TableLayout layout_;
  RecordSplitter record_;
  std::int64_t replayed_;  // How many lines of the sample have been read again.
  bool has_labels_;
  RowCount blank_;
  RowCount blank_between_values_;
  RowCount empty_;
  RowCount empty_between_values_;
  std::int64_t timeless_last_line_ = 0;
};

Array to_array(const Source& source, const Rows& rows, const std::vector<NumberColumn>& columns) {
  const std::int64_t height = std::ssize(columns.front().values()) - rows.empty_at_end();
  if (height == 0) source.fail("holds no values");
  Array array(DType::f64, columns.size() == 1 ? Dims{height} : Dims{height, std::ssize(columns)});
  const std::span<double> out = array.values<double>();
  for (std::size_t column = 0; column < columns.size(); ++column) {
    columns[column].check_mark();
    auto value = columns[column].values().begin();
    for (std::size_t at = column; at < out.size(); at += columns.size()) out[at] = *value++;
  }
  return array;
}

/// A column that was empty in the sample may prove numeric, and so undo the automatic choice.
void check_still_no_numbers(const Source& source, const TableLayout& layout,
                            const RecordSplitter& row, std::size_t column, std::size_t chosen) {
  if (column == chosen || row[column].empty() || classify(row[column]) != CellKind::number) return;
  source.fail_at(row.line(),
                 "several columns hold numbers: ", describe_columns(layout, {chosen, column}),
                 "; choose one with --column");
}

/// The columns that make a table's array. Warns of the others.
std::vector<std::size_t> value_columns(Source& source, const TableLayout& layout,
                                       bool quietly = false) {
  const auto is_value = [](const Column& c) { return !c.is_label() && !c.is_axis; };
  auto kept = columns_where(layout, is_value);
  if (std::ranges::none_of(kept, [&](std::size_t at) { return layout.columns[at].has_numbers; })) {
    kept = columns_where(layout, [](const Column& c) { return !c.is_label(); });
  }
  if (kept.empty()) kept = {choose_column(source, layout, std::nullopt)};
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < layout.columns.size(); ++at) {
    if (!std::ranges::binary_search(kept, at)) others.push_back(at);
  }
  if (!others.empty() && !quietly) {
    source.warn("left out the times or labels in column ", describe_columns(layout, others));
  }
  return kept;
}

std::vector<NumberColumn> without_blank(Source& source, const TableLayout& layout,
                                        std::vector<NumberColumn> columns) {
  if (std::ranges::all_of(columns, &NumberColumn::is_blank)) return columns;
  // A separator at the end of every line does not make a column.
  if (columns.back().is_blank() && layout.columns[columns.back().index()].name.empty()) {
    columns.pop_back();
  }
  std::vector<NumberColumn> kept;
  kept.reserve(columns.size());
  std::vector<std::size_t> blank;
  for (NumberColumn& column : columns) {
    column.is_blank() ? blank.push_back(column.index()) : kept.push_back(std::move(column));
  }
  if (!blank.empty()) source.warn("left out the empty column ", describe_columns(layout, blank));
  return kept;
}

}  // namespace

Series read_table_column(Source& source, const std::optional<std::string>& column) {
  Rows rows(source);
  const TableLayout& layout = rows.layout();
  const std::size_t chosen = choose_column(source, layout, column);
  const auto undecided =
      columns_where(layout, [&](const Column& c) { return !column && c.kind == CellKind::gap; });

  std::vector<NumberColumn> numbers{{source, layout, chosen}};
  std::optional<LabelColumn> labels;
  while (const RecordSplitter* row = rows.next()) {
    numbers.front().add(*row);
    if (!labels) labels.emplace(layout, chosen, *row);
    labels->add(*row);
    for (const std::size_t other : undecided) {
      check_still_no_numbers(source, layout, *row, other, chosen);
    }
  }
  Series series;
  series.values = to_array(source, rows, numbers);
  series.column = layout.columns[chosen].name;
  if (labels) series.labels = labels->finish(source);
  return series;
}

std::vector<Series> read_table_columns(Source& source, const std::vector<std::string>& wanted) {
  Rows rows(source);
  const TableLayout& layout = rows.layout();
  std::vector<NumberColumn> columns;
  for (const std::string& name : wanted) {
    columns.emplace_back(source, layout, choose_column(source, layout, name));
  }
  if (wanted.empty()) {
    for (const std::size_t at : value_columns(source, layout, true))
      columns.emplace_back(source, layout, at);
  }
  std::optional<LabelColumn> label_column;
  while (const RecordSplitter* row = rows.next()) {
    for (NumberColumn& column : columns) column.add(*row);
    if (!label_column) label_column.emplace(layout, columns.front().index(), *row);
    label_column->add(*row);
  }
  if (wanted.empty()) columns = without_blank(source, layout, std::move(columns));
  const Labels labels = label_column ? label_column->finish(source) : Labels();
  std::vector<Series> all;
  for (const NumberColumn& column : columns) {
    all.push_back({to_array(source, rows, {column}),
                   layout.columns[column.index()].name,
                   0,
                   labels,
                   {},
                   static_cast<std::int64_t>(column.index()) + 1});
  }
  return all;
}

Array read_table(Source& source) {
  Rows rows(source);
  const TableLayout& layout = rows.layout();
  const auto numeric = value_columns(source, layout);
  std::vector<NumberColumn> columns;
  columns.reserve(numeric.size());
  for (const std::size_t index : numeric) columns.emplace_back(source, layout, index);
  while (const RecordSplitter* row = rows.next()) {
    for (NumberColumn& column : columns) column.add(*row);
  }
  return to_array(source, rows, without_blank(source, layout, std::move(columns)));
}

}  // namespace locum::cli
