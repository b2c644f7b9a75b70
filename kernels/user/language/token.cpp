// Splits text into tokens, and joins them again.
#include "token.hpp"

#include <algorithm>
#include <array>

#include "source.hpp"

namespace locum::user {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Text with one kind of line end, no trigraphs and no line splices.
struct Spliced {
  std::string text;
  std::vector<std::size_t> line_starts;  ///< Where each line after the first began.
};

Spliced splice(std::string_view raw) {
  constexpr std::string_view trigraphs = "=/'()!<>-";
  constexpr std::string_view meanings = "#\\^[]|{}~";
  if (raw.starts_with("\xEF\xBB\xBF")) raw.remove_prefix(3);
  Spliced out;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] == '\r' || raw[i] == '\n') {
      if (raw.substr(i, 2) == "\r\n") ++i;
      const std::string_view line = std::string_view(out.text).substr(line_start);
      const std::size_t last = line.find_last_not_of(" \t");
      if (last != std::string_view::npos && line[last] == '\\') {
        out.text.resize(line_start + last);
      } else {
        out.text += '\n';
      }
      line_start = out.text.size();
      out.line_starts.push_back(line_start);
    } else if (raw[i] == '?' && i + 2 < raw.size() && raw[i + 1] == '?' &&
               trigraphs.find(raw[i + 2]) != std::string_view::npos) {
      i += 2;
      out.text += meanings[trigraphs.find(raw[i])];
    } else {
      out.text += raw[i];
    }
  }
  return out;
}

std::size_t number_length(std::string_view text) {
  std::size_t n = 1;
  for (; n < text.size(); ++n) {
    const bool exponent_sign = (text[n] == '+' || text[n] == '-') &&
                               std::string_view("eEpP").find(text[n - 1]) != std::string_view::npos;
    if (!is_word_part(text[n]) && text[n] != '.' && !exponent_sign) break;
  }
  return n;
}

std::size_t read_quoted(std::string_view text, Token& token) {
  std::size_t n = 1;
  while (n < text.size() && text[n] != text[0] && text[n] != '\n') n += text[n] == '\\' ? 2 : 1;
  const bool closed = n < text.size() && text[n] == text[0];
  token.kind = !closed          ? Token::Kind::stray
               : text[0] == '"' ? Token::Kind::string
                                : Token::Kind::character;
  token.text = text.substr(0, n + closed);
  return token.text.size();
}

std::size_t read_symbol(std::string_view text, Token& token) {
  using Pair = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Pair, 6> digraphs{
      {{"%:%:", "##"}, {"%:", "#"}, {"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}}};
  static constexpr std::array<std::string_view, 23> long_symbols{
      "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "*=",  "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##"};
  constexpr std::string_view short_symbols = "[](){}.&*+-~!/%<>^|?:;=,#";
  token.kind = Token::Kind::symbol;
  for (const auto& [digraph, meaning] : digraphs) {
    if (text[0] != digraph[0] || !text.starts_with(digraph)) continue;
    token.text = meaning;
    return digraph.size();
  }
  const auto found = std::ranges::find_if(
      long_symbols, [&](auto symbol) { return text[0] == symbol[0] && text.starts_with(symbol); });
  token.text = found == long_symbols.end() ? text.substr(0, 1) : *found;
  if (short_symbols.find(text[0]) == std::string_view::npos) token.kind = Token::Kind::stray;
  return token.text.size();
}

/// Fills in the token that `text` starts with, and returns its length.
std::size_t read_token(std::string_view text, Token& token) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    token.kind = Token::Kind::number;
    token.text = text.substr(0, number_length(text));
  } else if (is_word_part(text[0])) {
    token.kind = Token::Kind::word;
    token.text.assign(text.begin(), std::ranges::find_if_not(text, is_word_part));
  } else {
    return text[0] == '"' || text[0] == '\'' ? read_quoted(text, token) : read_symbol(text, token);
  }
  return token.text.size();
}

/// The length of the comment or the one blank that `text` starts with, or 0.
std::size_t blank_length(std::string_view text, const Token& at) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const std::size_t close = text.find("*/", 2);
    if (close == std::string_view::npos) fail(at, "this comment has no end");
    return close + 2;
  }
  return std::string_view(" \t\n\v\f").find(text[0]) != std::string_view::npos;
}

/// Reads the escape after a backslash, and moves `text` past it.
char read_escape(std::string_view& text) {
  const bool hexadecimal = text[0] == 'x';
  const std::string_view digits = hexadecimal ? "0123456789abcdef" : "01234567";
  if (!hexadecimal && digits.find(text[0]) == std::string_view::npos) {
    const char letter = text[0];
    const std::size_t index = std::string_view("abfnrtve").find(letter);
    text.remove_prefix(1);
    return index == std::string_view::npos ? letter : "\a\b\f\n\r\t\v\033"[index];
  }
  text.remove_prefix(hexadecimal);
  std::size_t value = 0;
  for (int count = 0; !text.empty() && (hexadecimal || count < 3); ++count) {
    const char lower = text[0] >= 'A' ? static_cast<char>(text[0] | 0x20) : text[0];
    if (digits.find(lower) == std::string_view::npos) break;
    value = value * digits.size() + digits.find(lower);
    text.remove_prefix(1);
  }
  return static_cast<char>(value);
}

/// Whether two tokens stay two with no space between them.
bool may_touch(const Token& left, const Token& right) {
  const auto is_bracket = [](const Token& t) { return t.is_any({"(", ")", "[", "]", ",", ";"}); };
  const auto is_symbol = [](const Token& t) { return t.kind == Token::Kind::symbol; };
  return is_bracket(left) || is_bracket(right) || (left.is_word() && is_symbol(right)) ||
         (is_symbol(left) && right.is_word());
}

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return is(spelling); });
}

void fail(const Token& at, const std::string& message) {
  throw SourceError((at.file ? *at.file : "source") + ":" + std::to_string(at.line) + ": " +
                    message);
}

std::string shown(const Token& token) {
  if (token.kind == Token::Kind::end) return "the end";
  std::string text = token.text.substr(0, 80);
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
  return "'" + text + (token.text.size() > text.size() ? "...'" : "'");
}

Tokens tokenize(std::string_view text, const FileName& file) {
  constexpr std::size_t most_tokens = 2'000'000;
  const Spliced spliced = splice(text);
  Tokens tokens;
  Token token{.file = file, .starts_line = true};
  std::size_t lines = 0;
  for (std::size_t at = 0; at < spliced.text.size();) {
    while (lines < spliced.line_starts.size() && spliced.line_starts[lines] <= at) ++lines;
    token.line = static_cast<int>(lines) + 1;
    const std::string_view rest = std::string_view(spliced.text).substr(at);
    if (const std::size_t blank = blank_length(rest, token)) {
      token.spaced = true;
      token.starts_line |= rest[0] == '\n';
      at += blank;
      continue;
    }
    if (tokens.size() == most_tokens) fail(token, "the source has more than 2,000,000 tokens");
    at += read_token(rest, token);
    tokens.push_back(token);
    token.starts_line = token.spaced = false;
  }
  tokens.push_back({.file = file, .line = token.line, .starts_line = true});
  return tokens;
}

Tokens tokens_at(const Token& at, std::string_view text) {
  Tokens tokens = tokenize(text, at.file);
  tokens.pop_back();
  for (Token& token : tokens) {
    token.line = at.line;
    token.starts_line = false;
  }
  if (!tokens.empty()) tokens[0].spaced |= at.spaced;
  return tokens;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < ' ') {
      literal += {'\\', '0', static_cast<char>('0' + code / 8), static_cast<char>('0' + code % 8)};
    } else {
      if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
      literal += c;
    }
  }
  return literal + '"';
}

std::string literal_bytes(const Token& literal) {
  std::string_view rest = std::string_view(literal.text).substr(1, literal.text.size() - 2);
  std::string bytes;
  while (!rest.empty()) {
    const char c = rest[0];
    rest.remove_prefix(1);
    bytes += c == '\\' && !rest.empty() ? read_escape(rest) : c;
  }
  return bytes;
}

std::string joined(const Token* first, const Token* last) {
  std::string text;
  for (const Token* token = first; token != last; ++token) {
    if (token != first && token->spaced) text += ' ';
    text += token->text;
  }
  return text;
}

std::string to_text(const Tokens& tokens) {
  constexpr int most_blank_lines = 8;
  std::string text;
  const Token* last = nullptr;
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::end) break;
    const bool same_file = last && (last->file == token.file || *last->file == *token.file);
    const int step = same_file ? token.line - last->line : -1;
    const bool is_pragma = token.kind == Token::Kind::pragma;
    const bool needs_line = is_pragma || (last && last->kind == Token::Kind::pragma);
    if (step < (needs_line ? 1 : 0) || step > most_blank_lines) {
      text += (last ? "\n#line " : "#line ") + std::to_string(token.line);
      text += (same_file ? "" : " " + string_literal(*token.file)) + "\n";
    } else if (step > 0) {
      text.append(static_cast<std::size_t>(step), '\n');
    } else if (token.spaced || !may_touch(*last, token)) {
      text += ' ';
    }
    if (is_pragma) text += "#pragma ";
    text += token.text;
    last = &token;
  }
  return text + '\n';
}

Nesting::Nesting(int& depth, const Token& at, int limit) : depth_(depth) {
  if (depth >= limit) fail(at, "this is nested more than " + std::to_string(limit) + " deep");
  ++depth;
}

}  // namespace locum::user
