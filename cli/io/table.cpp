// Reads a table's rows into series or an array.
#include "io/table.hpp"

#include <cmath>
#include <limits>
#include <list>
#include <set>

#include "io/column_choice.hpp"
#include "io/label_column.hpp"
#include "io/number_column.hpp"
#include "io/table_rows.hpp"
#include "io/times.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

struct ReadColumn : NumberColumn {
  using NumberColumn::NumberColumn;
  void add(const Record& row) { values.push_back(read(row)); }

  /// A deque grows without copying, and without reserving twice what it needs.
  std::deque<double> values;
};

using ReadColumns = std::list<ReadColumn>;

/// The least and the greatest of the values that lie strictly between two bounds.
std::pair<double, double> extremes(const std::deque<double>& values, double above, double below) {
  std::pair range(below, above);
  for (const double value : values) {
    if (value > above && value < below) {
      range = {std::min(range.first, value), std::max(range.second, value)};
    }
  }
  return range;
}

/// An extreme that is far from all other values, and that repeats or is written in nines. The only
/// negative value need not be as far.
std::optional<double> find_sentinel(const std::deque<double>& values) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const auto [least, most] = extremes(values, -endless, endless);
  const auto [low, high] = extremes(values, least, most);
  if (!(low <= high) || values.size() < 8) return std::nullopt;
  for (const auto& [extreme, gap] : {std::pair(least, low - least), std::pair(most, most - high)}) {
    const std::string digits = detail::concat(std::abs(extreme));
    const bool only_negative = extreme < 0 && low >= 0;
    if (digits.find("99") < 3 && digits.find_first_not_of("9.") == std::string::npos) {
      if (only_negative || gap > (high - low) / 2) return extreme;
    } else if (low < high && gap > (high - low) * (only_negative && extreme < -1 ? 0.25 : 5)) {
      const auto count = std::ranges::count(values, extreme);
      if (count > 1 && 4 * count <= std::ssize(values)) return extreme;
    }
  }
  return std::nullopt;
}

/// How the last of a column's values stands to those above it.
enum class LastValue { gap, ordinary, large, sum };

LastValue judge_last(const ReadColumn& column) {
  const std::deque<double>& values = column.values;
  const double last = std::abs(values.back());
  if (std::isnan(last)) return LastValue::gap;
  double sum = 0;
  double most = 0;
  std::int64_t terms = 0;
  for (auto at = values.begin(); at + 1 != values.end() && most < last; ++at) {
    if (*at == 0 || std::isnan(*at)) continue;
    sum += std::abs(*at);
    most = std::max(most, std::abs(*at));
    ++terms;
  }
  if (terms < 2 || most >= last) return LastValue::ordinary;
  // A few small counts may add up by chance.
  if (terms >= 5 && std::abs(last - sum) < 1e-4 * last) return LastValue::sum;
  return last > std::min(0.99 * sum, 2 * most) ? LastValue::large : LastValue::ordinary;
}

/// A total may have any label, in any language. Neither an odd label nor a sum proves one alone.
void check_last_row(Source& source, const TableRows& rows, ReadColumns& columns) {
  const std::vector<Column>& all = rows.layout().columns;
  const auto is_time = [](const Column& c) { return c.kind == CellKind::figure || c.is_axis; };
  // Where only words tell the rows apart, a total or a note looks like any other row.
  const bool named = all[0].kind == CellKind::word && std::ranges::none_of(all, is_time);
  const std::int64_t line = rows.latest_line();
  const ReadColumn& likeliest = *std::ranges::max_element(columns, {}, judge_last);
  const LastValue last = judge_last(likeliest);
  if (rows.is_doubtful() && last == LastValue::sum) {
    for (ReadColumn& column : columns) column.values.pop_back();
    source.warn("skipped line ", line, ", which is the total of the rows above it");
  } else if (last == LastValue::gap && (named || rows.is_doubtful())) {
    source.warn("read line ", line, " as a gap, though it may be a note below the table");
  } else if (rows.is_doubtful() || last >= (named ? LastValue::large : LastValue::sum)) {
    source.warn("line ", line, " may be a total and not a sample; if so, give --missing ",
                likeliest.values.back());
  }
}

void check_values(Source& source, const TableRows& rows, ReadColumns& columns) {
  if (columns.front().values.empty()) source.fail("holds no values");
  if (rows.layout().rows > 1) check_last_row(source, rows, columns);
  std::set<double> sentinels;
  for (const ReadColumn& column : columns) {
    column.finish();
    const std::optional<double> value = find_sentinel(column.values);
    if (!value || sentinels.size() == 3 || !sentinels.insert(*value).second) continue;
    source.warn(*value, " is far from the other values of column ",
                describe_columns(rows.layout(), {column.index()}), ", and is ",
                std::ranges::count(column.values, *value),
                " of them; if it marks a gap, give --missing ", *value);
  }
}

void drop_blank(Source& source, const TableLayout& layout, ReadColumns& columns) {
  if (std::ranges::all_of(columns, &ReadColumn::is_blank)) return;
  // A separator at the end of every line does not make a column.
  if (columns.back().is_blank() && layout.columns[columns.back().index()].name.empty()) {
    columns.pop_back();
  }
  std::vector<std::size_t> blank;
  columns.remove_if([&](const ReadColumn& column) {
    if (column.is_blank()) blank.push_back(column.index());
    return column.is_blank();
  });
  if (!blank.empty()) source.warn("left out the empty column ", describe_columns(layout, blank));
}

Series to_series(const std::deque<double>& values, std::string name, Labels labels,
                 std::size_t at) {
  Series series{Array(DType::f64, {std::ssize(values)}), std::move(name), 0, std::move(labels), {},
                static_cast<std::int64_t>(at) + 1};
  std::ranges::copy(values, series.values.values<double>().begin());
  return series;
}

/// One row of many numbers is a series saved on its side.
Series read_long_row(Source& source, const ReadOptions& options, TableRows& rows) {
  const TableLayout& layout = rows.layout();
  ReadColumns all;
  all.emplace_back(source, layout, options, 0);
  Labels labels;
  while (const Record* row = rows.next()) {
    if (!all.front().values.empty())
      source.fail_at(row->line, "several columns hold numbers; choose one with --column");
    for (std::size_t at = 0; at < row->size(); ++at) {
      const Column& column = layout.columns[at];
      const bool heads_row = all.front().values.empty() && (column.is_label() || column.is_axis);
      if (heads_row || (at + 1 == row->size() && (*row)[at].empty())) continue;
      all.front().move_to(at);
      all.front().add(*row);
      if (layout.names > 0) labels.push_back(column.name);
    }
  }
  check_values(source, rows, all);
  return to_series(all.front().values, "", std::move(labels), 0);
}

/// Reads the rest of the table, and returns its labels. `undecided` columns were empty in the
/// sample, and may yet prove numeric and so undo the automatic choice.
Labels read_rows(Source& source, TableRows& rows, ReadColumns& columns,
                 const std::vector<std::size_t>& undecided) {
  const std::size_t chosen = columns.front().index();
  std::optional<LabelColumn> label_column;
  Labels labels;
  Spacing spacing;
  std::string advice = encoding_advice(rows.layout().columns[chosen].name);
  while (const Record* row = rows.next()) {
    for (ReadColumn& column : columns) column.add(*row);
    for (const std::size_t other : undecided) {
      if (other == chosen || classify((*row)[other]) != CellKind::number) continue;
      source.fail_at(row->line, "several columns hold numbers: ",
                     describe_columns(rows.layout(), {chosen, other}),
                     "; choose one with --column");
    }
    if (!label_column) labels.name = label_column.emplace(rows.layout(), chosen, *row).name();
    if (!label_column->exists()) continue;
    const std::string_view label = label_column->read(*row);
    labels.push_back(label);
    if (label_column->may_hold_times()) spacing.add(label, row->line);
    if (advice.empty()) advice = encoding_advice(label);
  }
  spacing.warn(source);
  if (!advice.empty()) source.warn("a name or a label cannot be shown whole", advice);
  return labels;
}

}  // namespace

std::vector<Series> read_table_columns(Source& source, const ReadOptions& options,
                                       const std::vector<std::string>& wanted, bool just_one) {
  TableRows rows(source, options, wanted.empty() ? "" : trim(wanted[0]));
  const TableLayout& layout = rows.layout();
  std::vector<Series> all;
  const auto numeric = std::ranges::count(layout.columns, CellKind::number, &Column::kind);
  if (wanted.empty() && layout.rows == 1 && numeric >= (layout.names > 0 ? 8 : 3)) {
    all.push_back(read_long_row(source, options, rows));
    return all;
  }
  ReadColumns columns;
  for (const std::size_t at : choose_columns(source, layout, wanted, just_one)) {
    columns.emplace_back(source, layout, options, at);
  }
  const auto undecided = columns_where(layout, [&](const Column& column) {
    return just_one && wanted.empty() && column.kind == CellKind::gap;
  });
  Labels labels = read_rows(source, rows, columns, undecided);
  if (wanted.empty()) drop_blank(source, layout, columns);
  check_values(source, rows, columns);
  for (; !columns.empty(); columns.pop_front()) {
    const std::size_t at = columns.front().index();
    all.push_back(to_series(columns.front().values, layout.columns[at].name,
                            columns.size() == 1 ? std::exchange(labels, {}) : labels, at));
  }
  return all;
}

Array read_table(Source& source, const ReadOptions& options) {
  TableRows rows(source, options, "");
  const TableLayout& layout = rows.layout();
  ReadColumns columns;
  for (const std::size_t at : array_columns(source, layout)) {
    columns.emplace_back(source, layout, options, at);
  }
  while (const Record* row = rows.next()) {
    for (ReadColumn& column : columns) column.add(*row);
  }
  drop_blank(source, layout, columns);
  check_values(source, rows, columns);
  const std::int64_t height = std::ssize(columns.front().values);
  const std::int64_t width = std::ssize(columns);
  Array array(DType::f64, width == 1 ? Dims{height} : Dims{height, width});
  double* top = array.values<double>().data();
  for (const ReadColumn& column : columns) {
    for (std::int64_t row = 0; const double value : column.values) top[width * row++] = value;
    ++top;
  }
  return array;
}

}  // namespace locum::cli
