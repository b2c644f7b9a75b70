// Expands macros as C99 does, with GNU's named variadic parameters and `, ## __VA_ARGS__`.
#include "macros.hpp"

#include <algorithm>
#include <optional>

namespace locum::user {

/// One scan of a sequence of tokens. A replacement goes back in front of the input.
class Macros::Expansion {
 public:
  Expansion(Macros& macros, const Supply& supply, bool in_condition)
      : macros_(macros), supply_(supply), in_condition_(in_condition) {}

  Tokens run() {
    Tokens out;
    for (Token token = next(); token.kind != Token::Kind::end; token = next()) {
      if (in_condition_ && token.is("defined")) {
        out.push_back(read_defined(token));
      } else if (!token.is_word() || token.frozen || !replace(token)) {
        out.push_back(std::move(token));
      }
    }
    return out;
  }

 private:
  struct Call {
    const Macro& macro;
    const Token& name;
    std::vector<Tokens> arguments{};
    std::vector<std::optional<Tokens>> expanded{};
  };

  Token next() {
    while (!active_.empty() && active_.back().second >= pending_.size()) {
      active_.back().first->expanding = false;
      active_.pop_back();
    }
    Token token = pending_.empty() ? supply_() : std::move(pending_.back());
    if (!pending_.empty()) pending_.pop_back();
    if (token.is_word()) {
      const auto found = macros_.table_.find(token.text);
      token.frozen |= found != macros_.table_.end() && found->second->expanding;
    }
    return token;
  }

  Token read_defined(const Token& at) {
    Token name = next();
    const bool bracketed = name.is("(");
    if (bracketed) name = next();
    if (!name.is_word() || (bracketed && !next().is(")"))) fail(at, "'defined' needs one name");
    return tokens_at(at, macros_.has(name.text) ? "1" : "0")[0];
  }

  /// Whether the token was the use of a macro.
  bool replace(const Token& name) {
    if (name.is_any({"__LINE__", "__FILE__"})) {
      const bool line = name.is("__LINE__");
      const std::string text = line ? std::to_string(name.line) : string_literal(*name.file);
      pending_.push_back(tokens_at(name, text)[0]);
      macros_.charge(pending_.back());
      return true;
    }
    const auto found = macros_.table_.find(name.text);
    if (found == macros_.table_.end()) return false;
    const std::shared_ptr<Macro> macro = found->second;
    Call call{*macro, name};
    if (macro->takes_arguments) {
      Token open = next();
      if (!open.is("(")) {
        pending_.push_back(std::move(open));
        return false;
      }
      read_arguments(call);
    }
    Tokens replacement = substitute(call);
    if (!replacement.empty()) replacement[0].spaced = name.spaced;
    macro->expanding = true;
    active_.emplace_back(macro, pending_.size());
    std::move(replacement.rbegin(), replacement.rend(), std::back_inserter(pending_));
    return true;
  }

  void read_arguments(Call& call) {
    const std::size_t wanted = call.macro.parameters.size();
    std::vector<Tokens>& arguments = call.arguments;
    arguments.emplace_back();
    int depth = 0;
    for (Token token = next(); depth > 0 || !token.is(")"); token = next()) {
      if (token.kind == Token::Kind::end) {
        fail(call.name, "the arguments of the macro " + shown(call.name) + " have no end");
      }
      macros_.charge(token);
      depth += token.is("(") - token.is(")");
      if (depth == 0 && token.is(",") && !(call.macro.variadic && arguments.size() == wanted)) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(token));
      }
    }
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (call.macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
    if (arguments.size() != wanted) {
      fail(call.name, "the macro " + shown(call.name) + " takes " + std::to_string(wanted) +
                          " arguments, and got " + std::to_string(arguments.size()));
    }
    call.expanded.resize(wanted);
  }

  /// What stands for the body's token at `index`, which moves on past the operand of a `#`.
  Tokens operand(Call& call, std::size_t& index, bool pasted) {
    const Tokens& body = call.macro.body;
    Token token = body[index];
    token.file = call.name.file;
    token.line = call.name.line;
    if (call.macro.takes_arguments && token.is("#")) {
      const Tokens& argument = call.arguments[call.macro.parameters.at(body[++index].text)];
      token.kind = Token::Kind::string;
      token.text = string_literal(joined(argument.data(), argument.data() + argument.size()));
      return {token};
    }
    const auto parameter = call.macro.parameters.find(token.text);
    if (parameter == call.macro.parameters.end()) return {token};
    const Tokens& argument = call.arguments[parameter->second];
    std::optional<Tokens>& expanded = call.expanded[parameter->second];
    pasted |= index + 1 < body.size() && body[index + 1].is("##");
    if (!pasted && !expanded) expanded = macros_.expand(argument, in_condition_);
    Tokens tokens = pasted ? argument : *expanded;
    if (!tokens.empty()) tokens[0].spaced = token.spaced;
    return tokens;
  }

  static bool is_optional_comma(const Macro& macro, std::size_t paste) {
    const auto parameter = macro.parameters.find(macro.body[paste + 1].text);
    return macro.variadic && macro.body[paste - 1].is(",") && parameter != macro.parameters.end() &&
           parameter->second + 1 == macro.parameters.size();
  }

  Tokens substitute(Call& call) {
    const Tokens& body = call.macro.body;
    Tokens out;
    bool left_is_empty = true;
    for (std::size_t index = 0; index < body.size(); ++index) {
      macros_.charge(call.name);
      const bool pasted = body[index].is("##");
      const bool optional_comma = pasted && is_optional_comma(call.macro, index);
      index += pasted;
      Tokens tokens = operand(call, index, pasted);
      if (optional_comma) {
        if (tokens.empty()) out.pop_back();
      } else if (pasted && !left_is_empty && !tokens.empty()) {
        tokens[0] = paste(out.back(), tokens[0]);
        out.pop_back();
      }
      left_is_empty = tokens.empty() && (!pasted || optional_comma || left_is_empty);
      for (Token& token : tokens) {
        macros_.charge(token);
        out.push_back(std::move(token));
      }
    }
    return out;
  }

  static Token paste(const Token& left, const Token& right) {
    const bool opens_comment = left.is("/") && right.text.starts_with('*');
    const Tokens tokens = opens_comment ? Tokens() : tokens_at(left, left.text + right.text);
    if (tokens.size() != 1) {
      fail(left, "## cannot make one token of " + shown(left) + " and " + shown(right));
    }
    return tokens[0];
  }

  Macros& macros_;
  const Supply& supply_;
  bool in_condition_;
  Tokens pending_;  ///< The next token is last.
  /// The macros being expanded, each with the size of `pending_` at which it ends.
  std::vector<std::pair<std::shared_ptr<Macro>, std::size_t>> active_;
};

std::size_t Macros::read_parameters(const Tokens& line, Macro& macro) {
  const auto is = [&](std::size_t i, const char* text) {
    return i < line.size() && line[i].is(text);
  };
  if (is(2, ")")) return 3;
  for (std::size_t i = 2; i < line.size(); ++i) {
    const bool named = line[i].is_word();
    const std::string name = named ? line[i++].text : "__VA_ARGS__";
    macro.variadic = is(i, "...");
    i += macro.variadic;
    if (!named && !macro.variadic) break;
    if (!macro.parameters.emplace(name, macro.parameters.size()).second) break;
    if (is(i, ")")) return i + 1;
    if (macro.variadic || !is(i, ",")) break;
  }
  fail(line[0], "the macro " + shown(line[0]) + " needs a list of different names in brackets");
}

void Macros::define(const Token& at, const Tokens& line) {
  if (line.empty() || !line[0].is_word() || line[0].is("defined")) fail(at, "a macro needs a name");
  auto macro = std::make_shared<Macro>();
  macro->takes_arguments = line.size() > 1 && line[1].is("(") && !line[1].spaced;
  const std::size_t start = macro->takes_arguments ? read_parameters(line, *macro) : 1;
  Tokens& body = macro->body;
  body.assign(line.begin() + static_cast<std::ptrdiff_t>(start), line.end());
  for (std::size_t i = 0; i < body.size(); ++i) {
    const bool last = i + 1 == body.size();
    if (body[i].is("##") && (i == 0 || last || body[i + 1].is("##"))) {
      fail(at, "## needs a token on each side");
    }
    if (macro->takes_arguments && body[i].is("#") &&
        (last || !macro->parameters.contains(body[i + 1].text))) {
      fail(at, "# needs a parameter of the macro after it");
    }
  }
  table_[line[0].text] = std::move(macro);
}

bool Macros::has(const std::string& name) const {
  return table_.contains(name) || name == "__LINE__" || name == "__FILE__";
}

Tokens Macros::expand(const Supply& supply, bool in_condition) {
  return Expansion(*this, supply, in_condition).run();
}

Tokens Macros::expand(const Tokens& tokens, bool in_condition) {
  if (tokens.empty()) return {};
  const Nesting nesting(depth_, tokens[0]);
  std::size_t taken = 0;
  return expand([&] { return taken < tokens.size() ? tokens[taken++] : Token(); }, in_condition);
}

void Macros::charge(const Token& token) {
  bytes_charged_ += token.text.size();
  if (++tokens_charged_ > 4'000'000 || bytes_charged_ > (64 << 20)) {
    fail(token, "the macros take more than 4,000,000 steps or 64 MiB to expand");
  }
}

}  // namespace locum::user
