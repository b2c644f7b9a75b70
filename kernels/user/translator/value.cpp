// Names types in C++, and converts values as OpenCL C does.
#include "value.hpp"

#include <algorithm>
#include <array>

namespace locum::user {
namespace {

std::string cast_text(const std::string& type, const std::string& text) {
  return "((" + type + ")" + text + ")";
}

Type promoted_type(const Type& type) {
  return number_type(size_of(type.dtype) < 4 ? DType::i32 : type.dtype);
}

Value as_scalar(Value value, const Type& to) {
  const std::string name = cpp_type(to);
  if (name != cpp_type(value.type)) {
    if (is_integer(value.type) && is_integer(to) && size_of(to.dtype) == 8) {
      value.index_text = cast_text(name, value.as_index());
    } else {
      value.index_text.clear();
      value.index_terms.clear();
    }
    value.text = cast_text(name, value.text);
  }
  return value;
}

/// The text of a conversion to anything but a scalar from a scalar, or "" if there is none.
std::string conversion_text(const Value& value, const Type& to, bool is_cast) {
  using Kind = Type::Kind;
  const Type& from = value.type;
  const std::string name = cpp_type(to);
  if (to.is(Kind::none)) return cast_text(name, value.text);
  if (from.kind == to.kind && cpp_type(from) == name) return value.text;
  if (from.is(Kind::pointer)) {
    if (to.is(Kind::pointer) || to.is(Kind::boolean)) return cast_text(name, value.text);
    if (!is_cast || !is_integer(to) || is_vector(to)) return "";
    return cast_text(name, cast_text("std::uintptr_t", value.text));
  }
  if (!is_arithmetic(from) || is_vector(from)) return "";
  if (is_vector(to)) {
    const std::string lane = cpp_type(to.dtype);
    if (from.is(Kind::boolean)) return lanewise(to.lanes, "mask<" + lane + ">", {value.text});
    return lanewise(to.lanes, "same<" + lane + ">", {cast_text(lane, value.text)});
  }
  if (!is_integer(from) || !(is_cast || value.is_constant)) return "";
  if (to.is(Kind::event)) return value.text;
  return to.is(Kind::pointer) ? cast_text(name, cast_text("std::uintptr_t", value.text)) : "";
}

[[noreturn]] void refuse_conversion(const Type& from, const Type& to, const Token& at) {
  std::string advice;
  if (is_vector(from) && is_arithmetic(to)) {
    advice = from.lanes == to.lanes ? ": write convert_" + describe(to) + "(...)"
                                    : ": choose its lanes, as in v.x or v.xy";
  }
  fail(at, "cannot convert " + describe(from) + " to " + describe(to) + advice);
}

}  // namespace

bool is_vector(const Type& type) { return type.is(Type::Kind::number) && type.lanes > 1; }

bool is_arithmetic(const Type& type) {
  return type.is(Type::Kind::number) || type.is(Type::Kind::boolean);
}

bool is_integer(const Type& type) { return is_arithmetic(type) && type.dtype < DType::f32; }
bool is_float(const Type& type) { return is_arithmetic(type) && type.dtype >= DType::f32; }

bool is_aggregate(const Type& type) {
  return type.is(Type::Kind::array) || type.is(Type::Kind::record);
}

DType signed_of_width(DType dtype) {
  const std::int64_t bytes = size_of(dtype);
  return static_cast<DType>((bytes > 1) + (bytes > 2) + (bytes > 4));
}

DType unsigned_of_width(DType dtype) {
  return static_cast<DType>(static_cast<int>(signed_of_width(dtype)) + 4);
}

std::string cpp_type(DType dtype) {
  constexpr std::array names{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"};
  return names.at(static_cast<std::size_t>(dtype));
}

std::string cpp_type(const Type& type) {
  switch (type.kind) {
    case Type::Kind::boolean:
      return "bool";
    case Type::Kind::number:
    case Type::Kind::half:
      if (type.lanes == 1) return cpp_type(type.dtype);
      return "Vec<" + cpp_type(type.dtype) + ", " + std::to_string(type.lanes) + ">";
    case Type::Kind::event:
    case Type::Kind::image:
      return "i64";
    case Type::Kind::pointer:
      return cpp_type(*type.inner) + "*";
    case Type::Kind::array:
      return "CArray<" + cpp_type(*type.inner) + ", " + std::to_string(type.length) + ">";
    case Type::Kind::record:
      return "Record" + std::to_string(type.record->number);
    default:
      return "void";
  }
}

std::string cpp_member(const Record& record, std::size_t index) {
  return "m" + std::to_string(index) + "_" + record.members[index].name;
}

std::string describe(const Type& type) {
  constexpr std::array kinds{"void",     "bool",      "",         "half",     "event_t",
                             "an image", "a pointer", "an array", "a struct", "a function"};
  if (!type.is(Type::Kind::number)) return kinds.at(static_cast<std::size_t>(type.kind));
  return scalar_name(type.dtype) + (type.lanes > 1 ? std::to_string(type.lanes) : "");
}

std::vector<std::size_t> member_path(const Record& record, const std::string& name) {
  for (std::size_t i = 0; i < record.members.size(); ++i) {
    const Declared& member = record.members[i];
    if (member.name == name) return {i};
    if (!member.name.empty()) continue;
    if (auto path = member_path(*member.type.record, name); !path.empty()) {
      path.insert(path.begin(), i);
      return path;
    }
  }
  return {};
}

std::string comma_separated(const Strings& parts) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : ", ").append(part);
  return text;
}

std::string call_text(const std::string& function, const Strings& arguments) {
  return function + "(" + comma_separated(arguments) + ")";
}

std::string lanewise(int lanes, const std::string& function, const Strings& arguments) {
  if (lanes == 1) return call_text(function, arguments);
  return call_text("each<" + std::to_string(lanes) + ", " + function + ">", arguments);
}

std::string with_lanes(const std::string& function, const std::vector<int>& lanes) {
  Strings numbers;
  for (const int lane : lanes) numbers.push_back(std::to_string(lane));
  return function + "<" + comma_separated(numbers) + ">";
}

Value integer_value(Integer number) {
  const DType width = number.is_long ? DType::i64 : DType::i32;
  const DType dtype = number.is_unsigned ? unsigned_of_width(width) : width;
  std::string text = std::to_string(static_cast<std::uint64_t>(number.value));
  if (dtype != DType::i32 || number.value < 0) text = cast_text(cpp_type(dtype), text + "ULL");
  return {.type = number_type(dtype), .text = text, .is_constant = true};
}

Value loaded(Value value, const Token& at) {
  Type& type = value.type;
  if (type.is(Type::Kind::half)) {
    fail(at, "OpenCL C 1.2 cannot compute with half: use vload_half and vstore_half");
  }
  if (type.is(Type::Kind::array)) {
    type = derived_type(Type::Kind::pointer, *type.inner);
    value.text = cast_text(cpp_type(type), value.text);
  } else if (!value.swizzle.empty()) {
    value.text = call_text(with_lanes("pick", value.swizzle), {value.text});
  } else if (value.is_lvalue && type.is_volatile && type.space == Space::global &&
             is_arithmetic(type) && !is_vector(type)) {
    value.text = call_text("load_volatile", {value.text});
  }
  type.is_const = type.is_volatile = value.is_lvalue = false;
  type.space = Space::private_memory;
  value.swizzle.clear();
  value.variable = 0;
  return value;
}

Value converted(Value value, const Type& to, const Token& at, bool is_cast) {
  value = loaded(std::move(value), at);
  const Type from = value.type;
  if (is_arithmetic(from) && is_arithmetic(to) && from.lanes == 1 && to.lanes == 1) {
    value = as_scalar(std::move(value), to);
  } else {
    if (!to.is(Type::Kind::half)) value.text = conversion_text(value, to, is_cast);
    if (value.text.empty()) refuse_conversion(from, to, at);
    value.index_text.clear();
    value.index_terms.clear();
  }
  value.type = to;
  return loaded(std::move(value), at);
}

Value promoted(Value value, const Token& at) {
  value = loaded(std::move(value), at);
  if (!is_arithmetic(value.type) || is_vector(value.type)) return value;
  const Type to = promoted_type(value.type);
  return converted(std::move(value), to, at);
}

Type common_type(const Type& left, const Type& right, const Token& at) {
  const auto refuse = [&](const std::string& advice) {
    fail(at, shown(at) + " cannot take " + describe(left) + " and " + describe(right) + advice);
  };
  if (!is_arithmetic(left) || !is_arithmetic(right)) refuse("");
  if (is_vector(left) || is_vector(right)) {
    const Type& vector = is_vector(left) ? left : right;
    const Type& other = is_vector(left) ? right : left;
    if (is_vector(other) && other.lanes != vector.lanes) refuse(": their lengths differ");
    if (is_vector(other) ? other.dtype != vector.dtype : is_float(other) && is_integer(vector)) {
      refuse(": write convert_" + describe(number_type(other.dtype, vector.lanes)) + "(...)");
    }
    return number_type(vector.dtype, vector.lanes);
  }
  const auto rank = [](DType dtype) {
    return std::tuple(dtype >= DType::f32, size_of(dtype), dtype);
  };
  return number_type(
      std::ranges::max(promoted_type(left).dtype, promoted_type(right).dtype, {}, rank));
}

}  // namespace locum::user
