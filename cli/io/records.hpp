// The cells of each row of a text table.
#pragma once

#include <algorithm>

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
  /// The first cell that has text, or 0 if none has.
  std::size_t first_filled() const {
    return text.empty() ? 0 : std::ranges::upper_bound(ends, 0U) - ends.begin();
  }
  /// Whether it has no text, or only what a rule is drawn with, as in Markdown's "|:--|--:|".
  bool is_drawn() const { return text.find_first_not_of("-:=") == std::string::npos; }

  std::int64_t line = 0;  ///< Where it starts.
  std::string text;       ///< The cells, end to end.
  std::vector<std::size_t> ends;
  bool broken = false;  ///< A quote is misplaced or never closed, and the cells stop there.
};

/// Turns lines into records, by the quoting rules of CSV.
class RecordSplitter {
 public:
  /// Gives the line in which a quoted cell goes on, if it may.
  using NextLine = std::function<std::optional<Line>()>;

  RecordSplitter(const Source& source, Separator separator, NextLine next_line = {})
      : source_(source), separator_(separator), next_line_(std::move(next_line)) {}

  /// The record that starts on `line`. Throws if it passes `max_columns` or `max_line_bytes`.
  Record& split(const Line& line);
  const Record& record() const { return record_; }

 private:
  std::string_view take_plain(std::string_view& text) const;
  void take_cell(std::string_view& text);
  bool take_quoted(std::string_view& text);
  void add_cell(std::string_view cell);

  const Source& source_;
  Separator separator_;
  NextLine next_line_;
  Record record_;
  std::string quoted_;  // The quoted cell being read.
};

}  // namespace locum::cli
