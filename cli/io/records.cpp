// Splits lines at separators, except inside quotes.
#include "io/records.hpp"

#include "io/cell.hpp"

namespace locum::cli {

Record& RecordSplitter::split(const Line& line) {
  record_.line = line.number;
  record_.text.clear();
  record_.ends.clear();
  record_.broken = false;
  std::string_view text = line.text;
  if (trim(text).empty() && text.find(separator_.mark) == std::string_view::npos) return record_;
  for (take_cell(text); !record_.broken && !text.empty(); take_cell(text)) text.remove_prefix(1);
  return record_;
}

std::string_view RecordSplitter::take_plain(std::string_view& text) const {
  const auto ends = [mark = separator_.mark](char c) {
    return c == mark || (c == '\t' && mark == ' ');
  };
  const std::string_view cell(text.begin(), std::ranges::find_if(text, ends));
  text.remove_prefix(cell.size());
  return trim(cell);
}

// Spaces may surround a quoted cell. A quote in the middle of a cell is text, as in 12" pipe.
void RecordSplitter::take_cell(std::string_view& text) {
  std::string_view cell = take_plain(text);
  if (cell.starts_with('"')) {
    text = {cell.data() + 1, text.data() + text.size()};
    record_.broken = !take_quoted(text) || !take_plain(text).empty();
    return add_cell(trim(quoted_));
  }
  if (cell.size() > 1 && cell.front() == '\'' && cell.back() == '\'') {
    cell = cell.substr(1, cell.size() - 2);
  }
  if (!cell.empty() || separator_.mark != ' ') add_cell(cell);
}

/// Moves text into the quoted cell, and says whether it reached the closing quote.
bool RecordSplitter::take_quoted(std::string_view& text) {
  for (quoted_.clear(); record_.text.size() + quoted_.size() <= max_line_bytes;) {
    const std::size_t quote = text.find('"');
    quoted_ += text.substr(0, quote);
    if (quote == std::string_view::npos) {
      const std::optional<Line> line = next_line_ ? next_line_() : std::nullopt;
      if (!line) return false;
      quoted_ += '\n';
      text = line->text;
    } else {
      text.remove_prefix(quote + 1);
      if (!text.starts_with('"')) return true;
      quoted_ += '"';
      text.remove_prefix(1);
    }
  }
  source_.fail_at(record_.line, "a quote is still open after ", max_line_bytes >> 20,
                  " MiB; close it");
}

void RecordSplitter::add_cell(std::string_view cell) {
  const std::size_t size = record_.size();
  if (separator_.joins_times && size > 0 && is_date_then_time(record_[size - 1], cell)) {
    record_.text += ' ';
    record_.ends.pop_back();
  } else if (size == max_columns) {
    source_.fail_at(record_.line, "more than the limit of ", max_columns,
                    " columns; put one value on each line, or use .npy");
  }
  // Some loggers pad between the sign and the digits. Without a delimiter, those may be two cells.
  if (cell.size() > 2 && cell[1] == ' ' && (cell[0] == '+' || cell[0] == '-') &&
      separator_.is_delimiter() && is_digit(cell.back())) {
    record_.text += cell[0];
    cell = trim(cell.substr(1));
  }
  record_.text += cell;
  record_.ends.push_back(record_.text.size());
}

}  // namespace locum::cli
