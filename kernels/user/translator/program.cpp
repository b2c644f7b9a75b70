// Reads the file scope, and writes out structs, data, functions and kernels in an order that suits
// C++.
#include "program.hpp"

#include <algorithm>
#include <utility>

#include "calls.hpp"
#include "expressions.hpp"
#include "statements.hpp"
#include "user/language/outline.hpp"
#include "variables.hpp"

namespace locum::user {
namespace {

void read_definition(Context& context, const Item& item) {
  Specifiers specifiers = context.specifiers();
  const Declared declared = context.declarator(specifiers);
  Function& function = context.functions[declare_function(context, declared, item.is_kernel)];
  if (!function.statements.empty()) {
    fail(context.tokens()[declared.name_at], "'" + declared.name + "' is defined twice");
  }
  function.declared = declared;
  function.tokens = item.last - item.body;
  context.function = &function;
  context.enter_scope();
  std::string start;
  for (const Declared& parameter : *declared.type.parameters) {
    start += declare_parameter(context, parameter, function);
  }
  function.statements = start + read_function_body(context);
  context.leave_scope();
  context.function = nullptr;
  function.body = std::exchange(context.body, {});
}

/// Like a device, it reads only what some kernel uses.
void read_program(Context& context, const Outline& outline) {
  context.set_depth_limit(600);
  context.operand_type = [&context] { return read_operand_type(context); };
  context.names_with_barriers = outline.functions_reaching(waits_for_group);
  std::set<std::size_t> needed;
  for (const std::string& name : outline.kernel_names()) {
    context.kernel_names.insert(name);
    needed.merge(outline.needed_by(outline.kernel(name)));
  }
  for (const std::size_t index : needed) {
    const Item& item = outline.items()[index];
    context.seek(item.first);
    if (item.body) {
      read_definition(context, item);
    } else {
      read_declaration(context);
    }
  }
}

/// A variable that never changes and is part of an index makes the terms of its value so too.
Facts with_indirect_indices(Facts facts) {
  facts.modified.insert(facts.addressed.begin(), facts.addressed.end());
  for (auto variable = facts.first_terms.rbegin(); variable != facts.first_terms.rend();
       ++variable) {
    if (facts.indices.contains(variable->first) && !facts.modified.contains(variable->first)) {
      facts.indices.insert(variable->second.begin(), variable->second.end());
    }
  }
  return facts;
}

std::string record_head(const Record& record) {
  return (record.is_union ? "union Record" : "struct Record") + std::to_string(record.number);
}

/// The padding is spelled out, so that the layout is OpenCL's on every host.
std::string record_text(const Record& record, const Token& at) {
  if (record.bytes == 0) fail(at, "a struct cannot be empty");
  std::string members;
  std::int64_t end = 0;
  const auto pad_to = [&](std::int64_t offset) {
    if (offset <= end) return;
    members += "char padding" + std::to_string(end) + "[" + std::to_string(offset - end) + "]; ";
  };
  bool is_packed = record.packed;
  for (std::size_t i = 0; i < record.members.size(); ++i) {
    const Type& type = record.members[i].type;
    is_packed |= type.packed;
    pad_to(record.offsets[i]);
    members += cpp_type(type) + " " + cpp_member(record, i) + "; ";
    if (!record.is_union) end = record.offsets[i] + size_in_bytes(type).value_or(0);
  }
  pad_to(record.bytes);
  const std::string text = line_directive(at) + record_head(record) + " { " + members + "};";
  return is_packed ? "\n#pragma pack(push, 1)" + text + "\n#pragma pack(pop)\n" : text;
}

class ProgramWriter {
 public:
  explicit ProgramWriter(const Context& context) : context_(context) {}

  std::string write() {
    for (const Record& record : context_.records) text_ += record_head(record) + ";\n";
    for (const Record* record : context_.completed_records) {
      text_ += record_text(*record, context_.tokens()[record->declared_at]);
    }
    text_ += context_.data;
    for (const Function& function : context_.functions) {
      if (!function.is_kernel || function.statements.empty()) continue;
      write_with_callees(function, context_.tokens()[function.declared.name_at]);
      write_entry(function);
    }
    return text_;
  }

 private:
  /// A function of more tokens than this, with those that it inlines, is too slow to compile often.
  static constexpr std::size_t most_inlined_tokens = 4000;

  bool is_inlined(const Function& function) const {
    return tokens_.at(&function) <= most_inlined_tokens;
  }

  void write_with_callees(const Function& function, const Token& call) {
    if (tokens_.contains(&function)) return;
    const Nesting nesting(depth_, call);
    if (function.statements.empty()) fail(call, shown(call) + " is declared but never defined");
    std::size_t tokens = function.tokens;
    for (const auto& [index, at] : function.body.calls) {
      const Function& callee = context_.functions[index];
      if (!callee.body.shared.empty()) {
        fail(*at, "a kernel with local variables cannot be called: pass it local pointers");
      }
      write_with_callees(callee, *at);
      if (is_inlined(callee)) tokens += tokens_[&callee];
    }
    tokens_[&function] = tokens;
    write_function(function);
  }

  void write_function(const Function& function) {
    const Type& result = *function.declared.type.inner;
    const bool has_result = !result.is(Type::Kind::none);
    text_ += line_directive(context_.tokens()[function.declared.name_at]);
    Strings parameters{"const Item& item"};
    if (function.has_barriers || function.is_kernel) {
      text_ += "struct " + function.name + "_Frame { int resume_at; " + function.body.frame +
               (has_result ? cpp_type(result) + " result; }; " : "}; ");
    }
    if (function.has_barriers) parameters.push_back(function.name + "_Frame& frame");
    if (function.is_kernel) {
      text_ += "struct " + function.name + "_Shared { " + function.body.shared + "}; ";
      parameters.push_back(function.name + "_Shared* shared");
    }
    parameters.insert(parameters.end(), function.parameters.begin(), function.parameters.end());
    text_ += is_inlined(function) ? "LOCUM_CL_INLINE " : "";
    text_ += (function.has_barriers ? "int" : cpp_type(result)) + " " +
             call_text(function.name, parameters) + " { " + function.body.temporaries +
             resumption(function) + function.statements;
    // In C++, but not in C, it is a mistake to reach the end even if the result is unused.
    text_ += has_result || function.has_barriers ? "return {}; }" : "}";
  }

  static std::string resumption(const Function& function) {
    if (function.body.resume_points == 0) return "";
    std::string text = "switch (frame.resume_at) { ";
    for (int point = 1; point <= function.body.resume_points; ++point) {
      text += "case " + std::to_string(point) + ": goto resume" + std::to_string(point) + "; ";
    }
    return text + "} ";
  }

  /// Writes the struct that `run` in work_items.hpp takes, and the function that fills it.
  void write_entry(const Function& kernel) {
    std::string members;
    Strings values;
    Strings arguments{"item", "shared"};
    if (kernel.has_barriers) arguments.insert(arguments.begin() + 1, "frame");
    for (const Declared& parameter : *kernel.declared.type.parameters) {
      const std::string number = std::to_string(values.size());
      const std::string type = cpp_type(parameter.type);
      const bool is_pointer = parameter.type.is(Type::Kind::pointer);
      arguments.push_back("argument" + number);
      members += type + " " + arguments.back() + "; ";
      values.push_back(call_text((is_pointer ? "static_cast<" : "read_bytes<") + type + ">",
                                 {"range->arguments[" + number + "]"}));
    }
    const auto flag = [](const std::string& name, bool value) {
      return "static constexpr bool " + name + (value ? " = true; " : " = false; ");
    };
    const std::string& name = kernel.name;
    text_ += line_directive(context_.tokens()[kernel.declared.name_at]) + "struct " + name +
             "_Kernel { using Frame = " + name + "_Frame; using Shared = " + name + "_Shared; " +
             flag("has_barriers", kernel.has_barriers) + flag("is_inlined", is_inlined(kernel)) +
             members + "Shared* shared; LOCUM_CL_INLINE auto operator()(const Item& item" +
             (kernel.has_barriers ? ", Frame& frame" : "") + ") const { return " +
             call_text(name, arguments) + "; } }; const char* entry_" + kernel.declared.name +
             "(const locum_group_range* range) { return run(*range, " + name + "_Kernel{" +
             comma_separated(values) + "}); }\n";
  }

  const Context& context_;
  std::map<const Function*, std::size_t> tokens_;  ///< Of each that is written, with its inlining.
  int depth_ = 0;
  std::string text_;
};

}  // namespace

std::string translate(const Source& source) {
  for (const std::string& name : source.kernel_names()) source.signature(name);
  const Outline& outline = source.outline();
  Context survey(outline.tokens(), {});
  read_program(survey, outline);
  Context context(outline.tokens(), with_indirect_indices(survey.facts));
  read_program(context, outline);
  return ProgramWriter(context).write();
}

}  // namespace locum::user
