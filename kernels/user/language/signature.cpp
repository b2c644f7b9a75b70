// Describes a kernel's parameters and needs, and refuses what locum cannot pass.
#include "signature.hpp"

#include <algorithm>

namespace locum::user {
namespace {

/// What is wrong with a parameter of that type, or null.
const char* why_not_passed(const Type& type) {
  using Kind = Type::Kind;
  if (type.is(Kind::image)) return "locum passes no images or samplers: use a global pointer";
  if (type.is(Kind::record)) {
    return "some drivers pass structs wrongly: pass its members, or a constant pointer to it";
  }
  if (type.is(Kind::number)) {
    return type.sized_by_device ? "its size depends on the device: use ulong or long" : nullptr;
  }
  if (!type.is(Kind::pointer)) return "a kernel cannot take that type: use int or float";
  const Type& element = *type.inner;
  if (element.space == Space::private_memory) {
    return "a kernel's pointer must be global, constant or local";
  }
  if (is_sized_by_device(element)) {
    return "the size of its elements depends on the device: use ulong for size_t or a pointer";
  }
  return element.is(Kind::none) || size_in_bytes(element).value_or(0) > 0
             ? nullptr
             : "its elements have no known size";
}

/// Whether the scalars of `type`, which lies at `offset`, are known and could be added.
bool add_fields(const Type& type, std::int64_t offset, std::vector<Field>& fields) {
  constexpr std::size_t most_fields = 1 << 16;
  if (type.is(Type::Kind::array)) {
    const std::int64_t step = size_in_bytes(*type.inner).value_or(0);
    for (std::int64_t i = 0; step > 0 && i < type.length; ++i) {
      if (!add_fields(*type.inner, offset + i * step, fields)) return false;
    }
  } else if (const Record* record = type.record) {
    if (record->is_union || record->bytes == 0) return record->bytes == 0;
    for (std::size_t i = 0; i < record->members.size(); ++i) {
      if (!add_fields(record->members[i].type, offset + record->offsets[i], fields)) return false;
    }
  } else if (type.is(Type::Kind::number) || type.is(Type::Kind::boolean)) {
    for (int i = 0; i < type.lanes; ++i) {
      fields.push_back({offset + i * size_of(type.dtype), type.dtype});
    }
  } else {
    return false;
  }
  return fields.size() <= most_fields;
}

Parameter describe_parameter(const Tokens& tokens, const Declared& declared) {
  Parameter parameter{declared.name, joined(&tokens[declared.first], &tokens[declared.last])};
  const char* reason = declared.name.empty() ? "it has no name" : why_not_passed(declared.type);
  if (reason) {
    fail(tokens[declared.name_at], "cannot pass '" + parameter.declaration + "': " + reason);
  }
  const bool is_pointer = declared.type.is(Type::Kind::pointer);
  const Type& element = is_pointer ? *declared.type.inner : declared.type;
  if (is_pointer) {
    parameter.kind = element.space == Space::local ? Parameter::Kind::local
                     : element.is_const            ? Parameter::Kind::read
                                                   : Parameter::Kind::write;
  }
  if (element.is(Type::Kind::number) || element.is(Type::Kind::boolean)) {
    parameter.dtype = element.dtype;
  }
  parameter.lanes = element.lanes;
  parameter.bytes = size_in_bytes(element).value_or(1);
  parameter.alignment = alignment_of(element);
  parameter.constant = is_pointer && element.space == Space::constant;
  if (!parameter.dtype && !add_fields(element, 0, parameter.fields)) parameter.fields.clear();
  return parameter;
}

bool tells_of_group(const Token& word) {
  return word.is_any({"local", "__local", "barrier", "get_local_id", "get_local_size",
                      "get_group_id", "get_num_groups", "async_work_group_copy",
                      "async_work_group_strided_copy", "wait_group_events"});
}

/// The built-in type in a word such as `double4`, `as_double` or `convert_double2_rtz`.
Type type_named_in(std::string_view word) {
  for (const std::string_view prefix : {"convert_", "as_"}) {
    if (!word.starts_with(prefix)) continue;
    word.remove_prefix(prefix.size());
    word = word.substr(0, word.find('_'));
  }
  return builtin_type(word).value_or(Type());
}

/// Whether there is a floating-point type, literal or constant, or a built-in that makes one.
bool may_use_floats(const Outline& outline, const std::set<std::size_t>& items) {
  const auto is_float = [](const Token& token) {
    if (token.kind == Token::Kind::number) return !integer_literal(token);
    const Type type = type_named_in(token.text);
    return type.dtype >= DType::f32 || type.is(Type::Kind::half) ||
           token.is_any({"NAN", "INFINITY", "HUGE_VAL", "HUGE_VALF", "nan"}) ||
           token.text.starts_with("native_") || token.text.starts_with("half_");
  };
  return std::ranges::any_of(items, [&](std::size_t index) {
    const Item& item = outline.items()[index];
    return std::any_of(&outline.tokens()[item.first], &outline.tokens()[item.last], is_float);
  });
}

/// Those that the source enables and the kernel seems to use.
std::vector<std::string> needed_extensions(const Outline& outline,
                                           const std::set<std::size_t>& items) {
  const auto names = [&](std::initializer_list<std::string_view> words) {
    return outline.mentions(items, [&](const Token& word) { return word.is_any(words); });
  };
  std::set<std::string> enabled;
  for (const Token& token : outline.tokens()) {
    if (token.text.ends_with("enable")) enabled.insert(pragma_extension(token));
  }
  std::vector<std::string> needed;
  const auto add = [&](const char* extension, bool used) {
    if (used && enabled.contains(extension)) needed.emplace_back(extension);
  };
  const bool has_long = names({"long", "ulong"});
  add("cl_khr_fp16", outline.mentions(items, [](const Token& word) {
    return type_named_in(word.text).is(Type::Kind::half);
  }));
  add("cl_khr_int64_base_atomics", has_long && names({"atom_add", "atom_sub", "atom_xchg",
                                                      "atom_inc", "atom_dec", "atom_cmpxchg"}));
  add("cl_khr_int64_extended_atomics",
      has_long && names({"atom_min", "atom_max", "atom_and", "atom_or", "atom_xor"}));
  return needed;
}

}  // namespace

std::string pragma_extension(const Token& token) {
  constexpr std::string_view start = "OPENCL EXTENSION ";
  if (token.kind != Token::Kind::pragma || !token.text.starts_with(start)) return "";
  return token.text.substr(start.size(), token.text.find(' ', start.size()) - start.size());
}

Signature signature_of(const Outline& outline, std::string_view kernel) {
  const std::size_t index = outline.kernel(kernel);
  const Item& item = outline.items()[index];
  if (!item.function.type.inner->is(Type::Kind::none)) {
    fail(outline.tokens()[item.function.name_at], "a kernel must return void");
  }
  Signature signature{.name = item.function.name, .required_group = item.required_group};
  for (const Declared& declared : *item.function.type.parameters) {
    signature.parameters.push_back(describe_parameter(outline.tokens(), declared));
  }
  const std::set<std::size_t> needed = outline.needed_by(index);
  outline.mentions(needed, [](const Token& word) {
    if (!word.is("printf")) return false;
    fail(word, "locum never prints, so a kernel cannot use printf: write to a global array");
  });
  signature.sees_groups = outline.mentions(needed, tells_of_group);
  signature.uses_f64 = outline.mentions(
      needed, [](const Token& word) { return type_named_in(word.text).dtype == DType::f64; });
  signature.uses_floats = may_use_floats(outline, needed);
  signature.extensions = needed_extensions(outline, needed);
  return signature;
}

}  // namespace locum::user
