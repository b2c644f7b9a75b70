// A parser's place in a list of tokens.
#pragma once

#include "token.hpp"

namespace locum::user {

/// Passes over pragmas, and stays at the `end` token, which the list must have.
class Cursor {
 public:
  explicit Cursor(const Tokens& tokens) : tokens_(tokens) { seek(0); }

  const Tokens& tokens() const { return tokens_; }
  std::size_t position() const { return position_; }
  void seek(std::size_t position) { position_ = settled(position); }
  bool at_end() const { return peek().kind == Token::Kind::end; }
  const Token& peek() const { return tokens_[position_]; }
  const Token& peek_second() const { return tokens_[settled(position_ + 1)]; }

  const Token& take() {
    const Token& token = peek();
    seek(position_ + 1);
    return token;
  }

  bool accept(std::string_view spelling) {
    if (!peek().is(spelling)) return false;
    take();
    return true;
  }

  void expect(std::string_view spelling) {
    if (accept(spelling)) return;
    fail(peek(), "expected '" + std::string(spelling) + "' before " + shown(peek()));
  }

  /// Passes one token, or a bracket with all that it holds. Returns the position of the last.
  std::size_t skip() {
    std::vector<const Token*> open;
    for (;;) {
      const std::size_t at = position_;
      const Token& token = take();
      if (token.is_any({"(", "[", "{"})) {
        open.push_back(&token);
      } else if (token.kind == Token::Kind::end || token.is_any({")", "]", "}"})) {
        if (open.empty()) fail(token, "did not expect " + shown(token));
        if (token.text.empty()) fail(*open.back(), "this " + shown(*open.back()) + " has no end");
        const char* closer = open.back()->is("(") ? ")" : open.back()->is("[") ? "]" : "}";
        if (!token.is(closer)) {
          fail(token, "expected '" + std::string(closer) + "' before " + shown(token));
        }
        open.pop_back();
      }
      if (open.empty()) return at;
    }
  }

  [[nodiscard]] Nesting nest() { return {depth_, peek(), depth_limit_}; }
  void set_depth_limit(int limit) { depth_limit_ = limit; }

 private:
  std::size_t settled(std::size_t position) const {
    if (position >= tokens_.size()) return tokens_.size() - 1;
    while (tokens_[position].kind == Token::Kind::pragma) ++position;
    return position;
  }

  const Tokens& tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
  int depth_limit_ = 100;
};

}  // namespace locum::user
