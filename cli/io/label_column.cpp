// Chooses the columns that label a row, and joins them.
#include "io/label_column.hpp"

#include <array>

#include "io/times.hpp"

namespace locum::cli {
namespace {

enum Rank { iso_time, date_parts, named_as_time, figures, words, none };

Rank rank_of(const Column& column, std::string_view first_cell) {
  if (column.is_label() && parse_time(first_cell)) return iso_time;
  const std::string_view last_word =
      std::string_view(column.name).substr(column.name.find_last_of(" _") + 1);
  const bool named = is_name_of_time(column.name) || is_one_of(last_word, "date datum yyyymmdd");
  if (column.kind != CellKind::gap && named) return named_as_time;
  return column.kind == CellKind::word ? words : column.is_label() ? figures : none;
}

}  // namespace

DateParts::DateParts(const TableLayout& layout) {
  constexpr std::array names{"year yr yyyy yy jahr", "month mon mo mm monat", "day dy dd tag",
                             "hour hr hh",           "minute min mn mm",      "second sec ss"};
  for (std::size_t unit = 0; unit < names.size(); ++unit) {
    const auto part = std::ranges::find_if(layout.columns, [&](const Column& column) {
      return !column.has_fractions && is_one_of(column.name, names.at(unit)) &&
             std::ranges::count(columns, &column - layout.columns.data()) == 0;
    });
    if (part != layout.columns.end()) {
      columns.push_back(static_cast<std::size_t>(part - layout.columns.begin()));
    } else if (columns.size() < 2) {
      columns.clear();
      first_unit = unit + 1;
    } else {
      break;
    }
  }
  // Minutes and seconds alone are as likely a minimum and a duration.
  if (first_unit > 3) columns.clear();
}

LabelColumn::LabelColumn(const TableLayout& layout, std::size_t values, const Record& first_row) {
  Rank best = none;
  for (std::size_t at = 0; at < layout.columns.size(); ++at) {
    const Rank rank = at == values ? none : rank_of(layout.columns[at], first_row[at]);
    if (rank >= best) continue;
    best = rank;
    columns_ = {at};
    timed_ = layout.columns[at].kind == CellKind::figure;
    if (at + 1 < first_row.size() && is_date_then_time(first_row[at], first_row[at + 1])) {
      columns_.push_back(at + 1);
    }
  }
  const DateParts parts(layout);
  if (best > date_parts && !parts.columns.empty() &&
      std::ranges::count(parts.columns, values) == 0) {
    columns_ = parts.columns;
    first_unit_ = parts.first_unit;
    timed_ = true;
  }
  for (const std::size_t at : columns_)
    name_ += (name_.empty() ? "" : " ") + layout.columns[at].name;
}

std::string_view LabelColumn::read(const Record& row) {
  if (columns_.size() < 2) return exists() ? row[columns_[0]] : "";
  if (!first_unit_) return joined_.assign(row[columns_[0]]).append(" ").append(row[columns_[1]]);
  constexpr std::string_view before_unit = " -- ::";
  constexpr std::size_t hour = 3;
  joined_.clear();
  std::size_t unit = *first_unit_;
  for (const std::size_t at : columns_) {
    if (unit > *first_unit_) joined_ += before_unit[unit];
    joined_.append(row[at].size() == 1 ? "0" : "").append(row[at]);
    ++unit;
  }
  return unit == hour + 1 ? joined_ += ":00" : joined_;
}

}  // namespace locum::cli
