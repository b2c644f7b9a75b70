// Follows the directives, and feeds the other lines to the macros.
#include "preprocessor.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "constant.hpp"
#include "macros.hpp"

namespace locum::user {
namespace {

constexpr std::size_t most_source_bytes = 16 << 20;
constexpr std::size_t most_source_tokens = 2'000'000;
constexpr std::size_t most_includes = 10'000;
constexpr std::size_t deepest_include = 64;
constexpr std::size_t longest_file_name = 4096;
constexpr int last_line = 1'000'000'000;

void check_is_token(const Token& token) {
  if (token.kind == Token::Kind::stray && token.text.find_first_of("'\"") == 0) {
    fail(token, "this quotation has no end");
  }
  if (token.kind == Token::Kind::stray || token.is_any({"#", "##"})) {
    fail(token, "stray " + shown(token) + " in the program");
  }
}

/// OpenCL reserves `long long`, and some drivers give it 128 bits. Whoever writes 1ULL means 64.
Token without_long_long(Token token) {
  if (token.kind != Token::Kind::number) return token;
  const std::size_t first = token.text.find_first_of("lL");
  if (first != token.text.find_last_of("lL")) token.text.erase(first, 1);
  return token;
}

class Preprocessor {
 public:
  Preprocessor(std::string_view text, const SourceOptions& options) : options_(options) {
    const Token start{.file = std::make_shared<const std::string>(options.file_name)};
    for (const auto& [name, value] : predefined_macros()) define_option(start, name, value);
    for (const auto& [name, value] : options.defines) define_option(start, name, value);
    open(start, options.file_name, text);
  }

  Tokens run() {
    Tokens expanded = macros_.expand([this] { return next(); });
    Tokens out;
    out.reserve(expanded.size() + 1);
    for (std::size_t i = 0; i < expanded.size(); ++i) {
      check_is_token(expanded[i]);
      if (expanded[i].is("_Pragma")) {
        out.push_back(pragma_operator(expanded, i));
        i += 3;
      } else {
        out.push_back(without_long_long(std::move(expanded[i])));
      }
    }
    out.push_back(placed(files_[0].tokens.back()));
    return out;
  }

 private:
  struct Condition {
    Token opener;
    bool active = false;
    bool settled = false;  ///< No later branch may be taken.
    bool had_else = false;
  };

  struct File {
    std::string path;
    Tokens tokens;
    FileName shown_name{};  ///< From `#line`.
    int line_shift = 0;
    std::size_t taken = 0;
    std::vector<Condition> conditions{};
  };

  /// Both parts become tokens, so neither can hold a directive.
  void define_option(const Token& at, const std::string& name, const std::string& value) {
    const auto refuse = [&](const std::string& why) {
      fail(at, "the define " + shown({Token::Kind::word, name}) + " " + why);
    };
    count_bytes(at, name.size() + value.size());
    if ((name + value).find_first_of("\r\n") != std::string::npos) refuse("must be on one line");
    Tokens line = tokens_at(at, name);
    const bool has_list = line.size() > 2 && line[1].is("(") && !line[1].spaced &&
                          std::ranges::count(name, ')') == 1 && name.back() == ')';
    if (line.empty() || !line[0].is_word() || (line[0].text != name && !has_list)) {
      refuse("is not a name");
    }
    for (const Token& token : tokens_at(at, " " + value)) {
      if (token.kind == Token::Kind::stray) refuse("has a stray " + shown(token));
      line.push_back(token);
    }
    macros_.define(at, line);
  }

  void count_bytes(const Token& at, std::size_t bytes) {
    bytes_read_ += bytes;
    if (bytes_read_ > most_source_bytes) fail(at, "the source is longer than 16 MiB");
  }

  void open(const Token& at, const std::string& path, std::string_view text) {
    count_bytes(at, text.size());
    if (files_.size() > deepest_include) fail(at, "#include is nested more than 64 deep");
    if (++files_opened_ > most_includes) fail(at, "#include is used more than 10,000 times");
    files_.push_back({path, tokenize(text, std::make_shared<const std::string>(path))});
    tokens_read_ += files_.back().tokens.size();
    if (tokens_read_ > most_source_tokens) fail(at, "the source has more than 2,000,000 tokens");
  }

  Token placed(Token token) const {
    const File& file = files_.back();
    if (file.shown_name) token.file = file.shown_name;
    token.line += file.line_shift;
    return token;
  }

  bool active() const {
    return files_.back().conditions.empty() || files_.back().conditions.back().active;
  }

  /// The next token that is neither skipped nor part of a directive.
  Token next() {
    while (inserted_.empty()) {
      File& file = files_.back();
      const Token& token = file.tokens[file.taken];
      if (token.kind == Token::Kind::end) {
        if (!file.conditions.empty()) fail(file.conditions.back().opener, "this #if has no #endif");
        if (files_.size() == 1) return token;
        files_.pop_back();
        continue;
      }
      ++file.taken;
      if (token.starts_line && token.is("#")) {
        directive();
      } else if (active()) {
        return placed(token);
      }
    }
    Token token = std::move(inserted_.back());
    inserted_.pop_back();
    return token;
  }

  void directive() {
    File& file = files_.back();
    if (file.tokens[file.taken].starts_line) return;
    const Token name = placed(file.tokens[file.taken++]);
    Tokens line;
    while (!file.tokens[file.taken].starts_line) line.push_back(placed(file.tokens[file.taken++]));
    if (conditional(name, line) || !active() || name.is("warning")) return;
    if (name.is("define")) return macros_.define(name, line);
    if (name.is("undef")) return macros_.undefine(macro_name(name, line));
    if (name.is("include")) return include(name, line);
    if (name.is("line")) return renumber(name, macros_.expand(line));
    if (name.is("error")) fail(name, "#error " + joined(line.data(), line.data() + line.size()));
    if (name.kind == Token::Kind::number) {  // As other preprocessors write #line.
      line.insert(line.begin(), name);
      return renumber(name, line);
    }
    if (!name.is("pragma")) fail(name, "unknown directive " + shown(name));
    if (line.size() == 1 && line[0].is("once")) {
      included_once_.insert(file.path);
    } else {
      inserted_.push_back(pragma(name, line));
    }
  }

  static const std::string& macro_name(const Token& directive, const Tokens& line) {
    if (line.empty() || !line[0].is_word()) fail(directive, "#" + directive.text + " needs a name");
    return line[0].text;
  }

  /// Whether the directive is one of the `#if` family.
  bool conditional(const Token& name, const Tokens& line) {
    std::vector<Condition>& conditions = files_.back().conditions;
    if (name.is_any({"if", "ifdef", "ifndef"})) {
      conditions.push_back({.opener = name, .settled = !active()});
    } else if (!name.is_any({"elif", "else", "endif"})) {
      return false;
    }
    if (conditions.empty()) fail(name, "this #" + name.text + " has no #if");
    if (name.is("endif")) {
      conditions.pop_back();
      return true;
    }
    Condition& condition = conditions.back();
    if (condition.had_else) fail(name, "this #" + name.text + " comes after #else");
    condition.had_else = name.is("else");
    condition.active = !condition.settled && (condition.had_else || holds(name, line));
    condition.settled |= condition.active;
    return true;
  }

  bool holds(const Token& name, const Tokens& line) {
    if (name.is_any({"ifdef", "ifndef"})) {
      return macros_.has(macro_name(name, line)) == name.is("ifdef");
    }
    Tokens tokens = macros_.expand(line, true);
    tokens.push_back({.file = name.file, .line = name.line});
    Cursor cursor(tokens);
    const Integer result = ConstantReader(cursor).expression();
    if (!cursor.at_end())
      fail(name, "did not expect " + shown(cursor.peek()) + " in #" + name.text);
    return result.value != 0;
  }

  void include(const Token& at, Tokens line) {
    if (!line.empty() && line[0].is_word()) line = macros_.expand(line);
    const bool in_quotes = line.size() == 1 && line[0].kind == Token::Kind::string;
    if (!in_quotes && (line.size() < 3 || !line[0].is("<") || !line.back().is(">"))) {
      fail(at, "#include needs \"a name\" or <a name>");
    }
    const std::string spelled = joined(line.data(), line.data() + line.size());
    const std::string name = spelled.substr(1, spelled.size() - 2);
    if (name == "locum/complex.cl") {
      if (std::exchange(has_complex_, true)) return;
      inserted_.assign(complex_header().rbegin(), complex_header().rend());
      for (Token& token : inserted_) token.frozen = true;
      return;
    }
    if (!options_.find_include) {
      fail(at, "cannot include " + spelled + ": this source can include only <locum/complex.cl>");
    }
    const auto found = options_.find_include(name, files_.back().path);
    if (!found) fail(at, "cannot find " + spelled + " to include");
    if (!included_once_.contains(found->first)) open(at, found->first, found->second);
  }

  void renumber(const Token& at, const Tokens& line) {
    int number = -1;
    if (!line.empty() && line[0].text.find_first_not_of("0123456789") == std::string::npos) {
      std::from_chars(line[0].text.data(), line[0].text.data() + line[0].text.size(), number);
    }
    const bool bad_name = line.size() > 1 && (line[1].kind != Token::Kind::string ||
                                              line[1].text.size() > longest_file_name);
    if (number < 0 || number > last_line || bad_name) {
      fail(at, "#line needs a number up to 1,000,000,000, and may have a file's name in quotes");
    }
    File& file = files_.back();
    file.line_shift = number - (file.tokens[file.taken - 1].line + 1);
    if (line.size() > 1) {
      file.shown_name = std::make_shared<const std::string>(literal_bytes(line[1]));
    }
  }

  /// The device's compiler will not have the macros, so those in a loop's hint expand here.
  Token pragma(Token at, Tokens line) {
    if (!line.empty() && line[0].is("pack")) {
      fail(at, "#pragma pack is not OpenCL C: write __attribute__((packed)) on the struct");
    }
    if (!line.empty() && line[0].is_any({"unroll", "clang"})) {
      line[0].frozen = true;
      line = macros_.expand(line);
    }
    at.kind = Token::Kind::pragma;
    at.text.clear();
    for (const Token& token : line) {
      check_is_token(token);
      at.text += (at.text.empty() ? "" : " ") + token.text;
    }
    return at;
  }

  Token pragma_operator(const Tokens& tokens, std::size_t at) {
    if (at + 3 >= tokens.size() || !tokens[at + 1].is("(") || !tokens[at + 3].is(")") ||
        tokens[at + 2].kind != Token::Kind::string) {
      fail(tokens[at], "_Pragma needs one string in brackets");
    }
    return pragma(tokens[at], tokens_at(tokens[at], literal_bytes(tokens[at + 2])));
  }

  const SourceOptions& options_;
  Macros macros_;
  std::vector<File> files_;
  Tokens inserted_;  ///< What a directive gave, with the next token last.
  std::set<std::string> included_once_;
  bool has_complex_ = false;
  std::size_t bytes_read_ = 0;
  std::size_t tokens_read_ = 0;
  std::size_t files_opened_ = 0;
};

}  // namespace

Tokens preprocess(std::string_view text, const SourceOptions& options) {
  return Preprocessor(text, options).run();
}

std::string preprocessed_text(const Tokens& tokens) {
  std::set<std::string> reused;
  for (const Token& token : tokens) {
    const auto found = predefined_macros().find(token.text);
    if (found != predefined_macros().end() && found->second != token.text)
      reused.insert(token.text);
  }
  std::string text;
  for (const std::string& name : reused) text += "#undef " + name + "\n";
  return text + to_text(tokens);
}

}  // namespace locum::user
