// An expression of OpenCL C, as its type and its text in C++, and the conversions between types.
#pragma once

#include "user/language/constant.hpp"
#include "user/language/types.hpp"

namespace locum::user {

using Strings = std::vector<std::string>;

/// A variable is known by the position of its name in its declaration, which is never 0.
using VariableId = std::size_t;

struct Value {
  Type type{};
  std::string text{};  ///< It binds as tightly as a call does.
  bool is_lvalue = false;
  bool has_effects = false;
  bool is_constant = false;    ///< It can be worked out outside any function.
  std::vector<int> swizzle{};  ///< If there are any, the value is these lanes of `text`.
  int swizzled_lanes = 0;      ///< How many `text` then has.
  VariableId variable = 0;     ///< The one that this lvalue is, or is part of.
  /// Signed arithmetic wraps, which hides from compilers that addresses are consecutive. This is
  /// the text for use as an index, whose sums and products are taken not to overflow.
  std::string index_text{};
  std::vector<VariableId> index_terms{};  ///< The variables in those sums and products.
  /// The length that `Body::prelude` had after this was read, if more operands followed.
  std::size_t prelude_size = std::string::npos;

  const std::string& as_index() const { return index_text.empty() ? text : index_text; }
};

using Values = std::vector<Value>;

bool is_vector(const Type& type);
/// A number or a bool, or a vector.
bool is_arithmetic(const Type& type);
bool is_integer(const Type& type);
bool is_float(const Type& type);
bool is_aggregate(const Type& type);

DType signed_of_width(DType dtype);
DType unsigned_of_width(DType dtype);

/// Qualifiers are left out, since the translation checks them itself.
std::string cpp_type(const Type& type);
std::string cpp_type(DType dtype);
std::string cpp_member(const Record& record, std::size_t index);

/// For a message.
std::string describe(const Type& type);

/// The indices that lead to a member, through any members that have no name. Empty if it is absent.
std::vector<std::size_t> member_path(const Record& record, const std::string& name);

std::string comma_separated(const Strings& parts);
std::string call_text(const std::string& function, const Strings& arguments);
/// Calls a function of scalars, on each lane if there are several.
std::string lanewise(int lanes, const std::string& function, const Strings& arguments);
/// As in "pick<0, 2>".
std::string with_lanes(const std::string& function, const std::vector<int>& lanes);

Value integer_value(Integer number);

/// What is stored in an lvalue, or for an array, a pointer to its start.
Value loaded(Value value, const Token& at);

/// Loads the value, and converts it as an assignment does, or else as a cast does.
Value converted(Value value, const Type& to, const Token& at, bool is_cast = false);

/// Loads the value, and widens a small scalar to `int`.
Value promoted(Value value, const Token& at);

/// The type that both operands of an arithmetic operator take.
Type common_type(const Type& left, const Type& right, const Token& at);

}  // namespace locum::user
