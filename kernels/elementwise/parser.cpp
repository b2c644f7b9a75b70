// Reads the text of an expression, with Python's precedence:
//
//   whole   = binary [("<" | "<=" | ">" | ">=" | "==" | "!=") binary]
//   binary  = signed values, joined by the operators of `levels`
//   signed  = ("+" | "-" | "~") signed | atom ["**" signed]
//   atom    = number ["j"] | name ["[" subscripts "]"] | name "(" whole {"," whole} ")"
//           | "(" whole ")"
#include <charconv>
#include <functional>
#include <numbers>
#include <utility>

#include "elementwise/subscripts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/numbers.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace ew;

// Not <cctype>, which follows the host's locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_in_name(char c) { return is_letter(c) || is_digit(c); }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
bool is_visible(char c) { return c > ' ' && c <= '~'; }

/// Part of a text, safe to print.
std::string shown(std::string_view text) {
  std::string safe(text.substr(0, 80));
  for (char& c : safe) c = is_visible(c) ? c : is_space(c) ? ' ' : '?';
  return safe;
}

/// From the loosest to the tightest. A sign comes before any other that it begins with.
constexpr std::array<std::array<std::string_view, 6>, 6> levels{
    {{"<=", ">=", "==", "!=", "<", ">"}, {"|"}, {"^"}, {"&"}, {"+", "-"}, {"*", "//", "/", "%"}}};

using Arguments = std::vector<Expression>;

struct Function {
  std::string_view name;
  std::size_t arity;
  std::function<Expression(const Arguments&)> apply;
};

std::vector<Function> all_functions() {
  std::vector<Function> all{
      {"where", 3, [](const Arguments& in) { return where(in[0], in[1], in[2]); }},
      {"clip", 3, [](const Arguments& in) { return clip(in[0], in[1], in[2]); }},
      {"round", 1, [](const Arguments& in) { return locum::round(in[0]); }},
      {"sign", 1, [](const Arguments& in) { return sign(in[0]); }},
      {"isnan", 1, [](const Arguments& in) { return locum::isnan(in[0]); }},
      {"isinf", 1, [](const Arguments& in) { return locum::isinf(in[0]); }},
      {"isfinite", 1, [](const Arguments& in) { return locum::isfinite(in[0]); }}};
  for (Operation operation = 0; operation < LOCUM_EW2_OPERATION_COUNT; ++operation) {
    const Traits& traits = traits_of(operation);
    if (traits.syntax == Traits::Syntax::none ||
        std::ranges::count(all, traits.name, &Function::name) > 0)
      continue;
    all.push_back({traits.name, traits.has_order() ? 2 : static_cast<std::size_t>(traits.arity),
                   [operation](const Arguments& in) {
                     return in.size() == 1 ? ew::apply(operation, in[0])
                                           : ew::apply(operation, in[0], in[1]);
                   }});
  }
  for (int code = 0; code <= static_cast<int>(DType::boolean); ++code) {
    const auto type = static_cast<DType>(code);
    all.push_back(
        {to_string(type), 1, [type](const Arguments& in) { return astype(in[0], type); }});
  }
  return all;
}

// Never destroyed, because another thread may be parsing while the process ends.
const std::vector<Function>& functions() {
  static const auto& all = *new std::vector(all_functions());
  return all;
}

const Function* function_named(std::string_view name) {
  const auto found = std::ranges::find(functions(), name, &Function::name);
  return found == functions().end() ? nullptr : &*found;
}

std::string function_list() {
  std::string list;
  for (const Function& function : functions())
    list += concat(list.empty() ? "" : ", ", function.name);
  return list;
}

void check_names(const std::vector<NamedOperand>& operands) {
  std::vector<std::string_view> names;
  names.reserve(operands.size());
  for (const auto& [name, value] : operands) {
    if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_in_name)) {
      refuse(concat('\'', shown(name), "' cannot name an operand: ",
                    "a name has letters, digits and '_', and does not start with a digit"));
    }
    names.emplace_back(name);
  }
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    refuse(concat("two operands are named '", shown(*twice), '\''));
  }
}

class Parser {
 public:
  Parser(std::string_view text, const std::vector<NamedOperand>& operands)
      : text_(text), operands_(operands) {}

  Expression whole() {
    Expression result = binary();
    if (peek() == ')') fail(at_, "')' has no '(' to close");
    if (at_ < text_.size()) expected("an operator");
    return result;
  }

 private:
  /// Values joined by the operators of `level` and of tighter ones.
  Expression binary(std::size_t level = 0) {
    Expression left = signed_power();
    for (bool compared = false;;) {
      const auto [its_level, sign] = next_operator();
      if (sign.empty() || its_level < level) return left;
      if (its_level == 0 && std::exchange(compared, true))
        fail(at_, "comparisons do not chain, and need brackets, as in (a<b) & (b<c)");
      const std::size_t start = std::exchange(at_, at_ + sign.size());
      const Expression right = binary(its_level + 1);
      left = located(start, [&, op = sign] { return detail::binary(op, left, right); });
    }
  }

  /// Its level and its sign, which is empty if none is next.
  std::pair<std::size_t, std::string_view> next_operator() {
    const char first = peek();
    for (std::size_t level = levels.size(); first != '\0' && level-- > 0;) {
      for (const std::string_view sign : levels[level]) {
        if (sign.starts_with(first) && text_.substr(at_).starts_with(sign)) return {level, sign};
      }
    }
    return {};
  }

  // Every recursion passes through here.
  Expression signed_power() {
    const char first = peek();
    const std::size_t start = at_;
    if (nesting_++ > Expression::max_nesting) {
      fail(start, concat("the nesting is deeper than ", Expression::max_nesting, ", the limit"));
    }
    Expression result = take("+") || take("-") || take("~") ? signed_power() : power();
    if (first == '-') result = located(start, [&] { return -result; });
    if (first == '~') result = located(start, [&] { return ~result; });
    --nesting_;
    return result;
  }

  Expression power() {
    Expression base = atom();
    if (!take("**")) return base;
    const std::size_t sign = at_ - 2;
    const Expression exponent = signed_power();
    return located(sign, [&] { return locum::pow(base, exponent); });
  }

  Expression atom() {
    if (take("(")) {
      Expression inner = binary();
      if (!take(")")) expected("an operator or ')'");
      return inner;
    }
    if (is_digit(peek()) || peek() == '.') return number();
    if (!is_letter(peek())) expected("a number, a name or '('");
    const std::size_t start = at_;
    while (at_ < text_.size() && is_in_name(text_[at_])) ++at_;
    const std::string_view name = text_.substr(start, at_ - start);
    if (take("(")) return call(start, name);
    const Expression named = operand(start, name);
    return take("[") ? subscripted(named) : named;
  }

  Expression number() {
    const DefaultArithmetic mode;
    double value = 0;
    const auto [end, error] = os::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error == std::errc::result_out_of_range) fail(at_, "the number is out of the range of f64");
    if (error != std::errc()) expected("a number, a name or '('");
    const std::string_view written(&text_[at_], end);
    std::uint64_t bits = 0;
    for (const char digit : written) bits = 10 * bits + static_cast<std::uint64_t>(digit - '0');
    at_ = static_cast<std::size_t>(end - text_.data());
    if (at_ == text_.size() || (text_[at_] != 'j' && text_[at_] != 'J'))
      return std::ranges::all_of(written, is_digit) ? whole_number(value, bits) : value;
    ++at_;
    return std::complex<double>(0, value);
  }

  Expression operand(std::size_t start, std::string_view name) const {
    const auto found = std::ranges::find(operands_, name, &NamedOperand::name);
    if (found != operands_.end()) return found->value;
    if (name == "pi") return std::numbers::pi;
    if (name == "True" || name == "False") return name == "True";
    if (function_named(name) != nullptr) expected(concat("'(' after ", name));
    const bool is_unit = name == "i" || name == "j";
    fail(start, concat("no operand is named '", shown(name), '\'',
                       is_unit ? "; the imaginary unit is 1j" : ""));
  }

  std::optional<std::int64_t> index() {
    const bool negative = take("-");
    if (!is_digit(peek())) {
      if (negative) expected("a whole number");
      return std::nullopt;
    }
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc()) fail(at_, "the index is out of the range of i64");
    at_ = static_cast<std::size_t>(end - text_.data());
    return negative ? -value : value;
  }

  Subscript subscript() {
    if (take("None")) return {Subscript::Kind::new_axis};
    if (take("...")) return {Subscript::Kind::ellipsis};
    const auto start = index();
    if (take(":"))
      return {Subscript::Kind::slice, start, index(), take(":") ? index() : std::nullopt};
    if (!start) expected("an index, a slice, None or ...");
    return {Subscript::Kind::index, start};
  }

  Expression subscripted(const Expression& array) {
    const std::size_t start = at_ - 1;
    std::vector subscripts{subscript()};
    while (take(",")) subscripts.push_back(subscript());
    if (!take("]")) expected("',' or ']'");
    return located(start, [&] { return part_of(array, subscripts); });
  }

  Expression call(std::size_t start, std::string_view name) {
    const Function* function = function_named(name);
    if (function == nullptr) {
      fail(start, concat("no function is named '", shown(name), "'; there are ", function_list()));
    }
    constexpr std::array counts{"one argument", "two arguments", "three arguments"};
    Arguments arguments;
    while (arguments.size() < function->arity) {
      arguments.push_back(binary());
      const std::string_view sign = arguments.size() < function->arity ? "," : ")";
      if (take(sign)) continue;
      if (peek() != ',' && peek() != ')') expected(concat("an operator or '", sign, '\''));
      fail(at_, concat(name, " takes ", counts.at(function->arity - 1)));
    }
    return located(start, [&] { return function->apply(arguments); });
  }

  /// Gives a mistake in `make` its column.
  template <class Make>
  Expression located(std::size_t at, const Make& make) const {
    try {
      return make();
    } catch (const Error& error) {
      fail(at, error.what());
    }
  }

  /// The next character that is not a space, or a zero at the end.
  char peek() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(std::string_view sign) {
    if (peek() != sign.front() || !text_.substr(at_).starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const std::string found = at_ == text_.size()      ? "the end"
                              : text_[at_] == '='      ? "'='; a test of equality is written a==b"
                              : is_visible(text_[at_]) ? concat('\'', text_[at_], '\'')
                                                       : "a character that is not printable ASCII";
    fail(at_, concat("expected ", what, ", and found ", found));
  }

  // The text before the first mistake is all ASCII, so a byte offset is a column.
  [[noreturn]] void fail(std::size_t at, const std::string& problem) const {
    const std::size_t from = at - std::min<std::size_t>(at, 60);
    refuse(concat("column ", at + 1, ": ", problem, "\n  ", shown(text_.substr(from)), "\n  ",
                  std::string(at - from, ' '), '^'));
  }

  std::string_view text_;
  const std::vector<NamedOperand>& operands_;
  std::size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const std::vector<NamedOperand>& operands) {
  if (text.size() > Expression::max_text_bytes) {
    refuse(concat("the expression is ", text.size(), " bytes long; the limit is ",
                  Expression::max_text_bytes));
  }
  check_names(operands);
  return Parser(text, operands).whole();
}

}  // namespace locum
