// Parses a column's cells, and refuses those that could be read in two ways.
#include "io/number_column.hpp"

#include <limits>

#include "io/column_choice.hpp"
#include "io/utf8.hpp"

namespace locum::cli {

NumberColumn::NumberColumn(Source& source, const TableLayout& layout, const ReadOptions& options,
                           std::size_t index)
    : source_(source),
      layout_(layout),
      options_(options),
      index_(index),
      decimal_(options.decimal != 0 ? options.decimal : layout.columns[index].decimal) {
  for (const std::string& text : options.missing) missing_.push_back(parse_number(text).value);
}

Number NumberColumn::parse(std::string_view cell) const {
  if (decimal_ != 0 && has_thousands_groups(cell, true))
    return parse_number(without_groups(cell, decimal_));
  return parse_number(cell);
}

double NumberColumn::read(const Record& row) {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  std::string_view cell = row[index_];
  blank_ = blank_ && cell.empty();
  if (std::ranges::count(options_.missing, cell) > 0) return gap;
  if (!unit().empty() && classify(cell) > CellKind::missing) {
    const std::size_t at = cell.find(unit());
    if (at == std::string_view::npos) {
      refuse(cell, row.line,
             "lacks the unit " + quote(unit()) + "; correct it, or name it with --missing");
    }
    cell = trim(without_unit_.assign(cell).erase(at, unit().size()));
  }
  Number number = parse(cell);
  if (number.status == Number::Status::not_a_number) {
    number = parse(without_footnote(cell, "*#bcdefnprsuz"));
    footnotes_.add(row.line);
  }
  if (number.status == Number::Status::out_of_range) {
    refuse(cell, row.line, "is outside the range of f64; rescale it, or name it with --missing");
  }
  if (number.status == Number::Status::not_a_number) {
    refuse(cell, row.line,
           has_thousands_groups(cell, true)
               ? "has thousands separators; name the decimal mark with --decimal"
               : detail::concat("is not a number; name it with --missing if it marks a gap, or ",
                                "read only what follows with --skip ", row.line));
  }
  if (std::ranges::count(missing_, number.value) > 0) return gap;
  if (number.mark != 0 && (number.mark != mark_ || !mark_is_decimal_)) {
    note_mark(number.mark, cell, row.line);
  }
  return number.value;
}

void NumberColumn::note_mark(char mark, std::string_view cell, std::int64_t line) {
  if (decimal_ != 0) {
    if (mark == decimal_) return;
    refuse(cell, line,
           detail::concat("lacks the decimal mark ", decimal_,
                          "; correct it, or give another --decimal"));
  }
  if (mark == ',' && layout_.separator.mark == 0 && !layout_.mostly_commas) {
    refuse(cell, line,
           "may be two values, or have a decimal comma or a thousands separator; name the decimal "
           "mark with --decimal");
  }
  if (mark_ == 0) {
    mark_ = mark;
    first_marked_ = cell;
    first_marked_line_ = line;
  }
  if (mark != mark_) {
    refuse(cell, line,
           detail::concat("has another decimal mark than ", quote(first_marked_), " on line ",
                          first_marked_line_, "; if one separates thousands, give --decimal"));
  }
  mark_is_decimal_ = layout_.decimal_marks == std::string{mark} || !has_thousands_groups(cell);
}

void NumberColumn::finish() const {
  if (!unit().empty()) {
    source_.warn("ignored the unit ", quote(unit()), " in column ",
                 describe_columns(layout_, {index_}));
  }
  if (footnotes_.count > 0) {
    source_.warn("ignored ", footnotes_.describe("footnote mark"), ", in column ",
                 describe_columns(layout_, {index_}));
  }
  const char usual_mark = layout_.separator.mark == ';' ? ',' : '.';
  if (mark_ != 0 && mark_ != usual_mark && !mark_is_decimal_) {
    refuse(
        first_marked_, first_marked_line_,
        "may have a decimal mark or a thousands separator; name the decimal mark with --decimal");
  }
  if (mark_ == ',' && layout_.separator.mark == 0) {
    source_.warn("line ", first_marked_line_, ": took ", quote(first_marked_),
                 " as one number with a decimal comma");
  }
}

void NumberColumn::refuse(std::string_view cell, std::int64_t line, std::string_view why) const {
  source_.fail_at(line, quote(cell), " in column ", describe_columns(layout_, {index_}), " ", why);
}

}  // namespace locum::cli
