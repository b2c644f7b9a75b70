// Orders the evaluation of operands, and suspends functions at barriers.
#include "context.hpp"

#include <algorithm>
#include <ranges>

namespace locum::user {

Value Context::combine(const Type& type, Values operands, const Writer& write) {
  for (std::size_t i = operands.size(); i-- > 0;) {
    if (precedes_barrier(operands[i]) && !operands[i].is_constant) spill(operands[i]);
  }
  Value result{.type = type,
               .has_effects = std::ranges::any_of(operands, &Value::has_effects),
               .is_constant = std::ranges::all_of(operands, &Value::is_constant)};
  auto varying = std::ranges::count(operands, false, &Value::is_constant);
  Strings steps;
  Strings texts;
  for (Value& operand : operands) {
    if (result.has_effects && !operand.is_constant && --varying > 0) {
      texts.push_back(temporary(operand.type));
      steps.push_back(texts.back() + " = " + operand.text);
    } else {
      texts.push_back(std::move(operand.text));
    }
  }
  steps.push_back(write(texts));
  result.text = steps.size() == 1 ? steps[0] : call_text("", steps);
  return result;
}

Value Context::marked(Value value) const {
  value.prelude_size = body.prelude.size();
  return value;
}

bool Context::precedes_barrier(const Value& value) const {
  return value.prelude_size < body.prelude.size();
}

/// The last operand goes first, so that the places of the others stay true.
void Context::spill(Value& operand) {
  const std::string name = frame_temporary(operand.type);
  body.prelude.insert(std::min(operand.prelude_size, body.prelude.size()),
                      name + " = " + operand.text + "; ");
  operand = {.type = operand.type, .text = name};
}

Strings Context::keep(Values operands) {
  for (Value& operand : operands) {
    operand.prelude_size = std::min(operand.prelude_size, body.prelude.size());
  }
  Strings names(operands.size());
  for (std::size_t i = operands.size(); i-- > 0;) {
    spill(operands[i]);
    names[i] = operands[i].text;
  }
  return names;
}

std::string Context::temporary(const Type& type) {
  std::string name = "t" + std::to_string(++body.names);
  body.temporaries += cpp_type(type) + " " + name + "; ";
  return name;
}

std::string Context::frame_temporary(const Type& type) {
  const std::string name = "t" + std::to_string(++body.names);
  body.frame += cpp_type(type) + " " + name + "; ";
  return "frame." + name;
}

std::string Context::constant_data(const Type& type, const std::string& initializer) {
  std::string name = "data" + std::to_string(++data_count_);
  data += line_directive(peek()) + "alignas(" + std::to_string(alignment_of(type)) + ") " +
          cpp_type(type) + " const " + name + " = " + initializer + ";";
  return name;
}

void Context::suspend(const std::function<std::string(const std::string& label)>& leave) {
  if (!function) fail(peek(), "a barrier cannot be outside a function");
  std::string restore;
  for (const auto& scope : scopes()) {
    for (const auto& [name, symbol] : scope) {
      const auto found = variables.find(symbol.declared_at);
      if (found == variables.end()) continue;
      facts.outlive_barrier.insert(found->first);
      if (!found->second.is_restored) continue;
      // One that never changes was saved when it got its value.
      const std::string& text = found->second.text;
      if (facts.modified.contains(found->first)) {
        body.prelude.append("frame.").append(text).append(" = ").append(text).append("; ");
      }
      restore.append(text).append(" = frame.").append(text).append("; ");
    }
  }
  const std::string number = std::to_string(++body.resume_points);
  body.prelude += "frame.resume_at = " + number + "; " + leave("resume" + number + ":; ") + restore;
}

void Context::wait() {
  suspend([&](const std::string& label) {
    return "return " + std::to_string(position()) + "; " + label;
  });
}

Value Context::wait_in(const Function& callee, const Strings& arguments) {
  const std::string member = callee.name + "_frame";
  const std::string declaration = callee.name + "_Frame " + member + "; ";
  if (body.frame.find(declaration) == std::string::npos) body.frame += declaration;
  Strings all{"item", "frame." + member};
  all.insert(all.end(), arguments.begin(), arguments.end());
  suspend([&](const std::string& label) {
    return "frame." + member + ".resume_at = 0; " + label +
           "if (const int barrier = " + call_text(callee.name, all) + ") return barrier; ";
  });
  const Type& type = *callee.declared.type.inner;
  if (type.is(Type::Kind::none)) return {.text = "((void)0)"};
  return {.type = type, .text = keep({{.type = type, .text = "frame." + member + ".result"}})[0]};
}

std::string Context::use_as_index(const Value& value) {
  facts.indices.insert(value.index_terms.begin(), value.index_terms.end());
  return value.as_index();
}

std::string line_directive(const Token& at) {
  return "\n#line " + std::to_string(std::max(at.line, 1)) + " " + string_literal(*at.file) + "\n";
}

}  // namespace locum::user
