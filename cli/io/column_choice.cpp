// Chooses a column by name, by number or by default, and explains a failure.
#include "io/column_choice.hpp"

#include <charconv>

#include "io/label_column.hpp"
#include "io/utf8.hpp"

namespace locum::cli {
namespace {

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
    source.fail("no column ", quote(wanted), "; the columns are ", describe_columns(layout, {}),
                ". If they are wrong, give --skip or --separator");
  }
  if (numbered && *numbered != named[0]) {
    source.warn("took ", quote(wanted), " as the name of column ", named[0] + 1);
  }
  return named[0];
}

std::vector<std::size_t> find_numeric(Source& source, const TableLayout& layout, bool just_one) {
  if (layout.columns.size() == 1) return {0};
  // Of several, a column that is empty so far is read, in case its values start late.
  auto found = columns_where(layout, [&](const Column& c) {
    return c.kind == CellKind::number || (!just_one && c.kind == CellKind::gap);
  });
  const auto parts = DateParts(layout).columns;
  if (std::ranges::any_of(found,
                          [&](std::size_t at) { return std::ranges::count(parts, at) == 0; })) {
    for (const std::size_t part : parts) std::erase(found, part);
  }
  // Only at the left: in "size,time", the time is what was measured.
  while (found.size() > 1 && layout.columns[found[0]].is_axis) found.erase(found.begin());
  const auto is_sparse = [&](std::size_t at) { return layout.columns[at].is_sparse; };
  const bool passes = just_one && !std::ranges::all_of(found, is_sparse);
  if (passes) std::erase_if(found, is_sparse);
  const auto mixed = columns_where(layout, [&](const Column& c) {
    return c.is_label() ? c.has_numbers || (c.kind == CellKind::amount && !c.is_axis)
                        : passes && c.is_sparse;
  });
  // Reading a column that is mostly text ends in an error that gives the line.
  if (found.empty()) found = mixed;
  if (found.empty()) found = columns_where(layout, [](const Column& c) { return !c.is_label(); });
  if (found.empty()) {
    source.fail_at(layout.first_line, "no column holds numbers; the columns are ",
                   describe_columns(layout, {}),
                   ". Give --skip or --separator if they are wrong, or choose ",
                   "one with --column to see what is wrong in it");
  }
  if (just_one && found.size() > 1) {
    const bool may_be_one = layout.separator.mark == ',' && layout.columns.size() == 2 &&
                            layout.columns[1].name.empty();
    source.fail("several columns hold numbers: ", describe_columns(layout, found),
                "; choose one with --column",
                may_be_one ? ". If the commas are decimal commas, give --decimal ," : "");
  }
  if (!mixed.empty() && found != mixed) {
    source.warn("chose column ", describe_columns(layout, found), "; among the text of column ",
                describe_columns(layout, mixed), " are numbers too");
  }
  return found;
}

}  // namespace

std::optional<std::size_t> column_by_number(std::string_view text, std::size_t count) {
  std::size_t number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc{} || end != last || number < 1 || number > count) return std::nullopt;
  return number - 1;
}

std::vector<std::size_t> choose_columns(Source& source, const TableLayout& layout,
                                        const std::vector<std::string>& wanted, bool just_one) {
  if (wanted.empty()) return find_numeric(source, layout, just_one);
  std::vector<std::size_t> found;
  found.reserve(wanted.size());
  for (const std::string& name : wanted) found.push_back(find_wanted(source, layout, trim(name)));
  return found;
}

std::vector<std::size_t> array_columns(Source& source, const TableLayout& layout) {
  const bool has_values = std::ranges::any_of(
      layout.columns, [](const Column& c) { return c.kind == CellKind::number && !c.is_axis; });
  const auto is_kept = [&](const Column& c) { return !c.is_label() && !(c.is_axis && has_values); };
  auto kept = columns_where(layout, is_kept);
  if (kept.empty()) return find_numeric(source, layout, true);
  if (const auto others = columns_where(layout, std::not_fn(is_kept)); !others.empty()) {
    source.warn("left out the times or labels in column ", describe_columns(layout, others));
  }
  return kept;
}

std::string describe_columns(const TableLayout& layout, std::vector<std::size_t> indices) {
  if (indices.empty()) indices = columns_where(layout, [](const Column&) { return true; });
  constexpr std::size_t most_listed = 40;
  std::string text;
  for (std::size_t at = 0; at < std::min(indices.size(), most_listed); ++at) {
    const std::string& name = layout.columns[indices[at]].name;
    text += detail::concat(at == 0 ? "" : ", ", indices[at] + 1);
    if (!name.empty()) text += detail::concat(" ", quote(name));
  }
  if (indices.size() <= most_listed) return text;
  return detail::concat(text, " and ", indices.size() - most_listed, " more");
}

}  // namespace locum::cli
