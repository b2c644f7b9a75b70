#include "io/records.hpp"

#include <algorithm>
#include <array>

#include "io/cell.hpp"

namespace locum::cli {
namespace {

char delimiter_of(Separator separator) {
  // NUL serves for `none`, because no line holds one.
  constexpr std::array<char, 6> delimiters{'\t', ';', ',', '\0', ' ', ' '};
  return delimiters.at(static_cast<std::size_t>(separator));
}

}  // namespace

RecordSplitter::State RecordSplitter::feed(const Line& line) {
  if (state_ != State::open_quote) start_row(line.number);
  row_bytes_ += line.text.size() + 1;
  if (row_bytes_ > max_line_bytes + 1) {
    source_.fail_at(first_line_, "a quote is still open after ", max_line_bytes >> 20,
                    " MiB; close it");
  }

  std::string_view text = line.text;
  if (is_spaces(separator_) && text.find('\t') != std::string_view::npos) {
    without_tabs_ = text;
    std::ranges::replace(without_tabs_, '\t', ' ');
    text = without_tabs_;
  }
  state_ = split(text);
  if (size() > max_columns) {
    source_.fail_at(first_line_, "more than the limit of ", max_columns,
                    " columns; put one value on each line, or use .npy");
  }
  return state_;
}

RecordSplitter::State RecordSplitter::split(std::string_view text) {
  const bool in_quotes = state_ == State::open_quote;
  if (!in_quotes && trim(text).empty() &&
      text.find(delimiter_of(separator_)) == std::string_view::npos) {
    return State::complete;
  }
  State state = take_cell(text, in_quotes);
  while (state == State::complete && !text.empty()) {
    text.remove_prefix(1);
    state = take_cell(text, false);
  }
  return state;
}

// Spaces may surround a quoted cell. A quote anywhere else outside one is misplaced.
RecordSplitter::State RecordSplitter::take_cell(std::string_view& text, bool in_quotes) {
  const char delimiter = delimiter_of(separator_);
  const auto skip_spaces = [&] {
    while (!text.empty() && text[0] != delimiter && (text[0] == ' ' || text[0] == '\t')) {
      text.remove_prefix(1);
    }
  };
  if (!in_quotes) skip_spaces();
  if (!in_quotes && text.starts_with('"')) {
    text.remove_prefix(1);
    quoted_.clear();
    in_quotes = true;
  }
  if (in_quotes) {
    if (!take_quoted(text)) return State::open_quote;
    skip_spaces();
    if (!text.empty() && text[0] != delimiter) return State::bad_quote;
    add_cell(trim(quoted_));
    return State::complete;
  }
  const auto ends_cell = [&](char letter) { return letter == delimiter || letter == '"'; };
  const std::string_view cell(text.begin(), std::ranges::find_if(text, ends_cell));
  text.remove_prefix(cell.size());
  if (text.starts_with('"')) return State::bad_quote;
  if (!cell.empty() || !is_spaces(separator_)) add_cell(trim(cell));
  return State::complete;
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

void RecordSplitter::start_row(std::int64_t line) {
  first_line_ = line;
  row_bytes_ = 0;
  text_.clear();
  ends_.clear();
}

void RecordSplitter::add_cell(std::string_view cell) {
  if (size() > max_columns) return;
  if (separator_ == Separator::spaces_around_stamps && size() > 0 &&
      is_date_then_time((*this)[size() - 1], cell)) {
    text_ += ' ';
    ends_.pop_back();
  }
  text_ += cell;
  ends_.push_back(text_.size());
}

std::string_view RecordSplitter::operator[](std::size_t column) const {
  const std::size_t begin = column == 0 ? 0 : ends_[column - 1];
  return {text_.data() + begin, ends_[column] - begin};
}

}  // namespace locum::cli
