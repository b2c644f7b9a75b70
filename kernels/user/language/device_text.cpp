// Writes one kernel for a device, with the hooks that locum/tasks/user.h describes.
#include "preprocessor.hpp"
#include "signature.hpp"

namespace locum::user {
namespace {

bool needs_range(const Token& word) {
  return word.is_any(
      {"get_global_id", "get_global_size", "get_num_groups", "get_group_id", "get_global_offset"});
}

std::string sum_of_value_bits(const Signature& kernel) {
  std::string sum = "(ulong)0";
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.kind != Parameter::Kind::value || !parameter.dtype) continue;
    const std::int64_t bytes = size_of(*parameter.dtype);
    const std::string bits = bytes == 1   ? "uchar"
                             : bytes == 2 ? "ushort"
                             : bytes == 4 ? "uint"
                                          : "ulong";
    const std::string cast = *parameter.dtype >= DType::f32 ? "as_" + bits : "(" + bits + ")";
    for (std::int64_t lane = 0; lane < parameter.lanes; ++lane) {
      sum += " + (ulong)" + cast + "(" + parameter.name;
      if (parameter.lanes > 1) sum += {'.', 's', "0123456789abcdef"[lane]};
      sum += ")";
    }
  }
  return sum;
}

std::string opencl_type(const Parameter& array) {
  static constexpr std::array names{"char",   "short", "int",   "long",  "uchar",
                                    "ushort", "uint",  "ulong", "float", "double"};
  return names.at(static_cast<std::size_t>(array.dtype.value())) +
         (array.lanes > 1 ? std::to_string(array.lanes) : "");
}

class DeviceWriter {
 public:
  DeviceWriter(const Outline& outline, const Signature& kernel, const std::set<std::size_t>& own)
      : outline_(outline),
        tokens_(outline.tokens()),
        kernel_(kernel),
        take_range_(outline.functions_reaching(needs_range)) {
    for (const std::size_t index : own) {
      const Parameter& array = kernel.parameters[index];
      const std::string variable = "locum_element_of_" + array.name;
      own_[array.name] = variable;
      enter_ += " " + opencl_type(array) + " " + variable + " = 0;";
      leave_ += array.name + "[LOCUM_OWN_INDEX] = " + variable + "; ";
    }
    if (kernel.sees_groups) leave_ += "LOCUM_LEAVE;";
  }

  std::string write() {
    const std::size_t entry = outline_.kernel(kernel_.name);
    const std::set<std::size_t> needed = outline_.needed_by(entry);
    std::size_t at = 0;
    for (std::size_t index = 0; index < outline_.items().size(); ++index) {
      const Item& item = outline_.items()[index];
      for (; at < item.first; ++at) {
        if (tokens_[at].kind == Token::Kind::pragma) copy(at);
      }
      if (index == entry) {
        write_kernel(item);
      } else if (needed.contains(index)) {
        write_other(item);
      }
      at = item.last + 1;
    }
    return (kernel_.uses_f64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "") +
           preprocessed_text(out_);
  }

 private:
  void add(std::size_t at, const std::string& text) {
    for (Token& token : tokens_at(tokens_[at], text)) out_.push_back(std::move(token));
  }

  void copy(std::size_t at) {
    if (!pragma_extension(tokens_[at]).ends_with("_fp64")) out_.push_back(tokens_[at]);
  }

  std::size_t closer(std::size_t open) const {
    Cursor cursor(tokens_);
    cursor.seek(open);
    return cursor.skip();
  }

  /// Whether the name there follows a type, as in a prototype inside a function.
  bool is_declared(std::size_t at) const {
    const Token& before = tokens_[at - 1];
    return before.is_word() && !before.is_any({"return", "else", "do", "sizeof"});
  }

  /// Copies a token of `item`, adding the range where it is needed. Returns the last one used.
  std::size_t pass_range(const Item& item, std::size_t at) {
    const Token& name = tokens_[at];
    if (outline_.is_call(at) && needs_range(name)) {
      add(at, "locum" + name.text.substr(3) + "(locum_range,");
      return at + 1;
    }
    if (!outline_.is_call(at) || !take_range_.contains(name.text)) {
      copy(at);
      return at;
    }
    const bool declared = !item.body || at < item.body || is_declared(at);
    const bool says_void = tokens_[at + 2].is("void") && tokens_[at + 3].is(")");
    add(at, name.text + (declared ? "(locum_Range locum_range" : "(locum_range") +
                (says_void || tokens_[at + 2].is(")") ? "" : ","));
    return at + 1 + says_void;
  }

  /// A kernel that the kernel calls becomes a plain function.
  void write_other(const Item& item) {
    for (std::size_t at = item.first; at <= item.last; ++at) {
      const bool in_head = item.is_kernel && (!item.body || at < item.body);
      if (in_head && tokens_[at].is_any({"__attribute__", "__attribute"})) {
        at = closer(at + 1);
      } else if (!in_head || !tokens_[at].is_any({"kernel", "__kernel"})) {
        at = pass_range(item, at);
      }
    }
  }

  /// A kernel that cannot see its groups becomes a function, to be called any number of times.
  void write_kernel(const Item& item) {
    const std::string enter = " LOCUM_ENTER(" + sum_of_value_bits(kernel_) + ");";
    if (kernel_.sees_groups) {
      write_head(item);
      return write_body(item, enter + enter_);
    }
    // Only a kernel may declare constant variables, and some drivers dislike a call of one.
    const bool has_constants =
        std::any_of(&tokens_[item.body], &tokens_[item.last], [](const Token& token) {
          return token.is_any({"constant", "__constant"});
        });
    add(item.first, has_constants ? "__kernel void locum_item(" : "void locum_item(");
    write_parameters(item);
    add(item.body, "locum_Range locum_range) {");
    write_body(item, enter_);
    write_head(item);
    std::string call = "locum_item(";
    for (const Parameter& parameter : kernel_.parameters) call += parameter.name + ", ";
    add(item.body, enter + " LOCUM_FOR_EACH_ITEM " + call + "locum_range); LOCUM_LEAVE; }");
  }

  void write_head(const Item& item) {
    add(item.first, "__kernel");
    if (const auto& group = kernel_.required_group; !group.empty()) {
      add(item.first, " __attribute__((reqd_work_group_size(" + std::to_string(group[0]) + ", " +
                          std::to_string(group[1]) + ", " + std::to_string(group[2]) + ")))");
    }
    add(item.function.name_at, " void locum_run(");
    write_parameters(item);
    add(item.body, "LOCUM_PARAMETERS) {");
  }

  void write_parameters(const Item& item) {
    for (const Declared& parameter : *item.function.type.parameters) {
      for (std::size_t at = parameter.first; at < parameter.last; ++at) copy(at);
      add(parameter.last, ",");
    }
  }

  void write_body(const Item& item, const std::string& enter) {
    // This pragma is allowed only at the start of a block.
    std::size_t at = item.body + 1;
    for (; tokens_[at].kind == Token::Kind::pragma && tokens_[at].text.starts_with("OPENCL");
         ++at) {
      copy(at);
    }
    add(at - 1, enter);
    for (; at < item.last; ++at) {
      at = tokens_[at].is("return") ? write_return(item, at) : write_in_kernel(item, at);
    }
    add(item.last, leave_ + " }");
  }

  std::size_t write_in_kernel(const Item& item, std::size_t at) {
    const auto own = tokens_[at].is_word() ? own_.find(tokens_[at].text) : own_.end();
    if (own == own_.end()) return pass_range(item, at);
    add(at, " " + own->second);
    return closer(at + 1);
  }

  /// It may return a call of type void, which must come before the hook.
  std::size_t write_return(const Item& item, std::size_t at) {
    add(at, "{");
    for (++at; !tokens_[at].is(";"); ++at) {
      if (at >= item.last) fail(tokens_[item.last], "expected ';' after 'return'");
      at = write_in_kernel(item, at);
    }
    add(at, "; " + leave_ + " return; }");
    return at;
  }

  const Outline& outline_;
  const Tokens& tokens_;
  const Signature& kernel_;
  std::set<std::string> take_range_;
  std::map<std::string, std::string> own_;  ///< For an array, the variable with its element.
  std::string enter_;
  std::string leave_;
  Tokens out_;
};

}  // namespace

std::string device_text(const Outline& outline, const Signature& kernel,
                        const std::set<std::size_t>& own) {
  return DeviceWriter(outline, kernel, own).write();
}

}  // namespace locum::user
