// Chooses and collects the column of times or labels.
#include "io/label_column.hpp"

namespace locum::cli {
namespace {

enum Rank { iso_time, named_as_time, figures, words, none };

Rank rank_of(const Column& column, std::string_view first_cell) {
  if (column.is_label() && parse_time(first_cell)) return iso_time;
  if (column.kind != CellKind::gap && is_name_of_time(column.name)) return named_as_time;
  return column.kind == CellKind::figure ? figures : column.kind == CellKind::word ? words : none;
}

}  // namespace

LabelColumn::LabelColumn(const TableLayout& layout, std::size_t values,
                         const RecordSplitter& first_row) {
  Rank best = none;
  for (std::size_t at = 0; at < layout.columns.size(); ++at) {
    const Rank rank = at == values ? none : rank_of(layout.columns[at], first_row[at]);
    if (rank >= best) continue;
    best = rank;
    index_ = at;
  }
  if (!index_) return;
  const std::size_t next = *index_ + 1;
  // Not for numbers: a counter of eight digits could pass for dates.
  timed_ = layout.columns[*index_].kind == CellKind::figure;
  with_next_ = next < first_row.size() && is_date_then_time(first_row[*index_], first_row[next]);
  labels_.name = layout.columns[*index_].name;
  if (with_next_ && !labels_.name.empty()) labels_.name += ' ' + layout.columns[next].name;
}

void LabelColumn::add(const RecordSplitter& row) {
  if (!index_) return;
  std::string_view label = row[*index_];
  if (with_next_) label = joined_.assign(label).append(" ").append(row[*index_ + 1]);
  labels_.push_back(label);
  if (timed_) spacing_.add(label, row.line());
}

Labels LabelColumn::finish(Source& source) {
  spacing_.warn(source);
  return std::move(labels_);
}

}  // namespace locum::cli
