// Chooses a column by name, by number or by default, and explains a failure.
#include "io/column_choice.hpp"

#include <charconv>

#include "io/utf8.hpp"

namespace locum::cli {
namespace {

std::string describe_all(const TableLayout& layout) {
  return describe_columns(layout, columns_where(layout, [](const Column&) { return true; }));
}

std::vector<std::size_t> columns_named(const TableLayout& layout, std::string_view name) {
  if (name.empty()) return {};
  auto exact = columns_where(layout, [&](const Column& column) { return column.name == name; });
  if (!exact.empty()) return exact;
  return columns_where(layout,
                       [&](const Column& column) { return equal_in_any_case(column.name, name); });
}

std::size_t find_wanted(Source& source, const TableLayout& layout, std::string_view wanted) {
  const auto named = columns_named(layout, wanted);
  const auto numbered = column_by_number(wanted, layout.columns.size());
  if (named.size() > 1) {
    source.fail("several columns are called ", quote(wanted), ": ", describe_columns(layout, named),
                "; choose one by its number");
  }
  if (named.empty()) {
    if (numbered) return *numbered;
    // The name may be in a row that was taken for a title, and a warning quotes that row.
    const std::string note = source.warnings().empty() ? "" : " (" + source.warnings()[0] + ")";
    source.fail("no column ", quote(wanted), "; the columns are ", describe_all(layout), note);
  }
  if (numbered && *numbered != named[0]) {
    source.warn("took ", quote(wanted), " as the name of column ", named[0] + 1);
  }
  return named[0];
}

std::size_t find_only_numeric(Source& source, const TableLayout& layout) {
  if (layout.columns.size() == 1) return 0;
  auto found = columns_where(layout, [](const Column& c) { return c.kind == CellKind::number; });
  // Only at the left: in "size,time", the time is what was measured.
  for (std::size_t at = 0; found.size() > 1 && found[0] == at && layout.columns[at].is_axis; ++at) {
    found.erase(found.begin());
  }
  const auto mixed = columns_where(layout, [](const Column& c) {
    return c.is_label() && (c.has_numbers || (c.has_amounts && !c.is_axis));
  });
  if (found.size() == 1 && !mixed.empty()) {
    source.warn("chose column ", describe_columns(layout, found), "; among the text of column ",
                describe_columns(layout, mixed), " are numbers too");
  }
  // Reading a column that is mostly text ends in an error that gives the line.
  if (found.empty()) found = mixed;
  if (found.empty()) found = columns_where(layout, [](const Column& c) { return !c.is_label(); });
  if (found.empty()) {
    source.fail_at(layout.first_data_line, "no column holds numbers; the columns are ",
                   describe_all(layout), ". Choose one with --column to see what is wrong in it");
  }
  if (found.size() == 1) return found[0];
  const bool may_be_one_column = layout.separator == Separator::comma &&
                                 layout.columns.size() == 2 && layout.columns[1].name.empty();
  source.fail("several columns hold numbers: ", describe_columns(layout, found),
              "; choose one with --column",
              may_be_one_column ? ". If the commas are decimal commas, add a header line" : "");
}

}  // namespace

std::optional<std::size_t> column_by_number(std::string_view text, std::size_t count) {
  std::size_t number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc{} || end != last || number < 1 || number > count) return std::nullopt;
  return number - 1;
}

std::size_t choose_column(Source& source, const TableLayout& layout,
                          const std::optional<std::string>& wanted) {
  return wanted ? find_wanted(source, layout, trim(*wanted)) : find_only_numeric(source, layout);
}

std::string describe_columns(const TableLayout& layout, const std::vector<std::size_t>& indices) {
  constexpr std::size_t most_listed = 40;
  std::string text;
  for (std::size_t at = 0; at < std::min(indices.size(), most_listed); ++at) {
    const std::string& name = layout.columns[indices[at]].name;
    text += detail::concat(at == 0 ? "" : ", ", indices[at] + 1);
    if (!name.empty()) text += detail::concat(" ", quote(name));
  }
  if (indices.size() > most_listed) {
    text += detail::concat(" and ", indices.size() - most_listed, " more");
  }
  return text;
}

}  // namespace locum::cli
