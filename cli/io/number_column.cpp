// Parses a column's cells, and refuses those that could be read in two ways.
#include "io/number_column.hpp"

#include "io/column_choice.hpp"
#include "io/utf8.hpp"

namespace locum::cli {

void NumberColumn::add(const RecordSplitter& row) {
  const std::string_view cell = row[index_];
  const Number number = parse_number(cell);
  if (number.status == Number::Status::out_of_range) {
    refuse(cell, row.line(), "is outside the range of f64; rescale the column");
  }
  if (number.status == Number::Status::not_a_number) {
    refuse(cell, row.line(),
           has_thousands_groups(cell)
               ? "has thousands separators; save the numbers without them"
               : "is not a number; correct it, or write NaN for a missing value");
  }
  if (number.mark != 0 && (number.mark != mark_ || !mark_is_decimal_)) {
    note_mark(number.mark, cell, row.line());
  }
  blank_ = blank_ && cell.empty();
  values_.push_back(number.value);
}

void NumberColumn::note_mark(char mark, std::string_view cell, std::int64_t line) {
  if (mark == ',' && layout_.separator == Separator::none && !layout_.decimal_commas) {
    refuse(cell, line,
           "may be two values, or have a decimal comma or a thousands separator; write one "
           "number a line, with a decimal point and no separators");
  }
  if (mark_ == 0) {
    mark_ = mark;
    first_marked_ = cell;
    first_marked_line_ = line;
  }
  if (mark != mark_) {
    refuse(cell, line,
           detail::concat("has another decimal mark than ", quote(first_marked_), " on line ",
                          first_marked_line_, "; use one mark, and no thousands separators"));
  }
  mark_is_decimal_ = !has_thousands_groups(cell);
}

void NumberColumn::check_mark() const {
  if (mark_ == 0) return;
  const char usual_mark = layout_.separator == Separator::semicolon ? ',' : '.';
  if (mark_ != usual_mark && !mark_is_decimal_) {
    refuse(first_marked_, first_marked_line_,
           detail::concat("may have a decimal mark or a thousands separator; remove it if it "
                          "separates thousands, or else write '",
                          usual_mark, "' for it"));
  }
  if (mark_ == ',' && layout_.separator == Separator::none) {
    source_.warn("line ", first_marked_line_, ": took ", quote(first_marked_),
                 " as one number with a decimal comma");
  }
}

void NumberColumn::refuse(std::string_view cell, std::int64_t line, std::string_view why) const {
  source_.fail_at(line, quote(cell), " in column ", describe_columns(layout_, {index_}), " ", why);
}

}  // namespace locum::cli
