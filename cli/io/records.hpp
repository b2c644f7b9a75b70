// The cells of each row of a text table.
#pragma once

#include "io/lines.hpp"

namespace locum::cli {

inline constexpr std::size_t max_columns = 100'000;

/// What stands between cells.
struct Separator {
  char mark = 0;             ///< 0 for one value a line; a space for any run of spaces and tabs.
  bool joins_times = false;  ///< A date and the time after it are one cell, spaces or not.

  bool is_delimiter() const { return mark != 0 && mark != ' '; }
};

/// A row's cells, without their quotes and outer spaces. A blank line has none.
struct Record {
  std::size_t size() const { return ends.size(); }
  std::string_view operator[](std::size_t column) const {
    const std::size_t begin = column == 0 ? 0 : ends[column - 1];
    return {text.data() + begin, ends[column] - begin};
  }

  std::int64_t line = 0;  ///< Where it starts.
  std::string text;       ///< The cells, end to end.
  std::vector<std::size_t> ends;
};

/// Turns lines into records, by the quoting rules of CSV.
class RecordSplitter {
 public:
  enum class State {
    complete,
    open_quote,  ///< A quoted cell goes on in the next line.
    bad_quote,   ///< Text follows a closing quote. The next line starts a new record.
  };

  RecordSplitter(const Source& source, Separator separator)
      : source_(source), separator_(separator) {}

  /// Throws if the record passes `max_columns` or `max_line_bytes`.
  State feed(const Line& line);
  Record& record() { return record_; }
  /// Makes the next line start a record, even if a quote is open.
  void restart() { state_ = State::complete; }

 private:
  State take_cell(std::string_view& text, bool in_quotes);
  bool take_quoted(std::string_view& text);
  void add_cell(std::string_view cell);

  const Source& source_;
  Separator separator_;
  State state_ = State::complete;
  Record record_;
  std::size_t bytes_ = 0;
  std::string quoted_;  // The quoted cell being read.
};

}  // namespace locum::cli
