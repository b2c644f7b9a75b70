// Parses declarations into types.
#include "declarations.hpp"

#include <algorithm>

namespace locum::user {
namespace {

/// Most keywords and attributes may be written with two underscores before, or on both sides.
std::string_view bare(const Token& token) {
  std::string_view word = token.is_word() ? std::string_view(token.text) : "";
  if (!word.starts_with("__")) return word;
  word.remove_prefix(2);
  if (word.ends_with("__")) word.remove_suffix(2);
  return word;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_qualifier(const Token& token) {
  return is_among(bare(token), {"const", "volatile", "restrict", "global", "local", "constant",
                                "private", "read_only", "write_only", "read_write"});
}

bool is_storage_word(const Token& token) {
  return is_among(bare(token),
                  {"typedef", "kernel", "static", "extern", "inline", "register", "auto"});
}

bool is_attribute(const Token& token) { return token.is_any({"__attribute__", "__attribute"}); }
bool is_typeof(const Token& token) { return token.is_any({"__typeof__", "__typeof"}); }

bool is_integer_word(const Token& token) {
  return token.is_any({"signed", "unsigned", "char", "short", "int", "long"});
}

Type integer_type(const std::vector<const Token*>& words) {
  const auto count = [&](std::string_view word) {
    return std::ranges::count_if(words, [&](const Token* token) { return token->is(word); });
  };
  if (count("long") > 1) fail(*words[0], "'long long' is not OpenCL C: 'long' has 64 bits");
  if (count("char") + count("short") + count("long") > 1 || count("char") + count("int") > 1 ||
      count("signed") + count("unsigned") > 1) {
    fail(*words[0], "these words do not make a type");
  }
  const int width = count("char") ? 0 : count("short") ? 1 : count("long") ? 3 : 2;
  return number_type(static_cast<DType>(width + (count("unsigned") ? 4 : 0)));
}

std::optional<Integer> converted(Integer number, const Type& type) {
  if (type.is(Type::Kind::boolean)) return Integer{number.value != 0};
  if (!type.is(Type::Kind::number) || type.lanes > 1 || type.dtype >= DType::f32) return {};
  const std::int64_t spare = 64 - 8 * size_of(type.dtype);
  const std::uint64_t high = static_cast<std::uint64_t>(number.value) << spare;
  const std::int64_t value = type.dtype >= DType::u8 ? static_cast<std::int64_t>(high >> spare)
                                                     : static_cast<std::int64_t>(high) >> spare;
  return Integer{value, type.dtype >= DType::u32, spare == 0};
}

/// Drivers accept `typedef unsigned int uint`, which headers that are shared with C often have.
bool restates_builtin(const Token& name, const Type& type) {
  const std::optional<Type> builtin = builtin_type(name.text);
  return builtin && name.text[0] == 'u' && builtin->kind == type.kind &&
         builtin->dtype == type.dtype && builtin->lanes == type.lanes;
}

}  // namespace

const Symbol* DeclarationReader::find(const std::string& name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

bool DeclarationReader::starts_declaration(const Token& token) const {
  if (!token.is_word()) return false;
  if (const Symbol* symbol = find(token.text)) return symbol->kind == Symbol::Kind::type;
  return is_qualifier(token) || is_storage_word(token) || is_attribute(token) || is_typeof(token) ||
         is_integer_word(token) || token.is_any({"struct", "union", "enum"}) ||
         builtin_type(token.text);
}

bool DeclarationReader::qualifier(Type& type) {
  if (!is_qualifier(peek())) return false;
  const std::string_view word = bare(take());
  type.is_const |= word == "const" || word == "constant";
  type.is_volatile |= word == "volatile";
  if (word == "global") type.space = Space::global;
  if (word == "local") type.space = Space::local;
  if (word == "constant") type.space = Space::constant;
  return true;
}

bool DeclarationReader::storage_word(Specifiers& specifiers) {
  if (!is_storage_word(peek())) return false;
  const std::string_view word = bare(take());
  specifiers.is_typedef |= word == "typedef";
  specifiers.is_kernel |= word == "kernel";
  specifiers.is_static |= word == "static";
  specifiers.is_extern |= word == "extern";
  return true;
}

std::optional<Type> DeclarationReader::named_type() {
  if (peek().is_any({"struct", "union"})) return record_type();
  if (accept("enum")) return enum_type();
  if (is_typeof(peek())) {
    take();
    return measured_type();
  }
  const Symbol* symbol = find(peek().text);
  std::optional<Type> type = symbol ? symbol->type : builtin_type(peek().text);
  if (!type || (symbol && symbol->kind != Symbol::Kind::type)) return std::nullopt;
  take();
  return type;
}

Specifiers DeclarationReader::specifiers() {
  const Nesting nesting = nest();
  Specifiers result{.first = position()};
  Type qualifiers;
  std::optional<Type> type;
  std::vector<const Token*> integer_words;
  for (;;) {
    attributes(result.attributes);
    if (qualifier(qualifiers) || storage_word(result)) continue;
    if (!type && is_integer_word(peek())) {
      integer_words.push_back(&take());
    } else if (type || !integer_words.empty()) {
      break;
    } else if (type = named_type(); !type) {
      fail(peek(), peek().is_word() ? "unknown type name " + shown(peek())
                                    : "expected a type before " + shown(peek()));
    }
  }
  result.type = qualified(type ? *type : integer_type(integer_words), qualifiers);
  return result;
}

void DeclarationReader::attributes(Attributes& attributes) {
  while (is_attribute(peek())) {
    take();
    expect("(");
    expect("(");
    do {
      if (peek().is_word()) attribute(attributes);
    } while (accept(","));
    expect(")");
    expect(")");
  }
}

void DeclarationReader::attribute(Attributes& attributes) {
  const std::size_t at = position();
  const Token& token = take();
  const std::string_view name = bare(token);
  if (name == "aligned") {
    const std::int64_t bytes = peek().is("(") ? constant().value : 16;
    if (bytes < 1 || bytes > (1 << 20) || (bytes & (bytes - 1)) != 0) {
      fail(token, "an alignment must be a power of two, up to 2^20");
    }
    attributes.alignment = std::max(attributes.alignment, bytes);
  } else if (name == "reqd_work_group_size") {
    attributes.required_group.clear();
    for (const char* before : {"(", ",", ","}) {
      expect(before);
      const std::int64_t size = constant().value;
      if (size < 1 || size > (1 << 20)) fail(token, "a work-group's sizes must be from 1 to 2^20");
      attributes.required_group.push_back(size);
    }
    expect(")");
  } else {
    attributes.packed |= name == "packed";
    if (is_among(name, {"ext_vector_type", "vector_size", "mode", "address_space", "cleanup"})) {
      attributes.unknown = at;
    }
    if (peek().is("(")) skip();
  }
}

Record& DeclarationReader::tagged_record(const std::string& tag, bool defining) {
  const std::string name = "struct " + tag;
  const Symbol* known = defining && !scopes_.back().contains(name) ? nullptr : find(name);
  if (known && known->type.record) return records[known->type.record->number];
  Record& record = records.emplace_back(Record{records.size(), position()});
  if (!tag.empty()) {
    declare(
        name,
        {Symbol::Kind::type, {.kind = Type::Kind::record, .record = &record}, {}, position() - 1});
  }
  return record;
}

Type DeclarationReader::record_type() {
  const Token& keyword = take();
  Attributes own;
  attributes(own);
  const std::string tag = peek().is_word() ? take().text : "";
  if (tag.empty() && !peek().is("{")) expect("{");
  Record& record = tagged_record(tag, peek().is("{"));
  if (accept("{")) {
    read_members(record);
    attributes(own);
    if (record.complete) fail(keyword, keyword.text + " " + tag + " is defined twice");
    record.is_union = keyword.is("union");
    record.packed = own.packed;
    record.alignment = own.alignment;
    lay_out(record);
    if (record.depth > 32) fail(keyword, "this type is nested more than 32 deep");
    if (record.bytes > largest_object) fail(keyword, "this " + keyword.text + " is too large");
    completed_records.push_back(&record);
  }
  return {.kind = Type::Kind::record, .record = &record};
}

void DeclarationReader::read_members(Record& record) {
  std::vector<Declared> members;
  while (!accept("}")) {
    if (accept(";")) continue;
    const Specifiers shared = specifiers();
    do {
      Specifiers own = shared;
      Declared member = declarator(own);
      if (peek().is(":")) fail(peek(), "OpenCL C has no bit-fields: use masks and shifts");
      if (!size_in_bytes(member.type)) {
        fail(tokens()[member.name_at], "the member '" + member.name + "' has no known size");
      }
      if (!member.name.empty() || member.type.record) members.push_back(std::move(member));
    } while (accept(","));
    expect(";");
  }
  record.members = std::move(members);
}

Type DeclarationReader::enum_type() {
  Attributes own;
  attributes(own);
  const std::size_t tag_at = position();
  const std::string tag = peek().is_word() ? "struct " + take().text : "";
  if (!peek().is("{") && find(tag)) return find(tag)->type;
  expect("{");
  Integer next;
  bool negative = false;
  while (!accept("}")) {
    const std::size_t at = position();
    const Token& name = take();
    if (!name.is_word()) fail(name, "expected an enumerator's name before " + shown(name));
    if (accept("=")) next = constant();
    if (next.value < INT32_MIN || next.value > UINT32_MAX) {
      fail(name, "the enumerator " + shown(name) + " does not fit 32 bits");
    }
    next = {next.value, next.value > INT32_MAX};
    negative |= next.value < 0;
    declare(name.text, {Symbol::Kind::enumerator,
                        number_type(next.is_unsigned ? DType::u32 : DType::i32), next, at});
    ++next.value;
    if (!peek().is("}")) expect(",");
  }
  attributes(own);
  if (own.packed) fail(tokens()[tag_at], "an enum cannot be packed here: use uchar or ushort");
  // As in Clang, which nearly every driver uses.
  Type type = number_type(negative ? DType::i32 : DType::u32);
  if (!tag.empty()) declare(tag, {Symbol::Kind::type, type, {}, tag_at});
  return type;
}

Type DeclarationReader::derived(Type::Kind kind, const Type& inner) const {
  if (inner.depth >= 32) fail(peek(), "this type is nested more than 32 deep");
  return derived_type(kind, inner);
}

Declared DeclarationReader::declarator(Specifiers& specifiers) {
  Declared declared = declarator_of(specifiers.type, specifiers.attributes);
  attributes(specifiers.attributes);
  if (const std::optional<std::size_t> at = specifiers.attributes.unknown) {
    fail(tokens()[*at], "the attribute " + shown(tokens()[*at]) + " is not OpenCL C 1.2");
  }
  declared.type.least_alignment =
      std::max(declared.type.least_alignment, specifiers.attributes.alignment);
  declared.type.packed = specifiers.attributes.packed && !specifiers.is_typedef;
  declared.first = specifiers.first;
  declared.last = position();
  return declared;
}

Declared DeclarationReader::declarator_of(Type type, Attributes& found) {
  const Nesting nesting = nest();
  while (accept("*")) {
    type = derived(Type::Kind::pointer, type);
    do attributes(found);
    while (qualifier(type));
  }
  if (peek().is("(") && !peek_second().is(")") && !starts_declaration(peek_second())) {
    // What follows the brackets applies first.
    const std::size_t open = position();
    skip();
    type = suffixes(type);
    const std::size_t after = position();
    seek(open + 1);
    Declared declared = declarator_of(type, found);
    expect(")");
    seek(after);
    return declared;
  }
  Declared declared{.name_at = position()};
  if (peek().is_word() && !is_attribute(peek())) {
    if (is_reserved_word(peek().text) && !restates_builtin(peek(), type)) {
      fail(peek(), shown(peek()) + " is reserved in OpenCL C");
    }
    declared.name = take().text;
  }
  declared.type = suffixes(type);
  return declared;
}

Type DeclarationReader::suffixes(const Type& type) {
  const Nesting nesting = nest();
  if (accept("(")) {
    Type function = derived(Type::Kind::function, type);
    function.parameters = std::make_shared<const std::vector<Declared>>(parameters());
    return function;
  }
  if (!accept("[")) return type;
  Type ignored;
  while (qualifier(ignored) || accept("static")) continue;
  std::int64_t length = -1;
  if (!peek().is("]")) {
    length = constant().value;
    if (length < 0) fail(peek(), "an array's length cannot be negative");
  }
  expect("]");
  return array_of(suffixes(type), length);
}

Type DeclarationReader::array_of(const Type& element, std::int64_t length) const {
  const std::optional<std::int64_t> bytes = size_in_bytes(element);
  if (!bytes) fail(peek(), "the elements of this array have no known size");
  if (length > largest_object / std::max<std::int64_t>(*bytes, 1)) {
    fail(peek(), "this array is too large");
  }
  Type array = derived(Type::Kind::array, element);
  array.length = length;
  array.space = element.space;
  array.is_const = element.is_const;
  return array;
}

std::vector<Declared> DeclarationReader::parameters() {
  std::vector<Declared> list;
  if (peek().is("void") && peek_second().is(")")) take();
  if (accept(")")) return list;
  do {
    if (peek().is("...")) fail(peek(), "OpenCL C has no variadic functions");
    Specifiers own = specifiers();
    Declared& parameter = list.emplace_back(declarator(own));
    const Type& pointee = parameter.type.inner ? *parameter.type.inner : parameter.type;
    if (parameter.type.is(Type::Kind::function) || pointee.is(Type::Kind::function)) {
      fail(tokens()[parameter.name_at], "OpenCL C has no pointers to functions");
    }
    if (parameter.type.is(Type::Kind::array))
      parameter.type = derived(Type::Kind::pointer, pointee);
  } while (accept(","));
  expect(")");
  return list;
}

Type DeclarationReader::type_name() {
  Specifiers own = specifiers();
  const Declared declared = declarator(own);
  if (!declared.name.empty()) fail(peek(), "did not expect the name '" + declared.name + "'");
  return declared.type;
}

Integer DeclarationReader::constant() {
  return ConstantReader(*this, [this](ConstantReader& reader) { return constant_operand(reader); })
      .expression();
}

std::optional<Integer> DeclarationReader::peek_constant(const Type& type) {
  if (!type.is_const || type.is_volatile || !converted({}, type)) return std::nullopt;
  const std::size_t start = position();
  const std::size_t scope_count = scopes_.size();
  std::optional<Integer> value;
  try {
    value = converted(constant(), type);
    if (!peek().is_any({",", ";"})) value.reset();
  } catch (const std::runtime_error&) {
    scopes_.resize(scope_count);  // It is some other expression.
  }
  seek(start);
  return value;
}

Type DeclarationReader::measured_type() {
  const bool is_type = peek().is("(") && starts_declaration(peek_second());
  if (!is_type && operand_type) return operand_type();
  const bool bracketed = accept("(");
  const Symbol* symbol = is_type ? nullptr : find(peek().text);
  if (!is_type && !symbol) fail(peek(), "expected a type or a name before " + shown(peek()));
  Type type = is_type ? type_name() : symbol->type;
  if (symbol) take();
  for (; type.inner && peek().is("["); skip()) type = Type(*type.inner);
  if (bracketed) expect(")");
  return type;
}

std::optional<Integer> DeclarationReader::constant_operand(ConstantReader& reader) {
  const Token& token = peek();
  if (token.is("(") && starts_declaration(peek_second())) {
    take();
    const Type type = type_name();
    expect(")");
    const std::optional<Integer> value = converted(reader.unary(), type);
    if (!value) fail(token, "expected an integer constant");
    return value;
  }
  if (token.is_any({"true", "false"})) return Integer{take().is("true")};
  if (token.is_any({"sizeof", "vec_step", "__alignof__", "__alignof", "_Alignof"})) {
    take();
    const Type type = measured_type();
    const std::optional<std::int64_t> bytes = size_in_bytes(type);
    if (!bytes) fail(token, "this type has no known size");
    if (token.is("vec_step")) return Integer{type.lanes == 3 ? 4 : type.lanes};
    return Integer{token.is("sizeof") ? *bytes : alignment_of(type), true, true};
  }
  const Symbol* symbol = token.is_word() ? find(token.text) : nullptr;
  if (!symbol || !symbol->value) return std::nullopt;
  take();
  return symbol->value;
}

}  // namespace locum::user
