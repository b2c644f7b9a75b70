// The preprocessor's macros, and their expansion.
#pragma once

#include <functional>
#include <map>

#include "token.hpp"

namespace locum::user {

class Macros {
 public:
  /// Gives one token at each call, and then `end`.
  using Supply = std::function<Token()>;

  /// `line` is what follows `#define`, which is `at`. A new definition replaces an old one.
  void define(const Token& at, const Tokens& line);
  void undefine(const std::string& name) { table_.erase(name); }
  bool has(const std::string& name) const;

  Tokens expand(const Supply& supply, bool in_condition = false);
  /// In a condition, `defined` is an operator.
  Tokens expand(const Tokens& tokens, bool in_condition = false);

 private:
  struct Macro {
    bool takes_arguments = false;
    bool variadic = false;
    std::map<std::string, std::size_t> parameters{};
    Tokens body{};
    bool expanding = false;
  };
  class Expansion;

  static std::size_t read_parameters(const Tokens& line, Macro& macro);
  /// Counts a token against the limit on all the work of expansion.
  void charge(const Token& token);

  std::map<std::string, std::shared_ptr<Macro>> table_;
  std::size_t tokens_charged_ = 0;
  std::size_t bytes_charged_ = 0;
  int depth_ = 0;
};

}  // namespace locum::user
