// The cells of each row of a text table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/lines.hpp"
#include "io/source.hpp"

namespace locum::cli {

inline constexpr std::size_t max_columns = 100'000;

/// What stands between cells.
enum class Separator {
  tab,
  semicolon,
  comma,
  none,                  ///< One value a line.
  spaces,                ///< Any run of spaces and tabs.
  spaces_around_stamps,  ///< The same, but a date and the time after it are one cell.
};

inline bool is_spaces(Separator separator) { return separator >= Separator::spaces; }

/// Turns lines into rows of cells, by the quoting rules of CSV.
class RecordSplitter {
 public:
  enum class State {
    complete,    ///< The row is ready. A blank line gives one of no cells.
    open_quote,  ///< A quoted cell goes on in the next line.
    bad_quote,   ///< A quote is misplaced. The next line starts a new row.
  };

  RecordSplitter(const Source& source, Separator separator)
      : source_(source), separator_(separator) {}

  /// Throws if the row passes `max_columns` or `max_line_bytes`.
  State feed(const Line& line);

  /// The line on which the row starts.
  std::int64_t line() const { return first_line_; }
  std::size_t size() const { return ends_.size(); }
  /// A cell without its quotes and outer spaces. It lasts until the next `feed`.
  std::string_view operator[](std::size_t column) const;
  /// Whether no cell has any text.
  bool all_empty() const { return text_.empty(); }

 private:
  void start_row(std::int64_t line);
  State split(std::string_view text);
  State take_cell(std::string_view& text, bool in_quotes);
  bool take_quoted(std::string_view& text);
  void add_cell(std::string_view cell);

  const Source& source_;
  Separator separator_;
  State state_ = State::complete;
  std::int64_t first_line_ = 0;
  std::size_t row_bytes_ = 0;
  std::string text_;               // The row's cells, end to end.
  std::vector<std::size_t> ends_;  // Where each cell ends in text_.
  std::string quoted_;             // The quoted cell being read.
  std::string without_tabs_;
};

}  // namespace locum::cli
