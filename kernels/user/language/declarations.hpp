// Reads the specifiers and declarators of C's declarations, and keeps the names in scope.
#pragma once

#include <deque>
#include <map>

#include "constant.hpp"
#include "cursor.hpp"
#include "types.hpp"

namespace locum::user {

struct Attributes {
  bool packed = false;
  std::int64_t alignment = 1;
  std::vector<std::int64_t> required_group{};
  /// The position of the first that may change a meaning which is not followed here.
  std::optional<std::size_t> unknown{};
};

/// What comes before the declarators.
struct Specifiers {
  Type type{};
  bool is_typedef = false;
  bool is_kernel = false;
  bool is_static = false;
  bool is_extern = false;
  Attributes attributes{};
  std::size_t first = 0;
};

/// The meaning of a name. A tag's name is "struct " and the tag, whichever keyword it has.
struct Symbol {
  enum class Kind { type, enumerator, object };

  Kind kind = Kind::object;
  Type type{};
  std::optional<Integer> value{};  ///< Of an enumerator or an integer constant.
  std::size_t declared_at = 0;
};

class DeclarationReader : public Cursor {
 public:
  explicit DeclarationReader(const Tokens& tokens) : Cursor(tokens), scopes_(1) {}

  bool starts_declaration(const Token& token) const;
  Specifiers specifiers();
  /// The name may be absent. Attributes after it are added to `specifiers`.
  Declared declarator(Specifiers& specifiers);
  /// As in a cast.
  Type type_name();
  void attributes(Attributes& attributes);

  Integer constant();
  /// The value of an initialiser that is an integer constant. It does not move on.
  std::optional<Integer> peek_constant(const Type& type);

  void enter_scope() { scopes_.emplace_back(); }
  void leave_scope() { scopes_.pop_back(); }
  void declare(const std::string& name, const Symbol& symbol) { scopes_.back()[name] = symbol; }
  const Symbol* find(const std::string& name) const;
  const std::vector<std::map<std::string, Symbol>>& scopes() const { return scopes_; }

  /// Types point to these.
  std::deque<Record> records;
  std::vector<const Record*> completed_records;
  /// Reads the operand of `sizeof` or `typeof`, for a reader that knows expressions.
  std::function<Type()> operand_type;

 private:
  bool qualifier(Type& type);
  bool storage_word(Specifiers& specifiers);
  std::optional<Type> named_type();
  Type record_type();
  Record& tagged_record(const std::string& tag, bool defining);
  void read_members(Record& record);
  Type enum_type();
  void attribute(Attributes& attributes);
  Declared declarator_of(Type type, Attributes& attributes);
  Type suffixes(const Type& type);
  Type array_of(const Type& element, std::int64_t length) const;
  std::vector<Declared> parameters();
  Type derived(Type::Kind kind, const Type& inner) const;
  std::optional<Integer> constant_operand(ConstantReader& reader);
  Type measured_type();

  std::vector<std::map<std::string, Symbol>> scopes_;
};

}  // namespace locum::user
