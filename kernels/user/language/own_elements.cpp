// Reads indices as sums and products of work-items' numbers, and evaluates them for one launch.
// Whatever it does not understand counts against the array.
#include "own_elements.hpp"

#include <algorithm>
#include <array>

#include "constant.hpp"

namespace locum::user {
namespace {

using Formula = OwnElements::Formula;
using StepKind = OwnElements::Step::Kind;

struct NotUnderstood {};

bool names_wide_integer(const Token& word) {
  return word.is_any({"int", "uint", "long", "ulong", "size_t", "ptrdiff_t", "unsigned", "const"});
}

/// The tokens of one kernel's body.
class IndexReader {
 public:
  IndexReader(const Outline& outline, const Signature& kernel)
      : tokens_(outline.tokens()),
        item_(outline.items()[outline.kernel(kernel.name)]),
        kernel_(kernel) {}

  std::vector<Formula> indices_of(const std::string& array) {
    std::vector<Formula> all;
    for (const std::size_t at : places_of(array)) {
      const std::size_t before = outside_brackets(at, -1);
      // After a word it may be a declaration, which hides the parameter.
      const bool declared = tokens_[before].is_word() && !tokens_[before].is_any({"else", "do"});
      if (!tokens_[at + 1].is("[") || tokens_[before].is_any({"&", ".", "->"}) || declared)
        throw NotUnderstood{};
      formula_.clear();
      if (!tokens_[sum(at + 2)].is("]")) throw NotUnderstood{};
      all.push_back(formula_);
    }
    return all;
  }

 private:
  std::vector<std::size_t> places_of(const std::string& name) const {
    std::vector<std::size_t> places;
    for (std::size_t at = item_.body; at < item_.last; ++at) {
      if (tokens_[at].is_word() && tokens_[at].text == name) places.push_back(at);
    }
    return places;
  }

  /// The nearest token in that direction, past any round brackets that may enclose this one.
  std::size_t outside_brackets(std::size_t at, int direction) const {
    do at += direction;
    while (tokens_[at].is(direction < 0 ? "(" : ")"));
    return at;
  }

  bool may_change(std::size_t at) const {
    const Token& before = tokens_[outside_brackets(at, -1)];
    const Token& after = tokens_[outside_brackets(at, 1)];
    const bool assigned = after.text.ends_with('=') && !after.is_any({"==", "!=", "<=", ">="});
    const bool is_member = tokens_[at - 1].is_any({".", "->"});
    // In `if (x) ++y` this is wrong, but only on the safe side.
    return !is_member &&
           (assigned || after.is_any({"++", "--"}) || before.is_any({"++", "--", "&"}));
  }

  /// Whether `at` is a name in a declaration of integers, in a block that lasts until `use`.
  bool declares(std::size_t at, std::size_t use) const {
    std::size_t start = at;
    while (!tokens_[start - 1].is_any({";", "{", "}"})) --start;
    std::size_t name = start;
    while (names_wide_integer(tokens_[name])) ++name;
    int brackets = 0;
    for (std::size_t i = name; i < at; ++i) brackets += tokens_[i].is("(") - tokens_[i].is(")");
    const bool typed =
        name > start + tokens_[start].is("const") && tokens_[name + 1].is_any({"=", ","});
    if (!typed || brackets != 0 || (at != name && !tokens_[at - 1].is(",")) || at >= use)
      return false;
    for (int depth = 0; at < use; ++at) {
      depth += tokens_[at].is("{") - tokens_[at].is("}");
      if (depth < 0) return false;
    }
    return true;
  }

  void variable(std::size_t use) {
    const std::string& name = tokens_[use].text;
    std::vector<std::size_t> changes = places_of(name);
    std::erase_if(changes, [&](std::size_t at) { return !may_change(at); });
    const auto parameter = std::ranges::find(kernel_.parameters, name, &Parameter::name);
    if (parameter != kernel_.parameters.end()) {
      const bool integer = parameter->kind == Parameter::Kind::value && parameter->lanes == 1 &&
                           parameter->dtype && *parameter->dtype < DType::f32;
      if (!integer || !changes.empty()) throw NotUnderstood{};
      return add(StepKind::parameter, parameter - kernel_.parameters.begin());
    }
    if (changes.size() != 1 || !tokens_[changes[0] + 1].is("=") || !declares(changes[0], use) ||
        !tokens_[sum(changes[0] + 2)].is_any({",", ";"})) {
      throw NotUnderstood{};
    }
  }

  // These three return the place after what they have read.
  std::size_t sum(std::size_t at) {
    for (at = product(at); tokens_[at].is_any({"+", "-"});) {
      const StepKind kind = tokens_[at].is("+") ? StepKind::add : StepKind::subtract;
      at = product(at + 1);
      add(kind);
    }
    return at;
  }

  std::size_t product(std::size_t at) {
    for (at = factor(at); tokens_[at].is("*"); add(StepKind::multiply)) at = factor(at + 1);
    return at;
  }

  std::size_t factor(std::size_t at) {
    constexpr int most_factors = 200;  // In all, which bounds the depth and the time too.
    if (++factors_ > most_factors) throw NotUnderstood{};
    const Token& token = tokens_[at];
    if (token.is("(")) {
      std::size_t end = at + 1;
      while (names_wide_integer(tokens_[end])) ++end;
      const bool is_cast = end > at + 1;
      if (!is_cast) end = sum(end);
      if (!tokens_[end].is(")")) throw NotUnderstood{};
      return is_cast ? factor(end + 1) : end + 1;
    }
    if (token.is_any({"get_global_id", "get_global_size"})) {
      if (!tokens_[at + 2].is_any({"0", "1", "2"}) || !tokens_[at + 3].is(")"))
        throw NotUnderstood{};
      add(token.is("get_global_id") ? StepKind::id : StepKind::size, tokens_[at + 2].text[0] - '0');
      return at + 4;
    }
    if (const auto number = integer_literal(token)) {
      add(StepKind::number, number->value);
    } else if (token.is_word()) {
      variable(at);
    } else {
      throw NotUnderstood{};
    }
    return at + 1;
  }

  void add(StepKind kind, std::int64_t value = 0) { formula_.push_back({kind, value}); }

  const Tokens& tokens_;
  const Item& item_;
  const Signature& kernel_;
  Formula formula_;
  int factors_ = 0;
};

/// A multiple of each of the three ids, and then a constant.
using Affine = std::array<std::int64_t, 4>;

std::optional<Affine> combined(StepKind kind, Affine left, Affine right) {
  const auto is_constant = [](const Affine& one) {
    return one[0] == 0 && one[1] == 0 && one[2] == 0;
  };
  if (kind == StepKind::multiply && !is_constant(right)) std::swap(left, right);
  if (kind == StepKind::multiply && !is_constant(right)) return std::nullopt;
  for (std::size_t i = 0; i < left.size(); ++i) {
    left[i] = kind == StepKind::multiply ? left[i] * right[3]
              : kind == StepKind::add    ? left[i] + right[i]
                                         : left[i] - right[i];
  }
  return left;
}

/// Within this range, every integer type of 32 bits or more computes the same.
bool stays_small(const Affine& value, std::span<const std::int64_t, 3> global) {
  constexpr std::int64_t most = (std::int64_t{1} << 31) - 1;
  if (std::ranges::any_of(value, [](std::int64_t one) { return one < 0 || one > most; }))
    return false;
  std::int64_t largest = value[3];
  for (int d = 0; d < 3; ++d) largest += value[d] * std::min(global[d] - 1, most / 4);
  return largest <= most && std::ranges::max(global) <= most / 4;
}

std::optional<Affine> evaluate(const Formula& formula, std::span<const std::int64_t, 3> global,
                               std::span<const std::int64_t> values) {
  std::vector<Affine> stack;
  for (const auto& [kind, value] : formula) {
    if (kind >= StepKind::add) {
      const auto result = combined(kind, stack[stack.size() - 2], stack.back());
      if (!result) return std::nullopt;
      stack.pop_back();
      stack.back() = *result;
    } else if (kind == StepKind::id) {
      stack.emplace_back()[value] = global[value] > 1;  // Otherwise it is always 0.
    } else {
      stack.emplace_back()[3] = kind == StepKind::number ? value
                                : kind == StepKind::size ? global[value]
                                                         : values[value];
    }
    if (!stays_small(stack.back(), global)) return std::nullopt;
  }
  return stack.back();
}

}  // namespace

OwnElements::OwnElements(const Outline& outline, const Signature& kernel) {
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& one = kernel.parameters[i];
    const bool plain = one.dtype && one.bytes == one.lanes * size_of(*one.dtype);
    if (one.kind != Parameter::Kind::write || !plain) continue;
    try {
      indices_[i] = IndexReader(outline, kernel).indices_of(one.name);
    } catch (const NotUnderstood&) {  // Then it is filled with zeros first.
    }
  }
}

bool OwnElements::hold_for(std::size_t parameter, std::span<const std::int64_t, 3> global,
                           std::span<const std::int64_t> values) const {
  const auto found = indices_.find(parameter);
  if (found == indices_.end() || found->second.empty()) return false;
  const Affine own{global[0] > 1, global[1] > 1 ? global[0] : 0,
                   global[2] > 1 ? global[0] * global[1] : 0, 0};
  return std::ranges::all_of(
      found->second, [&](const Formula& index) { return evaluate(index, global, values) == own; });
}

}  // namespace locum::user
