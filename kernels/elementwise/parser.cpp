// Reads the text of an expression, with Python's precedence:
//
//   sum     = product {("+" | "-") product}
//   product = signed {("*" | "/") signed}
//   signed  = ("+" | "-") signed | atom ["**" signed]
//   atom    = number ["j"] | name | name "(" sum ["," sum] ")" | "(" sum ")"
#include <charconv>
#include <numbers>

#include "elementwise/node.hpp"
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

bool is_function(const Traits& traits) { return traits.syntax != Traits::Syntax::none; }

std::optional<Operation> function_named(std::string_view name) {
  const auto& table = detail::operation_table;
  const auto found = std::ranges::find(table, name, &Traits::name);
  if (found == table.end() || !is_function(*found)) return std::nullopt;
  return static_cast<Operation>(found - table.begin());
}

std::string function_list() {
  std::string list;
  for (const Traits& traits : detail::operation_table) {
    if (is_function(traits)) list += concat(list.empty() ? "" : ", ", traits.name);
  }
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
    Expression result = sum();
    if (peek() == ')') fail(at_, "')' has no '(' to close");
    if (at_ < text_.size()) expected("an operator");
    return result;
  }

 private:
  Expression sum() {
    Expression left = product();
    while (peek() == '+' || peek() == '-') {
      const std::size_t sign = at_++;
      left = combine(sign, text_[sign] == '+' ? LOCUM_EW_ADD : LOCUM_EW_SUB, left, product());
    }
    return left;
  }

  Expression product() {
    Expression left = signed_power();
    while (peek() == '*' || peek() == '/') {
      const std::size_t sign = at_++;
      left = combine(sign, text_[sign] == '*' ? LOCUM_EW_MUL : LOCUM_EW_DIV, left, signed_power());
    }
    return left;
  }

  // Every recursion passes through here.
  Expression signed_power() {
    const char first = peek();
    const std::size_t start = at_;
    if (nesting_++ > Expression::max_nesting) {
      fail(start, concat("the nesting is deeper than ", Expression::max_nesting, ", the limit"));
    }
    Expression result = take("+") || take("-") ? signed_power() : power();
    if (first == '-') result = combine(start, LOCUM_EW_NEG, result);
    --nesting_;
    return result;
  }

  Expression power() {
    Expression base = atom();
    if (!take("**")) return base;
    const std::size_t sign = at_ - 2;
    return combine(sign, LOCUM_EW_POW, base, signed_power());
  }

  Expression atom() {
    if (take("(")) {
      Expression inner = sum();
      if (!take(")")) expected("an operator or ')'");
      return inner;
    }
    if (is_digit(peek()) || peek() == '.') return number();
    if (!is_letter(peek())) expected("a number, a name or '('");
    const std::size_t start = at_;
    while (at_ < text_.size() && is_in_name(text_[at_])) ++at_;
    const std::string_view name = text_.substr(start, at_ - start);
    return take("(") ? call(start, name) : operand(start, name);
  }

  Expression number() {
    const DefaultArithmetic mode;
    double value = 0;
    const auto [end, error] = os::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error == std::errc::result_out_of_range) fail(at_, "the number is out of the range of f64");
    if (error != std::errc()) expected("a number, a name or '('");
    at_ = static_cast<std::size_t>(end - text_.data());
    if (at_ == text_.size() || (text_[at_] != 'j' && text_[at_] != 'J')) return value;
    ++at_;
    return std::complex<double>(0, value);
  }

  Expression operand(std::size_t start, std::string_view name) const {
    const auto found = std::ranges::find(operands_, name, &NamedOperand::name);
    if (found != operands_.end()) return found->value;
    if (name == "pi") return std::numbers::pi;
    if (function_named(name)) expected(concat("'(' after ", name));
    const bool is_unit = name == "i" || name == "j";
    fail(start, concat("no operand is named '", shown(name), '\'',
                       is_unit ? "; the imaginary unit is 1j" : ""));
  }

  Expression call(std::size_t start, std::string_view name) {
    const auto operation = function_named(name);
    if (!operation) {
      fail(start, concat("no function is named '", shown(name), "'; there are ", function_list()));
    }
    const Traits& traits = traits_of(*operation);
    const bool takes_two = traits.arity == 2 || traits.has_order();
    const auto close = [&](std::string_view sign) {
      if (take(sign)) return;
      if (peek() != ',' && peek() != ')') expected(concat("an operator or '", sign, '\''));
      fail(at_, concat(name, " takes ", takes_two ? "two arguments" : "one argument"));
    };
    const Expression first = sum();
    close(takes_two ? "," : ")");
    if (!takes_two) return combine(start, *operation, first);
    const Expression second = sum();
    close(")");
    return combine(start, *operation, first, second);
  }

  template <class... Operands>
  Expression combine(std::size_t at, Operation operation, const Operands&... operands) const {
    try {
      return ew::apply(operation, operands...);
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
                              : text_[at_] == '^'      ? "'^'; a power is written a**b"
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
