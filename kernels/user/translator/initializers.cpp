// Turns C's lists, with their designators and missing braces, into ones that C++ accepts.
#include "initializers.hpp"

#include "expressions.hpp"

namespace locum::user {
namespace {

/// A whole value, or else the parts of one that have been given.
struct InitialPart {
  std::int64_t index = 0;
  std::string text{};
  std::vector<InitialPart> parts{};  ///< In order of their indices.

  InitialPart& part(std::int64_t wanted) {
    auto found = std::ranges::lower_bound(parts, wanted, {}, &InitialPart::index);
    if (found == parts.end() || found->index != wanted) found = parts.insert(found, {wanted});
    return *found;
  }
};

Type type_of_part(const Type& whole, std::int64_t index) {
  return whole.record ? whole.record->members[static_cast<std::size_t>(index)].type : *whole.inner;
}

std::string list_text(const Type& type, const InitialPart& whole) {
  if (!whole.text.empty()) return whole.text;
  std::string text = "{";
  std::int64_t next = 0;
  for (const InitialPart& part : whole.parts) {
    if (type.record) {
      text += "." + cpp_member(*type.record, static_cast<std::size_t>(part.index)) + " = ";
    } else {
      for (; next < part.index; ++next) text += "{}, ";
    }
    text += list_text(type_of_part(type, part.index), part) + (++next % 16 == 0 ? ",\n" : ", ");
  }
  return text + "}";
}

/// The bytes of the literals that come next, and the zero that ends them.
std::string read_string_bytes(Context& context) {
  std::string bytes;
  while (context.peek().kind == Token::Kind::string) bytes += literal_bytes(context.take());
  return bytes + '\0';
}

InitialPart characters(std::string_view bytes, DType dtype) {
  InitialPart whole;
  for (const char byte : bytes) {
    whole.part(std::ssize(whole.parts)).text =
        "(" + cpp_type(dtype) + ")" + std::to_string(static_cast<unsigned char>(byte));
  }
  return whole;
}

Type with_length(Type type, const InitialPart& whole) {
  if (type.is(Type::Kind::array) && type.length < 0) {
    type.length = whole.parts.empty() ? 0 : whole.parts.back().index + 1;
  }
  return type;
}

class ListReader {
 public:
  explicit ListReader(Context& context) : context_(context) {}

  Value read(const Type& type) {
    const std::size_t prelude_size = context_.body.prelude.size();
    const Token& at = context_.peek();
    const InitialPart whole = starts_characters(type) ? read_characters(type) : read_braces(type);
    if (context_.body.prelude.size() > prelude_size) {
      fail(at, "a list cannot call a function with barriers: put the result in a variable first");
    }
    result_.type = with_length(type, whole);
    result_.text = list_text(type, whole);
    return result_;
  }

  bool starts_characters(const Type& type) const {
    return context_.peek().kind == Token::Kind::string && type.is(Type::Kind::array) &&
           is_integer(*type.inner) && size_in_bytes(*type.inner) == 1;
  }

 private:
  /// An array or a struct that is being filled, and the place in it that comes next.
  struct Level {
    Type type;
    InitialPart* whole;
    std::int64_t index = 0;

    bool is_full() const {
      if (type.record) return index >= std::ssize(type.record->members);
      return index >= (type.length < 0 ? 1 << 24 : type.length);
    }
    void advance() {
      index = type.record && type.record->is_union ? std::ssize(type.record->members) : index + 1;
    }
  };
  using Path = std::vector<Level>;

  InitialPart read_characters(const Type& type) {
    std::string bytes = read_string_bytes(context_);
    if (type.length >= 0) bytes = bytes.substr(0, static_cast<std::size_t>(type.length));
    return characters(bytes, type.inner->dtype);
  }

  InitialPart accepted(const Value& value) {
    result_.has_effects |= value.has_effects;
    result_.is_constant &= value.is_constant;
    return {.text = value.text};
  }

  InitialPart read_braces(const Type& type) {
    const Nesting nesting = context_.nest();
    const Token& at = context_.peek();
    context_.expect("{");
    if (!is_aggregate(type)) return accepted(read_lanes(type, at));
    InitialPart whole;
    if (starts_characters(type)) whole = read_characters(type);
    for (Path path{{type, &whole}}; !context_.accept("}");) {
      read_part(path);
      if (!context_.peek().is("}")) context_.expect(",");
    }
    return whole;
  }

  Value read_lanes(const Type& type, const Token& at) {
    const Values parts = read_list(context_, "}");
    if (parts.empty()) return converted(integer_value({}), type, at);
    if (is_vector(type)) return vector_of(context_, type, parts, true, at);
    if (parts.size() > 1) fail(at, "there are too many values for " + describe(type));
    return converted(parts[0], type, at);
  }

  /// A union holds only the member that was given last.
  InitialPart& current(const Level& level) const {
    if (level.is_full())
      fail(context_.peek(), "there are too many values for " + describe(level.type));
    if (level.type.record && level.type.record->is_union) {
      std::erase_if(level.whole->parts,
                    [&](const InitialPart& part) { return part.index != level.index; });
    }
    return level.whole->part(level.index);
  }

  Type current_type(const Path& path) const {
    current(path.back());
    return type_of_part(path.back().type, path.back().index);
  }

  void descend(Path& path) const {
    InitialPart& part = current(path.back());
    if (!part.text.empty())
      fail(context_.peek(), "this part already has a value: give it only one");
    path.push_back({current_type(path), &part});
  }

  void read_designator(Path& path) {
    const Token& at = context_.take();
    const Type type = path.back().type;
    if (at.is("[")) {
      path.back().index = context_.constant().value;
      context_.expect("]");
      if (!type.is(Type::Kind::array) || path.back().index < 0)
        fail(at, "there is no such element");
      return;
    }
    const Token& name = context_.take();
    const auto members =
        type.record ? member_path(*type.record, name.text) : std::vector<std::size_t>();
    if (members.empty()) fail(name, describe(type) + " has no member " + shown(name));
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (i > 0) descend(path);
      path.back().index = static_cast<std::int64_t>(members[i]);
    }
  }

  void find_next_place(Path& path) {
    if (!context_.peek().is_any({".", "["})) {
      while (path.size() > 1 && path.back().is_full()) {
        path.pop_back();
        path.back().advance();
      }
      return;
    }
    path.erase(path.begin() + 1, path.end());
    for (read_designator(path); !context_.accept("="); read_designator(path)) {
      if (!context_.peek().is_any({".", "["})) context_.expect("=");
      descend(path);
    }
  }

  /// Without braces, a value goes to the first part that can hold it.
  InitialPart read_value(Path& path) {
    const Token& at = context_.peek();
    if (at.is("{")) return read_braces(current_type(path));
    if (at.kind == Token::Kind::string) {
      while (is_aggregate(current_type(path)) && !starts_characters(current_type(path))) {
        descend(path);
      }
      if (is_aggregate(current_type(path))) return read_characters(current_type(path));
    }
    const Value value = read_assignment(context_);
    const auto holds = [&](const Type& type) {
      return !is_aggregate(type) || (type.record && type.record == value.type.record);
    };
    while (!holds(current_type(path))) descend(path);
    return accepted(converted(value, current_type(path), at));
  }

  void read_part(Path& path) {
    find_next_place(path);
    InitialPart part = read_value(path);
    part.index = path.back().index;
    current(path.back()) = std::move(part);
    path.back().advance();
  }

  Context& context_;
  Value result_{.is_constant = true};
};

}  // namespace

Value read_initializer(Context& context, const Type& type) {
  const Token& at = context.peek();
  ListReader reader(context);
  if (at.is("{") || reader.starts_characters(type)) return reader.read(type);
  if (type.is(Type::Kind::array)) fail(at, "an array's values must be in braces");
  Value value = converted(read_assignment(context), type, at);
  value.type = type;
  return value;
}

Value read_compound_literal(Context& context, const Type& type) {
  const Token& at = context.peek();
  Value value = ListReader(context).read(type);
  if (!size_in_bytes(value.type)) fail(at, "this type has no known size");
  if (!is_aggregate(type)) return value;
  if (!context.function) {
    value.text = context.constant_data(value.type, value.text);
  } else {
    const std::string name = context.function->has_barriers ? context.frame_temporary(value.type)
                                                            : context.temporary(value.type);
    value.text = "(initialize(" + name + ", " + value.text + "), " + name + ")";
    value.has_effects = true;
    value.is_constant = false;
  }
  value.is_lvalue = true;
  return value;
}

Value read_string(Context& context) {
  const InitialPart whole = characters(read_string_bytes(context), DType::i8);
  const Type type =
      qualified(with_length(derived_type(Type::Kind::array, number_type(DType::i8)), whole),
                {.is_const = true, .space = Space::constant});
  return {.type = type,
          .text = context.constant_data(type, list_text(type, whole)),
          .is_lvalue = true,
          .is_constant = true};
}

Value vector_of(Context& context, const Type& type, Values parts, bool may_be_short,
                const Token& at) {
  int lanes = 0;
  for (Value& part : parts) {
    part = converted(part, number_type(type.dtype, part.type.lanes), at);
    lanes += part.type.lanes;
  }
  if (lanes > type.lanes || (lanes < type.lanes && !may_be_short)) {
    fail(at, describe(type) + " needs " + std::to_string(type.lanes) + " lanes, and has " +
                 std::to_string(lanes));
  }
  const bool all_scalars = std::ssize(parts) == lanes;
  return context.combine(number_type(type.dtype, type.lanes), parts, [&](const Strings& x) {
    if (all_scalars) return "(" + cpp_type(type) + "{{" + comma_separated(x) + "}})";
    return call_text("join<" + cpp_type(type.dtype) + ", " + std::to_string(type.lanes) + ">", x);
  });
}

}  // namespace locum::user
