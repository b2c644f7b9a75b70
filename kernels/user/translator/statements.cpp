// Blocks, branches, loops and jumps, each after the barriers that its expressions hold.
#include "statements.hpp"

#include <utility>

#include "expressions.hpp"
#include "operators.hpp"
#include "variables.hpp"

namespace locum::user {
namespace {

class StatementReader {
 public:
  explicit StatementReader(Context& context) : context_(context) {}

  std::string body() {
    std::string text = block();
    for (const Token* target : targets_) {
      if (!labels_.contains(target->text)) fail(*target, "there is no label " + shown(*target));
    }
    return text;
  }

 private:
  /// An expression, and the statements that must run before it.
  struct Prepared {
    std::string prelude{};
    std::string text{};

    std::string statement() const { return text.empty() ? "" : prelude + "(void)" + text + "; "; }
    std::string leave_unless() const { return prelude + "if (!" + text + ") break; "; }
  };

  Prepared prepared(std::string text) {
    return {std::exchange(context_.body.prelude, ""), std::move(text)};
  }

  Prepared condition() {
    const Token& at = context_.peek();
    return prepared(truth_of(read_expression(context_), at));
  }

  Prepared condition_in_brackets() {
    context_.expect("(");
    Prepared test = condition();
    context_.expect(")");
    return test;
  }

  Prepared effects_before(std::string_view closer) {
    Prepared effects;
    if (!context_.peek().is(closer)) effects = prepared(read_expression(context_).text);
    context_.expect(closer);
    return effects;
  }

  std::string block() {
    context_.expect("{");
    context_.enter_scope();
    std::string text = "{ ";
    while (!context_.accept("}")) text += statement();
    context_.leave_scope();
    return text + "} ";
  }

  std::string inner_statement() {
    context_.enter_scope();
    std::string text = "{ " + statement() + "} ";
    context_.leave_scope();
    return text;
  }

  /// Attributes before a statement are hints, such as to unroll it.
  bool starts_declaration() {
    const std::size_t start = context_.position();
    Attributes ignored;
    context_.attributes(ignored);
    const Token& next = context_.peek();
    if (!context_.starts_declaration(next) && !next.is("_Static_assert")) return false;
    context_.seek(start);
    return true;
  }

  std::string statement() {
    const Nesting nesting = context_.nest();
    const std::string place = line_directive(context_.peek());
    if (starts_label()) return place + labelled_statement();
    if (starts_declaration()) return place + read_declaration(context_);
    if (context_.peek().is("{")) return block();
    if (context_.accept("if")) return place + if_statement();
    if (context_.accept("switch")) return place + switch_statement();
    if (context_.accept("for")) return place + for_statement();
    if (context_.accept("while")) return place + while_statement();
    if (context_.accept("do")) return place + do_statement();
    if (context_.peek().is("return")) return place + return_statement();
    if (context_.peek().is_any({"break", "continue", "goto"})) return place + jump();
    return place + effects_before(";").statement();
  }

  std::string label() {
    const Token& name = context_.take();
    std::string text = "label_" + name.text;
    if (name.is_any({"case", "default"})) {
      if (switches_.empty()) fail(name, shown(name) + " is outside any switch");
      text = name.text;
      if (name.is("case")) {
        text += " " + converted(integer_value(context_.constant()), switches_.back(), name).text;
      }
    } else if (!labels_.insert(name.text).second) {
      fail(name, "there are two labels " + shown(name));
    }
    context_.expect(":");
    return text + ":; ";
  }

  bool starts_label() const {
    return context_.peek().is("case") ||
           (context_.peek().is_word() && context_.peek_second().is(":"));
  }

  std::string labelled_statement() {
    std::string text;
    while (starts_label()) text += label();
    return text + (context_.peek().is("}") ? "" : statement());
  }

  std::string if_statement() {
    const Prepared test = condition_in_brackets();
    std::string text = test.prelude + "if (" + test.text + ") " + inner_statement();
    if (context_.accept("else")) text += "else " + inner_statement();
    return text;
  }

  std::string switch_statement() {
    const Token& at = context_.peek();
    context_.expect("(");
    const Value value = promoted(read_expression(context_), at);
    context_.expect(")");
    if (!is_integer(value.type) || is_vector(value.type)) fail(at, "a switch needs an integer");
    const Prepared choice = prepared(value.text);
    switches_.push_back(value.type);
    const std::string cases = inner_statement();
    switches_.pop_back();
    return choice.prelude + "switch (" + choice.text + ") " + cases;
  }

  std::string loop_body() {
    ++loops_;
    std::string text = inner_statement();
    --loops_;
    return text;
  }

  /// A loop that runs `between` before each turn but the first, which is where `continue` leads.
  std::string loop_with_barriers(const std::string& between, const std::string& turn) {
    if (between.empty()) return "for (;;) { " + turn + "} ";
    const std::string again = context_.frame_temporary({Type::Kind::boolean, DType::u8});
    return "for (" + again + " = false;; " + again + " = true) { if (" + again + ") { " + between +
           "} " + turn + "} ";
  }

  std::string loop(const Prepared& test, const Prepared& step) {
    const std::string turn = loop_body();
    if (test.prelude.empty() && step.prelude.empty()) {
      return "for (; " + test.text + "; " + step.text + ") " + turn;
    }
    return loop_with_barriers(step.statement(), test.leave_unless() + turn);
  }

  std::string while_statement() { return loop(condition_in_brackets(), {}); }

  std::string for_statement() {
    context_.expect("(");
    context_.enter_scope();
    const std::string start =
        starts_declaration() ? read_declaration(context_) : effects_before(";").statement();
    const Prepared test = context_.peek().is(";") ? Prepared{.text = "true"} : condition();
    context_.expect(";");
    context_.in_loop_step = true;
    const Prepared step = effects_before(")");
    context_.in_loop_step = false;
    std::string text = "{ " + start + loop(test, step) + "} ";
    context_.leave_scope();
    return text;
  }

  std::string do_statement() {
    const std::string turn = loop_body();
    context_.expect("while");
    const Prepared test = condition_in_brackets();
    context_.expect(";");
    if (test.prelude.empty()) return "do " + turn + "while (" + test.text + "); ";
    return loop_with_barriers(test.leave_unless(), turn);
  }

  std::string jump() {
    const Token& word = context_.take();
    std::string text = word.text;
    if (word.is("goto")) {
      targets_.push_back(&context_.take());
      text += " label_" + targets_.back()->text;
    } else if (loops_ == 0 && (word.is("continue") || switches_.empty())) {
      fail(word, shown(word) + " is outside any loop");
    }
    context_.expect(";");
    return text + "; ";
  }

  std::string return_statement() {
    const Token& at = context_.take();
    const Function& function = *context_.function;
    const Type& type = *function.declared.type.inner;
    if (type.is(Type::Kind::none)) {
      return effects_before(";").statement() + (function.has_barriers ? "return 0; " : "return; ");
    }
    if (context_.peek().is(";")) fail(at, "this function must return " + describe(type));
    const Prepared result = prepared(converted(read_expression(context_), type, at).text);
    context_.expect(";");
    return result.prelude + (function.has_barriers
                                 ? "frame.result = " + result.text + "; return 0; "
                                 : "return " + result.text + "; ");
  }

  Context& context_;
  int loops_ = 0;
  std::vector<Type> switches_;
  std::set<std::string> labels_;
  std::vector<const Token*> targets_;
};

void read_static_assertion(Context& context) {
  const Token& at = context.take();
  context.expect("(");
  const bool holds = context.constant().value != 0;
  std::string message;
  if (context.accept(",")) message = ": ";
  while (context.peek().kind == Token::Kind::string) message += literal_bytes(context.take());
  context.expect(")");
  context.expect(";");
  if (!holds) fail(at, "this assertion is false" + message);
}

}  // namespace

std::string read_function_body(Context& context) { return StatementReader(context).body(); }

std::string read_declaration(Context& context) {
  if (!context.peek().is("_Static_assert")) return read_declarators(context, context.specifiers());
  read_static_assertion(context);
  return "";
}

}  // namespace locum::user
