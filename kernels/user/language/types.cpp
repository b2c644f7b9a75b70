// Names the built-in types, and works out sizes and alignments.
#include "types.hpp"

#include <algorithm>
#include <array>

namespace locum::user {
namespace {

// In the order of DType.
constexpr std::array<std::string_view, 10> scalar_names{
    "char", "short", "int", "long", "uchar", "ushort", "uint", "ulong", "float", "double"};

/// The lanes of `word` if it is `scalar` or one of its vectors, and otherwise 0.
int lanes_named(std::string_view word, std::string_view scalar) {
  if (!word.starts_with(scalar)) return 0;
  word.remove_prefix(scalar.size());
  for (const int lanes : {2, 3, 4, 8, 16}) {
    if (word == std::to_string(lanes)) return lanes;
  }
  return word.empty();
}

std::int64_t rounded_up(std::int64_t bytes, std::int64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

Type number_type(DType dtype, int lanes) { return {Type::Kind::number, dtype, lanes}; }

Type derived_type(Type::Kind kind, const Type& inner) {
  return {.kind = kind, .inner = std::make_shared<const Type>(inner), .depth = inner.depth + 1};
}

Type qualified(Type type, const Type& qualifiers) {
  if (type.is(Type::Kind::array)) {
    type.inner = std::make_shared<const Type>(qualified(*type.inner, qualifiers));
  }
  type.is_const |= qualifiers.is_const;
  type.is_volatile |= qualifiers.is_volatile;
  if (qualifiers.space != Space::private_memory) type.space = qualifiers.space;
  return type;
}

std::optional<Type> builtin_type(std::string_view word) {
  for (std::size_t i = 0; i < scalar_names.size(); ++i) {
    if (const int lanes = lanes_named(word, scalar_names[i])) {
      return number_type(static_cast<DType>(i), lanes);
    }
  }
  if (const int lanes = lanes_named(word, "half")) return Type{Type::Kind::half, DType::u16, lanes};
  if (word == "void") return Type{};
  if (word == "bool" || word == "_Bool") return Type{Type::Kind::boolean, DType::u8};
  if (!word.ends_with("_t")) return std::nullopt;
  const bool is_unsigned = word == "size_t" || word == "uintptr_t";
  if (is_unsigned || word == "ptrdiff_t" || word == "intptr_t") {
    Type type = number_type(is_unsigned ? DType::u64 : DType::i64);
    type.sized_by_device = true;
    return type;
  }
  if (word == "event_t") return Type{Type::Kind::event};
  for (const char* image : {"image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t",
                            "image2d_array_t", "image3d_t", "sampler_t"}) {
    if (word == image) return Type{Type::Kind::image};
  }
  return std::nullopt;
}

std::string scalar_name(DType dtype) {
  return std::string(scalar_names.at(static_cast<std::size_t>(dtype)));
}

bool is_reserved_word(std::string_view word) {
  constexpr std::string_view keywords =
      " break case const constant continue default do else enum extern false for global goto if "
      "inline kernel local private restrict return signed sizeof static struct switch true typedef "
      "union unsigned vec_step volatile while ";
  return keywords.find(" " + std::string(word) + " ") != std::string_view::npos ||
         builtin_type(word).has_value();
}

std::optional<std::int64_t> size_in_bytes(const Type& type) {
  switch (type.kind) {
    case Type::Kind::boolean:
    case Type::Kind::number:
    case Type::Kind::half:
      return size_of(type.dtype) * (type.lanes == 3 ? 4 : type.lanes);
    case Type::Kind::pointer:
    case Type::Kind::event:
    case Type::Kind::image:
      return 8;
    case Type::Kind::record:
      return type.record->complete ? std::optional(type.record->bytes) : std::nullopt;
    case Type::Kind::array: {
      const std::optional<std::int64_t> element = size_in_bytes(*type.inner);
      return element && type.length >= 0 ? std::optional(*element * type.length) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

std::int64_t alignment_of(const Type& type) {
  const std::int64_t natural = type.is(Type::Kind::record)  ? type.record->alignment
                               : type.is(Type::Kind::array) ? alignment_of(*type.inner)
                                                            : size_in_bytes(type).value_or(1);
  return std::max(natural, type.least_alignment);
}

bool is_sized_by_device(const Type& type) {
  if (type.is(Type::Kind::array)) return is_sized_by_device(*type.inner);
  return type.sized_by_device || type.is(Type::Kind::pointer) || type.is(Type::Kind::event) ||
         type.is(Type::Kind::image) || (type.record && type.record->sized_by_device);
}

void lay_out(Record& record) {
  for (const Declared& member : record.members) {
    const bool packed = record.packed || member.type.packed;
    const std::int64_t alignment = packed ? member.type.least_alignment : alignment_of(member.type);
    const std::int64_t offset = record.is_union ? 0 : rounded_up(record.bytes, alignment);
    record.offsets.push_back(offset);
    record.bytes = std::max(record.bytes, offset + size_in_bytes(member.type).value_or(0));
    record.alignment = std::max(record.alignment, alignment);
    record.sized_by_device |= is_sized_by_device(member.type);
    const Type* element = &member.type;
    while (element->is(Type::Kind::array)) element = element->inner.get();
    if (element->record) record.depth = std::max(record.depth, element->record->depth + 1);
  }
  record.bytes = rounded_up(record.bytes, record.alignment);
  record.complete = true;
}

}  // namespace locum::user
