// Tells the table's rows from the blank lines among them and the notes below them.
#include "io/table_rows.hpp"

#include "io/utf8.hpp"

namespace locum::cli {
namespace {

/// A number, or an amount or a time in its column. With `or_gap`, a gap such as "NA" counts too.
bool holds_value(const Record& row, const TableLayout& layout, bool or_gap = false) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    const CellKind kind = classify(row[at]);
    const bool usual = at < layout.columns.size() && layout.columns[at].kind == kind;
    if (kind == CellKind::word || row[at].empty()) continue;
    if (kind < CellKind::number ? or_gap : kind == CellKind::number || usual) return true;
  }
  return false;
}

bool is_dashes(const Record& row) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (classify(row[at]) > CellKind::missing) return false;
  }
  return row.is_drawn() && !row.text.empty();
}

}  // namespace

TableRows::TableRows(Source& source, const ReadOptions& options, std::string_view wanted, bool live)
    : source_(source),
      options_(options),
      live_(live),
      lines_(source),
      sample_(take_sample()),
      layout_(find_layout(source, sample_, options, wanted)),
      splitter_(source, layout_.separator, [this] { return rest_of_quote(); }),
      has_labels_(std::ranges::any_of(layout_.columns, &Column::is_label)),
      line_(layout_.first_line - 1) {}

Sample TableRows::take_sample() {
  constexpr std::size_t most_rows = 1000;
  Sample sample;
  while (sample.first <= options_.skip && lines_.next()) ++sample.first;
  for (std::size_t rows = 0, bytes = 0; rows < most_rows && bytes < 2 * max_line_bytes;) {
    const std::optional<Line> line = lines_.next();
    if (!line) break;
    sample.lines.emplace_back(line->text);
    bytes += sizeof(std::string) + line->text.size();
    if (trim(line->text).empty() || is_comment(line->text)) continue;
    // A long line counts as several, since the sample is split once for every separator.
    rows += std::min(1 + line->text.size() / 1024, most_rows / 10);
    if (live_ && lines_.is_drained() && shows_layout(source_, sample, options_)) break;
  }
  return sample;
}

std::optional<Line> TableRows::next_line() {
  std::optional<Line> line = sample_.after(line_);
  if (!line && (line = lines_.next())) ++line_;
  if (line) text_ = line->text;
  return line;
}

std::optional<Line> TableRows::rest_of_quote() {
  // A stray quote in a live table would swallow the rows that follow it.
  if (live_) return std::nullopt;
  if (const std::optional<Line> line = next_line()) return line;
  source_.fail_at(splitter_.record().line, "a quote is never closed; close it, or see whether ",
                  "the file was cut short");
}

/// A row may leave out empty columns at its end. It may also run on, with empty cells, with cells
/// that the header names, or with a remark that is set off by spaces.
bool TableRows::fit_width(Record& row) const {
  const std::size_t width = layout_.columns.size();
  if (row.size() == width) return true;
  if (row.size() == 0) return false;
  for (std::size_t at = row.size(); at < width; ++at) {
    if (layout_.columns[at].kind != CellKind::gap) return false;
  }
  for (std::size_t at = width; at < row.size(); ++at) {
    const bool remark = layout_.separator.mark == ' ' && classify(row[at]) != CellKind::number;
    if (!row[at].empty() && !remark && at >= layout_.names) return false;
  }
  // Prose below the table is no row with a remark.
  if (row.size() > width && judge(row) != Kind::values) return false;
  row.ends.resize(width, row.text.size());
  return true;
}

const Record* TableRows::next() {
  if (!released_.empty()) released_.pop_front();
  while (released_.empty()) {
    const std::optional<Line> line = next_line();
    if (!line) break;
    Record& row = splitter_.split(*line);
    const bool fits = !row.broken && fit_width(row);
    // ",," is how a spreadsheet saves a blank row; a row of gaps would still have its label.
    if (row.text.empty() && !row.broken && (!fits || has_labels_)) {
      doubt_.blank.add(row.line);
    } else if (const Kind kind = fits ? judge(row) : Kind::other;
               kind != Kind::values && layout_.top.contains(row.text) && !row.text.empty()) {
      headers_.add(row.line);
    } else if (kind == Kind::other && !(fits && live_)) {
      hold(row);
    } else {
      if (doubt_.first_line + doubt_.blank.count > 0) release();
      count(row, kind == Kind::doubtful);
      if (released_.empty()) return &row;
      released_.push_back(row);
    }
  }
  if (released_.empty()) release_dashes();
  return released_.empty() ? (finish(), nullptr) : &released_.front();
}

/// By its first cell that has text, which is where a total or a note differs.
TableRows::Kind TableRows::judge(const Record& row) const {
  if (row.is_drawn())
    return row.size() == 1 && classify(row[0]) <= CellKind::missing ? Kind::values : Kind::other;
  // Numbered footnotes start as values do, but only a whole row can take the table up again.
  for (std::size_t at = 0; !doubt_.refusal.empty() && at < layout_.columns.size(); ++at) {
    if (layout_.columns[at].kind != CellKind::number) continue;
    if (classify(row[at], options_.missing) == CellKind::word) return Kind::other;
  }
  const std::size_t at = row.first_filled();
  if (at >= layout_.columns.size()) return Kind::other;
  const std::string_view cell = row[at];
  const Column& first = layout_.columns[0];
  const bool timed = first.kind == CellKind::figure || (first.is_axis && first.has_numbers);
  if (!timed && layout_.columns[at].kind != CellKind::number) return judge_label(row, cell, true);
  const auto is_plain = [](char c) { return is_digit(c) || c == '.'; };
  const std::string_view rest = cell.substr(cell.size() > 1 && cell[0] == '-' ? 1 : 0);
  const bool plain = first.is_label() ? is_digit(cell[0]) : std::ranges::all_of(rest, is_plain);
  const CellKind kind = plain ? CellKind::number : classify(cell, options_.missing);
  const CellKind most = first.is_label() ? CellKind::figure : CellKind::number;
  if (kind > most) return judge_label(row, cell, false);
  return timed && (at > 0 || kind < CellKind::number) ? Kind::doubtful : Kind::values;
}

/// Unless rows are `named`, the label stands where a time or a number belongs.
TableRows::Kind TableRows::judge_label(const Record& row, std::string_view label,
                                       bool named) const {
  if ((named && label == layout_.known_label) || is_code(label)) return Kind::values;
  if (!named && (is_fault(label) || label == "NaT")) return Kind::doubtful;
  const std::string_view word = label.substr(0, label.find(' '));
  const bool may_be_total = is_name_of_total(word) || is_one_of(word, "all");
  // Blank lines set nothing off in a table that has had them before.
  const bool set_off = doubt_.first_line > 0 || (doubt_.blank.count > 0 && blank_.count == 0);
  const bool sums_up = may_be_total || is_one_of(word, "min max minimum maximum median annual");
  const bool is_footer = named ? set_off && may_be_total : set_off || sums_up;
  if (is_name_of_total(label) || is_footer) return Kind::other;
  const bool may_be_note = !named || set_off || row[0].find(": ") < layout_.known_label.find(": ");
  if (may_be_note && !holds_value(row, layout_, true)) return Kind::other;
  return may_be_total || !named ? Kind::doubtful : Kind::values;
}

/// Rows of dashes are gaps, unless they rule off a total.
void TableRows::release_dashes() {
  if (doubt_.refusal.empty() && !held_.empty() && std::ranges::all_of(held_, is_dashes)) release();
}

void TableRows::hold(const Record& row) {
  const std::size_t width = layout_.columns.size();
  if (live_) return warn_of_skipped(source_, row.line, line_, "of another shape", text_);
  if (!row.is_drawn() && !holds_value(row, layout_)) release_dashes();
  if (doubt_.first_line == 0) {
    doubt_.first_line = row.line;
    doubt_.first_text = text_;
  }
  doubt_.last_line = line_;
  doubt_.with_numbers += holds_value(row, layout_);
  if (!doubt_.refusal.empty()) return;
  if (row.broken || row.size() != width) {
    doubt_.refusal = detail::concat(
        "line ", row.line, ": ",
        row.broken ? "a quote is misplaced in " + quote(text_)
                   : detail::concat("the row that starts with ", quote(row[0]), " has ", row.size(),
                                    row.size() == 1 ? " cell" : " cells", ", not ", width),
        "; correct it, or read what follows with --skip ", line_,
        ", or what precedes through head -n ", row.line - 1);
    return;
  }
  held_.push_back(row);
  // So many are no totals and notes.
  if (doubt_.with_numbers > 12 || (held_.size() > 1000 && !row.text.empty())) release();
}

void TableRows::count(const Record& row, bool doubtful) {
  if ((rows_++ == 0 || row.size() > 1) && row.is_drawn()) empty_.add(row.line);
  if (std::exchange(doubtful_, doubtful)) timeless_.add(latest_line_);
  latest_line_ = row.line;
}

void TableRows::release() {
  if (!doubt_.refusal.empty()) source_.fail(doubt_.refusal);
  for (const Record& row : held_) {
    count(row, layout_.columns[0].kind != CellKind::number && holds_value(row, layout_));
    if (is_name_of_total(row[row.first_filled()])) layout_.known_label = row[row.first_filled()];
  }
  if (blank_.count == 0) blank_.first_line = doubt_.blank.first_line;
  blank_.count += doubt_.blank.count;
  released_.swap(held_);
  doubt_ = {};
}

void TableRows::finish() {
  if (!doubt_.refusal.empty() && doubt_.with_numbers > rows_) source_.fail(doubt_.refusal);
  // With a label on every row, a blank one cannot have been meant as a missing value.
  if (blank_.count > 0 && !has_labels_) {
    source_.warn("skipped ", blank_.describe("blank row"), "; write NaN if a value is missing");
  }
  if (headers_.count > 0) source_.warn("skipped ", headers_.describe("repeated header row"));
  if (empty_.count > 0) source_.warn("read gaps from ", empty_.describe("empty row"));
  if (timeless_.count > 0) {
    source_.warn("read ", timeless_.describe("row"), ", that may be a total and not a sample");
  }
  if (doubt_.first_line == 0) return;
  warn_of_skipped(source_, doubt_.first_line, doubt_.last_line, "below the table",
                  doubt_.first_text);
}

}  // namespace locum::cli
