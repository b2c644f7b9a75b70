// The types of OpenCL C, with their layout.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "locum/array.hpp"

namespace locum::user {

struct Record;
struct Declared;

enum class Space : char { private_memory, global, local, constant };

struct Type {
  enum class Kind : char {
    none,  ///< `void`.
    boolean,
    number,  ///< A scalar or a vector.
    half,
    event,
    image,  ///< Or a sampler.
    pointer,
    array,
    record,
    function,
  };

  Kind kind = Kind::none;
  DType dtype = DType::i32;
  int lanes = 1;
  bool is_const = false;
  bool is_volatile = false;
  bool sized_by_device = false;  ///< It is `size_t` or the like, here taken to have 64 bits.
  Space space = Space::private_memory;
  bool packed = false;  ///< From an attribute, as is the next.
  std::int64_t least_alignment = 1;
  /// What is pointed to, held or returned.
  std::shared_ptr<const Type> inner{};
  std::int64_t length = -1;  ///< Of an array, if it is known.
  const Record* record = nullptr;
  std::shared_ptr<const std::vector<Declared>> parameters{};
  int depth = 0;  ///< How many types lie inside one another.

  bool is(Kind other) const { return kind == other; }
};

/// A name with its type, and where it was declared, as positions of tokens.
struct Declared {
  std::string name{};
  Type type{};
  std::size_t name_at = 0;
  std::size_t first = 0;
  std::size_t last = 0;  ///< One past the end.
};

/// A struct or a union.
struct Record {
  std::size_t number = 0;
  std::size_t declared_at = 0;
  bool is_union = false;
  bool complete = false;
  bool packed = false;
  bool sized_by_device = false;
  std::vector<Declared> members{};  ///< One with no name is a record whose members are lent.
  std::vector<std::int64_t> offsets{};
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
  int depth = 0;  ///< How many records lie inside one another.
};

inline constexpr std::int64_t largest_object = std::int64_t{1} << 40;

Type number_type(DType dtype, int lanes = 1);
Type derived_type(Type::Kind kind, const Type& inner);

/// Adds qualifiers. Those of an array are those of its elements.
Type qualified(Type type, const Type& qualifiers);

/// The type that one word names, such as `uint4` or `size_t`.
std::optional<Type> builtin_type(std::string_view word);

/// OpenCL's name for a scalar, such as "uchar".
std::string scalar_name(DType dtype);

/// Whether the word is a keyword or a built-in type.
bool is_reserved_word(std::string_view word);

/// Nothing for a type that is incomplete.
std::optional<std::int64_t> size_in_bytes(const Type& type);
std::int64_t alignment_of(const Type& type);

/// Whether its layout depends on the width of a device's addresses.
bool is_sized_by_device(const Type& type);

/// Places the members, whose types must be complete, and so completes the record.
void lay_out(Record& record);

}  // namespace locum::user
