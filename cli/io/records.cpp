// Splits lines into cells, with libcsv where they have quotes.
#include "io/records.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <new>

#include "io/cell.hpp"

namespace locum::cli {
namespace {

unsigned char delimiter_of(Separator separator) {
  // NUL serves for `none`, because no line holds one.
  constexpr std::array<unsigned char, 6> delimiters{'\t', ';', ',', '\0', ' ', ' '};
  return delimiters.at(static_cast<std::size_t>(separator));
}

}  // namespace

RecordSplitter::RecordSplitter(const Source& source, Separator separator)
    : source_(source), separator_(separator) {
  // Callbacks cannot throw through libcsv, so they only fill room that was reserved for them.
  ends_.reserve(max_columns + 1);
  restart_parser();
}

void RecordSplitter::Free::operator()(csv_parser* parser) const {
  csv_free(parser);
  delete parser;
}

void RecordSplitter::restart_parser() {
  parser_.reset(new csv_parser{});
  csv_init(parser_.get(), CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
  csv_set_delim(parser_.get(), delimiter_of(separator_));
  csv_set_blk_size(parser_.get(), std::size_t{1} << 16);
}

RecordSplitter::State RecordSplitter::feed(const Line& line) {
  if (state_ != State::open_quote) start_row(line.number);
  row_bytes_ += line.text.size() + 1;
  if (row_bytes_ > max_line_bytes + 1) {
    source_.fail_at(first_line_, "a quote is still open after ", max_line_bytes >> 20,
                    " MiB; close it");
  }
  if (text_.capacity() < row_bytes_) text_.reserve(2 * row_bytes_);

  std::string_view text = line.text;
  if (is_spaces(separator_) && text.find('\t') != std::string_view::npos) {
    without_tabs_ = text;
    std::ranges::replace(without_tabs_, '\t', ' ');
    text = without_tabs_;
  }
  const bool plain = state_ != State::open_quote && !is_spaces(separator_) && !trim(text).empty() &&
                     text.find('"') == std::string_view::npos;
  plain ? split_plain(text) : split_by_libcsv(text);
  if (size() > max_columns) {
    source_.fail_at(first_line_, "more than the limit of ", max_columns,
                    " columns; put one value on each line, or use .npy");
  }
  return state_;
}

// Most lines have no quote, and libcsv spends longer on one than all the rest of reading does.
void RecordSplitter::split_plain(std::string_view text) {
  const auto delimiter = static_cast<char>(delimiter_of(separator_));
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(delimiter);
    add_cell(trim(text.substr(0, end)));
  }
  state_ = State::complete;
}

void RecordSplitter::split_by_libcsv(std::string_view text) {
  state_ = State::open_quote;  // Until libcsv reports the end of the row.
  if (!parse(text) || !parse("\n")) {
    restart_parser();
    state_ = State::bad_quote;
  }
}

void RecordSplitter::start_row(std::int64_t line) {
  first_line_ = line;
  row_bytes_ = 0;
  text_.clear();
  ends_.clear();
}

bool RecordSplitter::parse(std::string_view bytes) {
  if (bytes.empty()) return true;
  const std::size_t taken =
      csv_parse(parser_.get(), bytes.data(), bytes.size(), on_cell, on_row_end, this);
  if (taken == bytes.size()) return true;
  if (csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
  return false;
}

void RecordSplitter::on_cell(void* text, std::size_t size, void* self) noexcept {
  auto& splitter = *static_cast<RecordSplitter*>(self);
  if (text != nullptr) {
    splitter.add_cell(trim({static_cast<const char*>(text), size}));
  } else if (!is_spaces(splitter.separator_)) {
    splitter.add_cell("");
  }
}

void RecordSplitter::on_row_end(int /*terminator*/, void* self) noexcept {
  static_cast<RecordSplitter*>(self)->state_ = State::complete;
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
