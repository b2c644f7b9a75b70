// The built-in functions on numbers: which types each takes, and which it gives.
#include <algorithm>
#include <array>

#include "calls.hpp"
#include "operators.hpp"
#include "places.hpp"

namespace locum::user {
namespace {

enum class Domain { floats, integers, numbers };

/// Functions of one shape. A letter stands for a type that follows from the arguments' own:
///
///   g  that type        i  int, of as many lanes      u  unsigned, of the same size
///   s  one lane of it   w  twice as wide              f  floating, of the same size
///   t  a truth value    n  one int
struct Family {
  Domain domain;
  std::string_view parameters;
  char result;
  std::string_view names;
  bool takes_whole_vectors = false;
};

constexpr std::array<Family, 21> families{{
    {Domain::floats, "g", 'g',
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf "
     "erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb radians rint round "
     "rsqrt sign sin sinh sinpi sqrt tan tanh tanpi tgamma trunc"},
    {Domain::floats, "gg", 'g',
     "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder "
     "step"},
    {Domain::floats, "ggg", 'g', "fma mad mix smoothstep"},
    {Domain::floats, "gi", 'g', "ldexp pown rootn"},
    {Domain::floats, "g", 'i', "ilogb"},
    {Domain::floats, "g", 't', "isfinite isinf isnan isnormal signbit"},
    {Domain::floats, "gg", 't',
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
     "isunordered"},
    {Domain::floats, "g", 's', "length", true},
    {Domain::floats, "g", 'g', "normalize", true},
    {Domain::floats, "gg", 's', "dot distance", true},
    {Domain::floats, "gg", 'g', "cross", true},
    {Domain::integers, "g", 'u', "abs"},
    {Domain::integers, "gg", 'u', "abs_diff"},
    {Domain::integers, "g", 'g', "clz popcount"},
    {Domain::integers, "gg", 'g', "add_sat sub_sat hadd rhadd mul_hi rotate"},
    {Domain::integers, "ggg", 'g', "mad_hi mad_sat"},
    {Domain::integers, "gu", 'w', "upsample"},
    {Domain::integers, "g", 'f', "nan"},
    {Domain::integers, "g", 'n', "any all", true},
    {Domain::numbers, "gg", 'g', "min max"},
    {Domain::numbers, "ggg", 'g', "clamp bitselect"},
}};

/// A function that gives a second result through its last argument.
struct Pair {
  std::string_view name;
  const char* first;
  const char* second;
  char second_result;
  std::string_view parameters = "g";
};

constexpr std::array<Pair, 6> pairs{{{"fract", "fract", "floor", 'g'},
                                     {"modf", "modf", "trunc", 'g'},
                                     {"sincos", "sin", "cos", 'g'},
                                     {"frexp", "frexp", "frexp_exponent", 'i'},
                                     {"lgamma_r", "lgamma", "gamma_sign", 'i'},
                                     {"remquo", "remainder", "remquo_quotient", 'i', "gg"}}};

bool lists(std::string_view names, std::string_view name) {
  return (" " + std::string(names) + " ").find(" " + std::string(name) + " ") != std::string::npos;
}

Type type_for_letter(char letter, const Type& type) {
  switch (letter) {
    case 'i':
      return number_type(DType::i32, type.lanes);
    case 'u':
      return number_type(unsigned_of_width(type.dtype), type.lanes);
    case 's':
      return number_type(type.dtype);
    case 'w':
      return number_type(static_cast<DType>(static_cast<int>(type.dtype) + 1), type.lanes);
    case 'f':
      return number_type(size_of(type.dtype) == 8 ? DType::f64 : DType::f32, type.lanes);
    case 't':
      return comparison_type(type);
    case 'n':
      return number_type(DType::i32);
    default:
      return type;
  }
}

/// The type that `g` stands for.
Type general_type(const Family& family, const Values& arguments, const Token& at) {
  Type type = arguments[0].type;
  for (std::size_t i = 0; i < family.parameters.size(); ++i) {
    const Type& next = arguments[i].type;
    const bool same = next.is(Type::Kind::number) && cpp_type(next) == cpp_type(type);
    if (family.parameters[i] == 'g' && !same) type = common_type(type, next, at);
  }
  if (family.domain == Domain::floats && !is_float(type)) {
    fail(at, shown(at) + " needs float or double, and has " + describe(type) + ": convert it");
  }
  if (family.domain == Domain::integers && !is_integer(type)) {
    fail(at, shown(at) + " needs integers" + (at.is("abs") ? ": write fabs" : ""));
  }
  if ((family.result == 'w' && size_of(type.dtype) == 8) ||
      (at.is("cross") && type.lanes != 3 && type.lanes != 4)) {
    fail(at, shown(at) + " cannot take " + describe(type));
  }
  return type;
}

Value family_call(Context& context, const Family& family, std::string_view function,
                  Values arguments, const Token& at) {
  expect_arguments(at, arguments, family.parameters.size());
  const Type type = general_type(family, arguments, at);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] =
        converted(promoted(arguments[i], at), type_for_letter(family.parameters[i], type), at);
  }
  const std::string name(function);
  Value result =
      context.combine(type_for_letter(family.result, type), arguments, [&](const Strings& x) {
        if (family.takes_whole_vectors) return call_text(name, x);
        const std::string text = lanewise(type.lanes, name + "<" + cpp_type(type.dtype) + ">", x);
        return family.result == 't' ? comparison_text(type, text) : text;
      });
  result.is_constant = false;
  return result;
}

Value pair_call(Context& context, const Pair& pair, Values arguments, const Token& at) {
  expect_arguments(at, arguments, pair.parameters.size() + 1);
  Family family{Domain::floats, pair.parameters, pair.second_result, ""};
  Values copies;
  for (const Value& argument : arguments) {
    copies.push_back({.type = argument.type, .text = context.temporary(argument.type)});
  }
  const Value place = dereferenced(copies.back(), at);
  const Values operands(copies.begin(), copies.end() - 1);
  const Value second =
      converted(family_call(context, family, pair.second, operands, at), place.type, at);
  family.result = 'g';
  const Value first = family_call(context, family, pair.first, operands, at);
  Value result = context.combine(first.type, std::move(arguments), [&](Strings steps) {
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = copies[i].text + " = " + steps[i];
    steps.insert(steps.end(), {place.text + " = " + second.text, first.text});
    return call_text("", steps);
  });
  result.has_effects = true;
  result.is_constant = false;
  return result;
}

/// The native_ and half_ functions may be less exact, and here are not. They take only floats.
std::optional<Value> approximate_call(Context& context, std::string_view name, Values arguments,
                                      const Token& at) {
  const bool is_binary = lists("divide powr", name);
  if (!is_binary && !lists("cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan", name)) {
    return std::nullopt;
  }
  for (Value& argument : arguments) {
    argument = converted(argument, number_type(DType::f32, argument.type.lanes), at);
  }
  return family_call(context, {Domain::floats, is_binary ? "gg" : "g", 'g', ""}, name,
                     std::move(arguments), at);
}

Value select_call(Context& context, const Values& arguments, const Token& at) {
  expect_arguments(at, arguments, 3);
  Type type = general_type({Domain::numbers, "gg", 'g', ""}, arguments, at);
  const Type& condition = arguments[2].type;
  if (!is_integer(condition) || condition.lanes != type.lanes) {
    fail(at, "select needs a condition of " + describe(type_for_letter('t', type)));
  }
  const std::string function = (is_vector(type) ? "select_lane<" : "select<") +
                               cpp_type(type.dtype) + ", " + cpp_type(condition.dtype) + ">";
  return context.combine(
      type, {converted(arguments[0], type, at), converted(arguments[1], type, at), arguments[2]},
      [&](const Strings& x) { return lanewise(type.lanes, function, x); });
}

Value shuffle_call(Context& context, const Values& arguments, const Token& at) {
  expect_arguments(at, arguments, at.is("shuffle") ? 2 : 3);
  const Type& source = arguments[0].type;
  const Type& indices = arguments.back().type;
  const bool sources_match = cpp_type(arguments[arguments.size() - 2].type) == cpp_type(source);
  if (!is_vector(source) || !is_vector(indices) || !is_integer(indices) || !sources_match ||
      source.lanes == 3) {
    fail(at,
         shown(at) + " needs vectors of 2, 4, 8 or 16 lanes, and the last of unsigned integers");
  }
  return context.combine(number_type(source.dtype, indices.lanes), arguments,
                         [&](const Strings& x) { return call_text(at.text, x); });
}

/// OpenCL leaves factors of more than 24 bits to the device, so these are plain arithmetic.
Value product24_call(Context& context, const Values& arguments, const Token& at) {
  expect_arguments(at, arguments, at.is("mul24") ? 2 : 3);
  const Family family{Domain::integers, at.is("mul24") ? "gg" : "ggg", 'g', ""};
  Type type = general_type(family, arguments, at);
  type.dtype = type.dtype == DType::u32 || type.dtype == DType::u64 ? DType::u32 : DType::i32;
  if (std::ranges::any_of(arguments, [&](const Value& x) { return context.precedes_barrier(x); })) {
    Values kept = arguments;
    const Strings names = context.keep(arguments);
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = {arguments[i].type, names[i]};
    return product24_call(context, kept, at);
  }
  const auto operand = [&](std::size_t i) { return converted(arguments[i], type, at); };
  const Value product = binary_operation(context, "*", operand(0), operand(1), at);
  return at.is("mul24") ? product : binary_operation(context, "+", product, operand(2), at);
}

std::optional<Value> convert_call(Context& context, std::string_view name, const Values& arguments,
                                  const Token& at) {
  const bool to_float = name.starts_with("float") || name.starts_with("double");
  const std::string rounding = take_rounding(name, to_float ? "rte" : "rtz");
  const bool saturates = name.ends_with("_sat") && !to_float;
  const std::optional<Type> to = builtin_type(name.substr(0, name.size() - (saturates ? 4 : 0)));
  if (!to || !to->is(Type::Kind::number)) return std::nullopt;
  expect_arguments(at, arguments, 1);
  const Type& from = arguments[0].type;
  if (!is_arithmetic(from) || (from.lanes != to->lanes && is_vector(from))) {
    fail(at, shown(at) + " cannot take " + describe(from));
  }
  const std::string function = "convert<" +
                               comma_separated({cpp_type(to->dtype), cpp_type(from.dtype),
                                                saturates ? "true" : "false", rounding}) +
                               ">";
  return context.combine(*to, arguments,
                         [&](const Strings& x) { return lanewise(to->lanes, function, x); });
}

std::optional<Value> reinterpret_call(Context& context, std::string_view name,
                                      const Values& arguments, const Token& at) {
  const std::optional<Type> to = builtin_type(name);
  if (!to || !to->is(Type::Kind::number)) return std::nullopt;
  expect_arguments(at, arguments, 1);
  if (size_in_bytes(arguments[0].type) != size_in_bytes(*to)) {
    fail(at, shown(at) + " needs a value of the same size, and has " + describe(arguments[0].type));
  }
  return context.combine(*to, arguments, [&](const Strings& x) {
    return call_text("std::bit_cast<" + cpp_type(*to) + ">", x);
  });
}

}  // namespace

std::optional<Value> numeric_builtin(Context& context, const Token& at, const Values& arguments) {
  std::string_view name = at.text;
  if (consume(name, "convert_")) return convert_call(context, name, arguments, at);
  if (consume(name, "as_")) return reinterpret_call(context, name, arguments, at);
  if (consume(name, "native_") || consume(name, "half_")) {
    return approximate_call(context, name, arguments, at);
  }
  if (name == "select") return select_call(context, arguments, at);
  if (lists("shuffle shuffle2", name)) return shuffle_call(context, arguments, at);
  if (lists("mul24 mad24", name)) return product24_call(context, arguments, at);
  if (lists("fast_length fast_distance fast_normalize", name)) consume(name, "fast_");
  for (const Pair& pair : pairs) {
    if (pair.name == name) return pair_call(context, pair, arguments, at);
  }
  for (const Family& family : families) {
    if (lists(family.names, name)) return family_call(context, family, name, arguments, at);
  }
  return std::nullopt;
}

}  // namespace locum::user
