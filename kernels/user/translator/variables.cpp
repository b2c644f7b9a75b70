// A variable lives on the stack, in a work-item's frame, in its group's memory, or in constant
// data.
#include "variables.hpp"

#include <algorithm>
#include <utility>

#include "calls.hpp"
#include "initializers.hpp"

namespace locum::user {
namespace {

/// No name of C++, nor any macro, has this form, and no variable hides another.
std::string variable_name(const Declared& declared) {
  return "v" + std::to_string(declared.name_at) + "_" + declared.name;
}

std::string declaration_text(const Declared& declared, std::int64_t least_alignment = 1) {
  const bool is_aligned = declared.type.least_alignment > 1 || is_aggregate(declared.type);
  const std::int64_t alignment = std::max(least_alignment, alignment_of(declared.type));
  return (is_aligned ? "alignas(" + std::to_string(alignment) + ") " : "") +
         cpp_type(declared.type) + " " + variable_name(declared) + "; ";
}

void bring_into_scope(Context& context, const Declared& declared, const Variable& variable,
                      const std::optional<Integer>& value = {}) {
  context.declare(declared.name, {Symbol::Kind::object, declared.type, value, declared.name_at});
  context.variables[declared.name_at] = variable;
}

/// Copying it at each barrier would be slow, or would leave pointers to it dangling.
bool lives_in_frame(const Context& context, const Declared& declared) {
  return context.facts.outlive_barrier.contains(declared.name_at) &&
         (is_aggregate(declared.type) || context.facts.addressed.contains(declared.name_at));
}

void check_size(Context& context, const Declared& declared) {
  // Threads may have stacks of only 1 MiB.
  constexpr std::int64_t most_private_bytes = 512 << 10;
  const Token& at = context.tokens()[declared.name_at];
  const std::int64_t bytes = size_in_bytes(declared.type).value_or(0);
  if (bytes == 0) fail(at, shown(at) + " has no known size");
  if (declared.type.space != Space::private_memory) return;
  context.body.private_bytes += bytes;
  if (context.body.private_bytes > most_private_bytes) {
    fail(at, "this function has over 512 KiB of private variables: use a global array");
  }
}

void declare_local(Context& context, const Declared& declared) {
  const Token& at = context.tokens()[declared.name_at];
  if (!context.function || !context.function->is_kernel) {
    fail(at, "only a kernel can declare local variables: pass a local pointer to " + shown(at));
  }
  if (context.peek().is("=")) fail(at, "a local variable cannot have a first value: assign to it");
  check_size(context, declared);
  context.body.shared += declaration_text(declared, 64);
  bring_into_scope(context, declared, {"shared->" + variable_name(declared)});
}

/// Its first value is assigned apart, since C lets a jump pass over it and C++ does not.
std::string private_statements(Context& context, const Declared& declared,
                               const std::optional<Value>& first) {
  Facts& facts = context.facts;
  const VariableId id = declared.name_at;
  const Variable& variable = context.variables[id];
  const bool in_frame = lives_in_frame(context, declared);
  if (in_frame || variable.is_restored) context.body.frame += declaration_text(declared);
  std::string text = in_frame ? "" : declaration_text(declared);
  text += std::exchange(context.body.prelude, "");
  if (!first) return text;
  if (is_aggregate(declared.type)) {
    return text + call_text("initialize", {variable.text, first->text}) + "; ";
  }
  facts.first_terms[id] = first->index_terms;
  const bool is_fixed = !facts.modified.contains(id);
  const bool is_index = is_fixed && facts.indices.contains(id);
  if (variable.is_restored && is_fixed) text += "frame." + variable.text + " = ";
  return text + variable.text + " = " + (is_index ? first->as_index() : first->text) + "; ";
}

Variable private_variable(const Context& context, const Declared& declared) {
  if (lives_in_frame(context, declared)) return {"frame." + variable_name(declared)};
  return {.text = variable_name(declared),
          .is_restored = context.facts.outlive_barrier.contains(declared.name_at)};
}

std::string read_variable(Context& context, Declared declared, const Specifiers& specifiers) {
  const Token& at = context.tokens()[declared.name_at];
  const bool is_data = !context.function || specifiers.is_static || specifiers.is_extern ||
                       declared.type.space == Space::constant;
  if (declared.type.space == Space::global || (is_data && !declared.type.is_const)) {
    fail(at, "a variable that outlives a work-item must be constant: pass a global pointer");
  }
  bring_into_scope(context, declared, private_variable(context, declared));
  std::optional<Value> first;
  std::optional<Integer> number;
  if (context.accept("=")) {
    number = context.peek_constant(declared.type);
    first = read_initializer(context, declared.type);
    declared.type = first->type;
  }
  const bool is_constant = first && first->is_constant && declared.type.is_const;
  if (is_data && !is_constant) fail(at, shown(at) + " needs a value that is a constant");
  if (is_constant) {
    if (size_in_bytes(declared.type).value_or(0) == 0) fail(at, shown(at) + " has no known size");
    bring_into_scope(context, declared, {context.constant_data(declared.type, first->text), true},
                     number);
    return "";
  }
  check_size(context, declared);
  bring_into_scope(context, declared, private_variable(context, declared), number);
  return private_statements(context, declared, first);
}

std::string read_declarator(Context& context, Specifiers specifiers) {
  const Declared declared = context.declarator(specifiers);
  const Token& at = context.tokens()[declared.name_at];
  if (declared.name.empty()) fail(at, "expected a name before " + shown(at));
  if (specifiers.is_typedef) {
    context.declare(declared.name, {Symbol::Kind::type, declared.type, {}, declared.name_at});
  } else if (declared.type.is(Type::Kind::function)) {
    declare_function(context, declared, specifiers.is_kernel);
  } else if (declared.type.is(Type::Kind::image)) {
    fail(at, "locum has no images or samplers: use a global pointer");
  } else if (declared.type.space == Space::local) {
    declare_local(context, declared);
  } else {
    return read_variable(context, declared, specifiers);
  }
  return "";
}

bool same_parameters(const Type& one, const Type& other) {
  const auto key = [](const Declared& parameter) { return overload_key(parameter.type); };
  return std::ranges::equal(*one.parameters, *other.parameters, {}, key, key);
}

}  // namespace

std::string read_declarators(Context& context, const Specifiers& specifiers) {
  std::string text;
  if (!context.peek().is(";")) {
    do text += read_declarator(context, specifiers);
    while (context.accept(","));
  }
  context.expect(";");
  return text;
}

std::size_t declare_function(Context& context, const Declared& declared, bool is_kernel) {
  context.declare(declared.name, {Symbol::Kind::object, declared.type, {}, declared.name_at});
  const auto [first, last] = context.overloads.equal_range(declared.name);
  for (auto overload = first; overload != last; ++overload) {
    if (same_parameters(context.functions[overload->second].declared.type, declared.type)) {
      return overload->second;
    }
  }
  const std::size_t index = context.functions.size();
  context.functions.push_back({"f" + std::to_string(index) + "_" + declared.name, declared,
                               is_kernel || context.kernel_names.contains(declared.name),
                               context.names_with_barriers.contains(declared.name)});
  context.overloads.emplace(declared.name, index);
  return index;
}

std::string declare_parameter(Context& context, const Declared& parameter, Function& function) {
  const std::string name = variable_name(parameter);
  function.parameters.push_back(cpp_type(parameter.type) + " " + name);
  if (parameter.name.empty()) return "";
  Variable variable = private_variable(context, parameter);
  // Each call after a barrier brings the same arguments again.
  variable.is_restored &= context.facts.modified.contains(parameter.name_at);
  bring_into_scope(context, parameter, variable);
  const bool in_frame = lives_in_frame(context, parameter);
  if (in_frame || variable.is_restored) context.body.frame += declaration_text(parameter);
  return in_frame ? variable.text + " = " + name + "; " : "";
}

}  // namespace locum::user
