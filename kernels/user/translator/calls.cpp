// Finds the function that a call means.
#include "calls.hpp"

#include <algorithm>

namespace locum::user {
namespace {

/// Higher for a closer match, and very low for none.
int closeness(const Type& given, const Type& wanted) {
  if (overload_key(given) == overload_key(wanted)) return 100;
  if (!is_arithmetic(given) || !is_arithmetic(wanted) || is_vector(given)) return -10'000;
  if (is_vector(wanted)) return 0;
  const bool is_promotion = (size_of(given.dtype) < 4 && wanted.dtype == DType::i32) ||
                            (given.dtype == DType::f32 && wanted.dtype == DType::f64);
  return is_promotion ? 2 : 1;
}

std::size_t closest_overload(const Context& context, const Token& name, const Values& arguments) {
  std::vector<std::pair<int, std::size_t>> scores;
  const auto [first, last] = context.overloads.equal_range(name.text);
  for (auto overload = first; overload != last; ++overload) {
    const auto& parameters = *context.functions[overload->second].declared.type.parameters;
    int score = parameters.size() == arguments.size() ? 0 : INT32_MIN;
    for (std::size_t i = 0; parameters.size() == arguments.size() && i < arguments.size(); ++i) {
      score += closeness(arguments[i].type, parameters[i].type);
    }
    scores.emplace_back(score, overload->second);
  }
  if (scores.empty()) fail(name, shown(name) + " is not a function");
  std::ranges::sort(scores, std::greater());
  if (scores.size() > 1 && scores[0].first == scores[1].first) {
    fail(name, "no one " + shown(name) + " fits best: cast the arguments to the types meant");
  }
  return scores[0].second;
}

Value own_call(Context& context, const Token& name, Values arguments) {
  const std::size_t index = closest_overload(context, name, arguments);
  const Function& callee = context.functions[index];
  const std::vector<Declared>& parameters = *callee.declared.type.parameters;
  expect_arguments(name, arguments, parameters.size());
  context.body.calls.emplace_back(index, &name);
  // There are no global variables, so a function changes only what its arguments point to.
  bool may_write = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = converted(arguments[i], parameters[i].type, name);
    may_write |= !is_arithmetic(parameters[i].type);
  }
  const auto with_shared = [&](Strings texts) {
    if (callee.is_kernel) texts.insert(texts.begin(), "nullptr");
    return texts;
  };
  if (callee.has_barriers) return context.wait_in(callee, with_shared(context.keep(arguments)));
  Value result = context.combine(*callee.declared.type.inner, arguments, [&](const Strings& x) {
    Strings all = with_shared(x);
    all.insert(all.begin(), "item");
    return call_text(callee.name, all);
  });
  result.has_effects |= may_write;
  result.is_constant = false;
  return result;
}

}  // namespace

Value call_of(Context& context, const Token& name, const Values& arguments) {
  if (context.find(name.text)) return own_call(context, name, arguments);
  std::optional<Value> result = memory_builtin(context, name, arguments);
  if (!result) result = numeric_builtin(context, name, arguments);
  if (result) return *result;
  std::string_view plain = name.text;
  plain.remove_suffix(1);
  const bool is_from_c = name.text.back() == 'f' && std::ranges::count(name.text, '_') == 0;
  fail(name, shown(name) + " is neither declared above nor a function of OpenCL C 1.2" +
                 (is_from_c ? ": if it is C's, write " + std::string(plain) : ""));
}

std::string overload_key(const Type& type) {
  if (!type.is(Type::Kind::pointer)) return cpp_type(type);
  return cpp_type(type) + std::to_string(static_cast<int>(type.inner->space));
}

void expect_arguments(const Token& name, const Values& arguments, std::size_t count) {
  if (arguments.size() == count) return;
  fail(name, shown(name) + " takes " + std::to_string(count) +
                 (count == 1 ? " argument" : " arguments") + ", and has " +
                 std::to_string(arguments.size()));
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string take_rounding(std::string_view& name, std::string_view otherwise) {
  for (const std::string_view mode : {"_rte", "_rtz", "_rtp", "_rtn"}) {
    if (!name.ends_with(mode)) continue;
    name.remove_suffix(mode.size());
    otherwise = mode.substr(1);
    break;
  }
  return "Rounding::" + std::string(otherwise);
}

}  // namespace locum::user
