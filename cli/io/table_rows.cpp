// Tells the table's rows from the blank lines among them and the notes below them.
#include "io/table_rows.hpp"

#include "io/utf8.hpp"

namespace locum::cli {
namespace {

bool holds_number(const Record& row, const TableLayout& layout) {
  for (std::size_t at = 0; at < row.size(); ++at) {
    const CellKind kind = classify(row[at]);
    const bool has_unit = at < layout.columns.size() && !layout.columns[at].unit.empty();
    if (kind == CellKind::number || (kind == CellKind::amount && has_unit)) return true;
  }
  return false;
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
  if (row.size() > width && !looks_like_values(row)) return false;
  row.ends.resize(width, row.text.size());
  return true;
}

const Record* TableRows::next() {
  if (!released_.empty()) released_.pop_front();
  while (released_.empty()) {
    const std::optional<Line> line = next_line();
    if (!line) return finish(), nullptr;
    Record& row = splitter_.split(*line);
    const bool fits = !row.broken && fit_width(row);
    // ",," is how a spreadsheet saves a blank row; a row of gaps would still have its label.
    if (row.text.empty() && !row.broken && (!fits || has_labels_)) {
      doubt_.blank.add(row.line);
    } else if (const bool values = fits && looks_like_values(row);
               !values && layout_.top.contains(row.text) && !row.text.empty()) {
      headers_.add(row.line);
    } else if (!values && !(fits && live_)) {
      hold(row);
    } else {
      if (rows_++ == 0 && row.is_drawn()) {
        source_.warn("line ", row.line, ": read the empty first row as a gap");
      }
      if (doubt_.first_line + doubt_.blank.count > 0) release();
      if (released_.empty()) return &row;
      released_.push_back(row);
    }
  }
  return &released_.front();
}

bool TableRows::has_word_for_number(const Record& row) const {
  for (std::size_t at = 0; at < layout_.columns.size(); ++at) {
    if (layout_.columns[at].kind != CellKind::number) continue;
    if (classify(row[at], options_.missing) == CellKind::word) return true;
  }
  return false;
}

/// By its first cell that has text, which is where a total or a note differs.
bool TableRows::looks_like_values(const Record& row) const {
  if (row.text.empty()) return row.size() == 1;
  // Numbered footnotes start as values do, but only a whole row can take the table up again.
  if (!doubt_.refusal.empty() && has_word_for_number(row)) return false;
  std::size_t at = 0;
  while (at + 1 < layout_.columns.size() && row[at].empty()) ++at;
  const Column& first = layout_.columns[0];
  if (row[at].empty() || (at > 0 && first.is_axis && first.kind != CellKind::gap)) return false;
  const std::string_view cell = row[at];
  const CellKind kind = layout_.columns[at].kind;
  if (first.kind == CellKind::figure) {
    if (at > 0 || is_digit(cell[0])) return at == 0;
    const CellKind found = classify(cell);
    return found != CellKind::word && found != CellKind::missing;
  }
  if (kind == CellKind::number) {
    const auto is_plain = [](char letter) { return is_digit(letter) || letter == '.'; };
    return std::ranges::all_of(cell.substr(cell[0] == '-' ? 1 : 0), is_plain) ||
           classify(cell, options_.missing) <= CellKind::number;
  }
  // The first row has no rows above it to total: its label is a name, such as "All Saints".
  if ((is_name_of_total(cell) && cell != layout_.first_label) || row.is_rule()) return false;
  const bool may_be_note =
      doubt_.first_line + doubt_.blank.count > 0 || cell.find(": ") != std::string_view::npos;
  return !may_be_note || holds_number(row, layout_);
}

void TableRows::hold(const Record& row) {
  const std::size_t width = layout_.columns.size();
  if (live_) return warn_of_skipped(source_, row.line, line_, "of another shape", text_);
  if (doubt_.first_line == 0) {
    doubt_.first_line = row.line;
    doubt_.first_text = text_;
  }
  doubt_.last_line = line_;
  doubt_.with_numbers += holds_number(row, layout_);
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

void TableRows::release() {
  if (!doubt_.refusal.empty()) source_.fail(doubt_.refusal);
  for (const Record& row : held_) {
    if (row.is_drawn()) empty_.add(row.line);
    if (layout_.columns[0].kind != CellKind::number && holds_number(row, layout_))
      timeless_.add(row.line);
  }
  if (blank_.count == 0) blank_.first_line = doubt_.blank.first_line;
  blank_.count += doubt_.blank.count;
  rows_ += std::ssize(held_);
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
