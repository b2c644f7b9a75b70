// Splits lines at separators, except inside quotes.
#include "io/records.hpp"

#include <algorithm>

#include "io/cell.hpp"

namespace locum::cli {

RecordSplitter::State RecordSplitter::feed(const Line& line) {
  const bool in_quotes = state_ == State::open_quote;
  if (!in_quotes) {
    record_.line = line.number;
    record_.text.clear();
    record_.ends.clear();
    bytes_ = 0;
  }
  if ((bytes_ += line.text.size() + 1) > max_line_bytes + 1) {
    source_.fail_at(record_.line, "a quote is still open after ", max_line_bytes >> 20,
                    " MiB; close it");
  }
  std::string_view text = line.text;
  if (!in_quotes && trim(text).empty() && text.find(separator_.mark) == std::string_view::npos) {
    return state_ = State::complete;
  }
  for (state_ = take_cell(text, in_quotes); state_ == State::complete && !text.empty();) {
    text.remove_prefix(1);
    state_ = take_cell(text, false);
  }
  return state_;
}

// Spaces may surround a quoted cell. A quote in the middle of a cell is text, as in 12" pipe.
RecordSplitter::State RecordSplitter::take_cell(std::string_view& text, bool in_quotes) {
  const char mark = separator_.mark;
  const auto ends_cell = [mark](char c) { return c == mark || (c == '\t' && mark == ' '); };
  std::string_view cell;
  const auto take_plain = [&] {
    cell = {text.begin(), std::ranges::find_if(text, ends_cell)};
    text.remove_prefix(cell.size());
    cell = trim(cell);
  };
  if (!in_quotes) {
    const char* end = text.data() + text.size();
    take_plain();
    if (!cell.starts_with('"')) {
      if (cell.size() > 1 && cell.front() == '\'' && cell.back() == '\'') {
        cell = cell.substr(1, cell.size() - 2);
      }
      if (!cell.empty() || mark != ' ') add_cell(cell);
      return State::complete;
    }
    text = {cell.data() + 1, end};
    quoted_.clear();
  }
  if (!take_quoted(text)) return State::open_quote;
  take_plain();
  add_cell(trim(quoted_));
  return cell.empty() ? State::complete : State::bad_quote;
}

/// Moves text into the quoted cell, and says whether it reached the closing quote.
bool RecordSplitter::take_quoted(std::string_view& text) {
  for (auto quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"')) {
    quoted_ += text.substr(0, quote);
    text.remove_prefix(quote + 1);
    if (!text.starts_with('"')) return true;
    quoted_ += '"';
    text.remove_prefix(1);
  }
  quoted_.append(text) += '\n';
  return false;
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
  record_.text += cell;
  record_.ends.push_back(record_.text.size());
}

}  // namespace locum::cli
