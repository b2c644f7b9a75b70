// The tokens of OpenCL C, read from text and written back with their places.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace locum::user {

using FileName = std::shared_ptr<const std::string>;

struct Token {
  enum class Kind : char {
    end,
    word,
    number,
    character,
    string,
    symbol,
    stray,   ///< Part of no token, which is a mistake only outside skipped lines.
    pragma,  ///< Its text is what follows `#pragma`.
  };

  Kind kind = Kind::end;
  std::string text{};
  FileName file{};
  int line = 1;
  bool starts_line = false;
  bool spaced = false;  ///< White space comes before it.
  bool frozen = false;  ///< It names a macro inside that macro's expansion, so it never expands.

  bool is_word() const { return kind == Kind::word; }
  bool is(std::string_view spelling) const { return text == spelling && kind != Kind::pragma; }
  bool is_any(std::initializer_list<std::string_view> spellings) const;
};

using Tokens = std::vector<Token>;

/// Throws `SourceError` for the token's place.
[[noreturn]] void fail(const Token& at, const std::string& message);

/// For a message: the token in quotes, cut short if it is long.
std::string shown(const Token& token);

/// The last token is `end`.
Tokens tokenize(std::string_view text, const FileName& file);

/// The tokens of `text`, all in the place of `at`, and with no `end`.
Tokens tokens_at(const Token& at, std::string_view text);

std::string string_literal(std::string_view text);

/// The bytes that a string or character literal stands for.
std::string literal_bytes(const Token& literal);

/// The tokens on one line, spaced as they were.
std::string joined(const Token* first, const Token* last);

/// The tokens as a program, with `#line` wherever it is needed to keep their places.
std::string to_text(const Tokens& tokens);

/// Counts one level of recursion while it lives, so that deep input cannot overflow the stack.
class Nesting {
 public:
  Nesting(int& depth, const Token& at, int limit = 100);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace locum::user
