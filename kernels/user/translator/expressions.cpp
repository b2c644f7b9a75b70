// The grammar of expressions, with their names and literals.
#include "expressions.hpp"

#include "calls.hpp"
#include "initializers.hpp"
#include "operators.hpp"
#include "places.hpp"

namespace locum::user {
namespace {

Value read_unary(Context& context);

Value float_literal(const Token& token) {
  const char suffix = static_cast<char>(token.text.back() | 0x20);
  const bool is_hexadecimal = token.text.find_first_of("xX") == 1;
  if (token.text.find_first_of(is_hexadecimal ? "pP" : ".eE") == std::string::npos ||
      (suffix > '9' && suffix != 'f')) {
    fail(token, shown(token) + " is not a number of OpenCL C: write 1, 1.0f or 1.0");
  }
  return {.type = number_type(suffix == 'f' ? DType::f32 : DType::f64),
          .text = token.text,
          .is_constant = true};
}

std::optional<Value> predefined_value(const Token& name) {
  const auto constant = [](const Type& type, const char* text) {
    return Value{.type = type, .text = text, .is_constant = true};
  };
  if (name.is_any({"true", "false"})) {
    return constant({Type::Kind::boolean, DType::u8}, name.text.c_str());
  }
  if (name.is("NAN")) return constant(number_type(DType::f32), "not_a_number<f32>");
  if (name.is_any({"INFINITY", "HUGE_VALF"})) {
    return constant(number_type(DType::f32), "infinity<f32>");
  }
  if (name.is("HUGE_VAL")) return constant(number_type(DType::f64), "infinity<f64>");
  if (name.is("FP_ILOGB0")) return integer_value({INT32_MIN});
  if (name.is("FP_ILOGBNAN")) return integer_value({INT32_MAX});
  if (name.is("CLK_LOCAL_MEM_FENCE")) return integer_value({1});
  if (name.is("CLK_GLOBAL_MEM_FENCE")) return integer_value({2});
  return std::nullopt;
}

Value named_value(Context& context, const Token& name) {
  const Symbol* symbol = context.find(name.text);
  if (!symbol) {
    if (const std::optional<Value> value = predefined_value(name)) return *value;
    if (name.is_any({"asm", "__asm", "__asm__"})) {
      fail(name, "assembly cannot run on every device: write it in OpenCL C");
    }
    fail(name, is_reserved_word(name.text) ? "did not expect " + shown(name)
                                           : shown(name) + " is not declared");
  }
  if (symbol->kind == Symbol::Kind::enumerator) return integer_value(*symbol->value);
  const auto found = context.variables.find(symbol->declared_at);
  if (found == context.variables.end()) fail(name, shown(name) + " is not a variable");
  Value value{.type = symbol->type,
              .text = found->second.text,
              .is_lvalue = true,
              .is_constant = found->second.is_constant,
              .variable = found->first};
  if (is_integer(value.type) && !is_vector(value.type)) value.index_terms = {found->first};
  return value;
}

bool names_function(const Context& context, const Token& name) {
  const Symbol* symbol = context.find(name.text);
  return symbol ? symbol->type.is(Type::Kind::function)
                : !is_reserved_word(name.text) && !name.is_any({"asm", "__asm", "__asm__"});
}

Value read_primary(Context& context) {
  if (context.peek().kind == Token::Kind::string) return read_string(context);
  const Token& token = context.take();
  if (token.is("(")) {
    if (context.peek().is("{")) {
      fail(token, "OpenCL C has no statements inside expressions: write a function");
    }
    Value inner = read_expression(context);
    context.expect(")");
    return inner;
  }
  if (const std::optional<Integer> number = integer_literal(token)) return integer_value(*number);
  if (token.kind == Token::Kind::number) return float_literal(token);
  if (!token.is_word()) fail(token, "expected an expression before " + shown(token));
  if (names_function(context, token) && context.accept("(")) {
    return call_of(context, token, read_list(context, ")"));
  }
  return named_value(context, token);
}

Value read_suffixes(Context& context, Value value) {
  while (context.peek().is_any({"[", ".", "->", "++", "--"})) {
    const Token& at = context.take();
    if (at.is("[")) {
      Value base = context.marked(std::move(value));
      Value index = read_expression(context);
      context.expect("]");
      value = subscripted(context, std::move(base), std::move(index), at);
    } else if (at.is_any({"++", "--"})) {
      value = stepped(context, std::move(value), true, at);
    } else {
      if (at.is("->")) value = dereferenced(std::move(value), at);
      value = member_of(std::move(value), context.take());
    }
  }
  return value;
}

bool starts_type_in_brackets(const Context& context) {
  return context.peek().is("(") && context.starts_declaration(context.peek_second());
}

Type read_type_in_brackets(Context& context) {
  context.expect("(");
  Type type = context.type_name();
  context.expect(")");
  return type;
}

/// Or a literal of a vector, an array or a struct, which starts as a cast does.
Value read_cast(Context& context) {
  const Token& at = context.peek();
  const Type type = read_type_in_brackets(context);
  if (context.peek().is("{")) return read_suffixes(context, read_compound_literal(context, type));
  if (!is_vector(type) || !context.peek().is("(") || starts_type_in_brackets(context)) {
    if (type.is(Type::Kind::array)) fail(at, "cannot cast to an array");
    return converted(read_unary(context), type, at, true);
  }
  context.take();
  const Values parts = read_list(context, ")");
  return read_suffixes(context, parts.size() == 1 ? converted(parts[0], type, at, true)
                                                  : vector_of(context, type, parts, false, at));
}

Value read_measure(Context& context) {
  const Token& at = context.take();
  const Type type = starts_type_in_brackets(context) ? read_type_in_brackets(context)
                                                     : read_operand_type(context);
  const std::optional<std::int64_t> bytes = size_in_bytes(type);
  if (!bytes) fail(at, "this type has no known size");
  if (at.is("vec_step")) return integer_value({type.lanes == 3 ? 4 : type.lanes});
  return integer_value({at.is("sizeof") ? *bytes : alignment_of(type), true, true});
}

Value read_unary(Context& context) {
  const Nesting nesting = context.nest();
  const Token& at = context.peek();
  if (starts_type_in_brackets(context)) return read_cast(context);
  if (at.is_any({"sizeof", "vec_step", "__alignof__", "__alignof", "_Alignof"})) {
    return read_measure(context);
  }
  if (!at.is_any({"+", "-", "~", "!", "*", "&", "++", "--"})) {
    return read_suffixes(context, read_primary(context));
  }
  context.take();
  Value operand = read_unary(context);
  if (at.is("*")) return dereferenced(std::move(operand), at);
  if (at.is("&")) return address_of(context, operand, at);
  if (at.is_any({"++", "--"})) return stepped(context, std::move(operand), false, at);
  return unary_operation(context, std::move(operand), at);
}

Value read_binary(Context& context, int least) {
  Value left = read_unary(context);
  while (precedence(context.peek()) >= least) {
    const Token& at = context.take();
    left = context.marked(std::move(left));
    Value right = context.marked(read_binary(context, precedence(at) + 1));
    left = binary_operation(context, at.text, std::move(left), std::move(right), at);
  }
  return left;
}

Value read_conditional(Context& context) {
  const Nesting nesting = context.nest();
  Value condition = context.marked(read_binary(context, 1));
  const Token& at = context.peek();
  if (!context.accept("?")) return condition;
  Value yes = context.marked(read_expression(context));
  context.expect(":");
  Value no = context.marked(read_conditional(context));
  return conditional_operation(context, std::move(condition), std::move(yes), std::move(no), at);
}

}  // namespace

Value read_assignment(Context& context) {
  const Nesting nesting = context.nest();
  Value place = read_conditional(context);
  const Token& at = context.peek();
  if (!at.is_any({"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="})) return place;
  context.take();
  Value value = context.marked(read_assignment(context));
  return assignment_to(context, std::move(place), std::move(value), at);
}

Value read_expression(Context& context) {
  Value left = read_assignment(context);
  while (context.peek().is(",")) {
    const Token& at = context.take();
    left = context.marked(std::move(left));
    const Value right = loaded(read_assignment(context), at);
    if (context.precedes_barrier(left)) {
      context.body.prelude.insert(left.prelude_size, "(void)" + left.text + "; ");
      left.text = "0";
    }
    left = {.type = right.type,
            .text = "((void)" + left.text + ", " + right.text + ")",
            .has_effects = left.has_effects || right.has_effects};
  }
  return left;
}

Type read_operand_type(Context& context) {
  const Body before = context.body;
  Type type = read_unary(context).type;
  context.body = before;
  return type;
}

Values read_list(Context& context, std::string_view closer) {
  Values values;
  while (!context.accept(closer)) {
    const Token& at = context.peek();
    values.push_back(context.marked(loaded(read_assignment(context), at)));
    if (!context.peek().is(closer)) context.expect(",");
  }
  return values;
}

}  // namespace locum::user
