// A program's declarations at file scope, and which of them each one uses.
#pragma once

#include <set>

#include "declarations.hpp"

namespace locum::user {

/// One declaration or function at file scope. Numbers are positions of tokens.
struct Item {
  std::size_t first = 0;
  std::size_t last = 0;  ///< Its `;` or `}`.
  std::size_t body = 0;  ///< The `{` of a function, and otherwise 0.
  Declared function{};   ///< If it defines one or is a prototype.
  bool is_kernel = false;
  std::vector<std::int64_t> required_group{};
  std::set<std::size_t> uses{};  ///< Indices of items.
};

class Outline {
 public:
  /// Refuses a function that calls itself, in any number of steps.
  explicit Outline(Tokens preprocessed);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  const Tokens& tokens() const { return tokens_; }
  const std::vector<Item>& items() const { return items_; }

  /// The index of that kernel's definition. Throws if there is none.
  std::size_t kernel(std::string_view name) const;
  std::vector<std::string> kernel_names() const;

  /// The item and all that it uses, in any number of steps.
  std::set<std::size_t> needed_by(std::size_t item) const;
  /// Whether any of those items has such a word, other than as a member's name.
  bool mentions(const std::set<std::size_t>& items,
                const std::function<bool(const Token&)>& wanted) const;
  /// The names of the functions that have such a word, or call one that does.
  std::set<std::string> functions_reaching(const std::function<bool(const Token&)>& wanted) const;

  /// Whether the token at `position` is a name with a bracket after it.
  bool is_call(std::size_t position) const;

 private:
  Item read_item(DeclarationReader& reader);
  void read_declarator(DeclarationReader& reader, Specifiers specifiers, Item& item);
  void find_uses(Item& item) const;
  bool follows_declarator(std::size_t position) const;
  void share_kernel_attributes();
  void refuse_recursion() const;

  Tokens tokens_;
  std::deque<Record> records_;
  std::vector<Item> items_;
  std::map<std::string, std::set<std::size_t>> functions_;  ///< The items that declare each.
  std::map<std::string, std::set<std::size_t>> other_names_;
};

}  // namespace locum::user
