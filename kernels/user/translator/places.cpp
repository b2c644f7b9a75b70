// Pointers, subscripts, members, swizzles and assignments.
#include "places.hpp"

#include <algorithm>

#include "operators.hpp"

namespace locum::user {
namespace {

/// The lanes that `name` picks from a vector of `count`, or none if it is no swizzle.
std::vector<int> lanes_picked(std::string_view name, int count) {
  std::vector<int> lanes;
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    const int half = (count + 1) / 2;  // Here a vector of 3 counts as one of 4.
    const int first = name == "hi" ? half : name == "odd";
    for (int i = 0; i < half; ++i) lanes.push_back(first + i * (name.size() == 2 ? 1 : 2));
    return lanes;
  }
  const bool numbered = name[0] == 's' || name[0] == 'S';
  const bool colours = std::string_view("rgba").find(name[0]) != std::string_view::npos;
  const std::string_view letters = numbered ? "0123456789abcdef" : colours ? "rgba" : "xyzw";
  for (const char letter : name.substr(numbered)) {
    const std::size_t lane = letters.find(numbered ? static_cast<char>(letter | 0x20) : letter);
    if (lane >= static_cast<std::size_t>(count)) return {};
    lanes.push_back(static_cast<int>(lane));
  }
  const bool has_type = lanes.size() <= 4 || lanes.size() == 8 || lanes.size() == 16;
  return has_type ? lanes : std::vector<int>();
}

Value swizzled(Value vector, const Token& name) {
  std::vector<int> lanes = lanes_picked(name.text, vector.type.lanes);
  if (lanes.empty()) fail(name, describe(vector.type) + " has no lanes " + shown(name));
  if (vector.swizzle.empty()) {
    vector.swizzled_lanes = vector.type.lanes;
  } else {
    for (int& lane : lanes) {
      lane = vector.swizzle[std::min(static_cast<std::size_t>(lane), vector.swizzle.size() - 1)];
    }
  }
  vector.type.lanes = static_cast<int>(lanes.size());
  if (lanes.size() == 1) {
    vector.text += ".lane[" + std::to_string(lanes[0]) + "]";
    lanes.clear();
  }
  vector.swizzle = lanes;
  return vector;
}

/// A write to a place, which is evaluated only once however often it is used.
class Write {
 public:
  Write(Context& context, Value place, const Token& at)
      : context_(context), place_(std::move(place)), at_(at) {
    if (!place_.is_lvalue || place_.type.is(Type::Kind::array)) {
      fail(at, shown(at) + " needs a place to write to");
    }
    if (place_.type.is_const) fail(at, shown(at) + " cannot write to what is const or constant");
    if (std::set(place_.swizzle.begin(), place_.swizzle.end()).size() < place_.swizzle.size()) {
      fail(at, "a swizzle that names a lane twice cannot be written");
    }
    if (place_.variable) context.facts.modified.insert(place_.variable);
    place_.prelude_size = std::string::npos;
  }

  Value evaluated_now(Value value) {
    value = loaded(std::move(value), at_);
    if (value.type.is(Type::Kind::none)) fail(at_, shown(at_) + " cannot take void");
    const std::string name = context_.temporary(value.type);
    steps_.push_back(name + " = " + value.text);
    return {.type = value.type, .text = name};
  }

  /// For a place that is read as well as written.
  const Value& settled_place() {
    if (!place_.has_effects) return place_;
    Type whole = place_.type;
    if (!place_.swizzle.empty()) whole.lanes = place_.swizzled_lanes;
    const std::string name = context_.temporary(derived_type(Type::Kind::pointer, whole));
    steps_.push_back(name + " = &" + place_.text);
    place_.text = "(*" + name + ")";
    place_.has_effects = false;
    return place_;
  }

  /// The whole gives `result` if there is one, and otherwise what was stored.
  Value store(Value value, const std::string& result = "") {
    const Type& type = place_.type;
    value = converted(std::move(value), type, at_);
    if (!place_.swizzle.empty()) {
      steps_.push_back(call_text(with_lanes("put", place_.swizzle), {place_.text, value.text}));
    } else if (type.is_volatile && type.space == Space::global && is_arithmetic(type) &&
               !is_vector(type)) {
      steps_.push_back(call_text("store_volatile", {place_.text, value.text}));
    } else {
      steps_.push_back(place_.text + " = " + value.text);
    }
    if (!result.empty()) steps_.push_back(result);
    return {.type = value.type, .text = call_text("", steps_), .has_effects = true};
  }

 private:
  Context& context_;
  Value place_;
  const Token& at_;
  Strings steps_;
};

}  // namespace

Value dereferenced(Value pointer, const Token& at) {
  pointer = loaded(std::move(pointer), at);
  if (!pointer.type.is(Type::Kind::pointer) || pointer.type.inner->is(Type::Kind::none)) {
    fail(at, shown(at) + " needs a pointer to a type that is not void");
  }
  return {.type = *pointer.type.inner,
          .text = "(*" + pointer.text + ")",
          .is_lvalue = true,
          .has_effects = pointer.has_effects,
          .is_constant = pointer.is_constant};
}

Value address_of(Context& context, const Value& place, const Token& at) {
  if (!place.is_lvalue || !place.swizzle.empty()) {
    fail(at, "this has no address: copy it to a variable first");
  }
  if (place.variable) context.facts.addressed.insert(place.variable);
  const Type type = derived_type(Type::Kind::pointer, place.type);
  return {.type = type,
          .text = "((" + cpp_type(type) + ")&" + place.text + ")",
          .has_effects = place.has_effects,
          .is_constant = place.is_constant};
}

Value subscripted(Context& context, Value base, Value index, const Token& at) {
  if (!is_vector(base.type)) {
    return dereferenced(binary_operation(context, "+", std::move(base), std::move(index), at), at);
  }
  if (!base.swizzle.empty()) base = loaded(std::move(base), at);
  index = converted(std::move(index), number_type(DType::i32), at);
  base.text += ".lane[" + index.text + "]";
  base.type.lanes = 1;
  base.has_effects |= index.has_effects;
  base.is_constant &= index.is_constant;
  return base;
}

Value member_of(Value whole, const Token& name) {
  if (!name.is_word()) fail(name, "expected a member's name before " + shown(name));
  if (is_vector(whole.type)) return swizzled(std::move(whole), name);
  const Record* record = whole.type.record;
  const auto path = record ? member_path(*record, name.text) : std::vector<std::size_t>();
  if (path.empty()) fail(name, describe(whole.type) + " has no member " + shown(name));
  for (const std::size_t index : path) {
    whole.text += "." + cpp_member(*whole.type.record, index);
    whole.type = qualified(whole.type.record->members[index].type, whole.type);
  }
  return whole;
}

Value assignment_to(Context& context, Value place, Value value, const Token& at) {
  const bool is_simple = at.is("=") && place.swizzle.empty() && !place.type.is_volatile;
  const bool needs_order = !is_simple && (place.has_effects || value.has_effects);
  Write write(context, std::move(place), at);
  if (needs_order) value = write.evaluated_now(std::move(value));
  if (at.is("=")) return write.store(std::move(value));
  const std::string symbol = at.text.substr(0, at.text.size() - 1);
  return write.store(
      binary_operation(context, symbol, write.settled_place(), std::move(value), at));
}

Value stepped(Context& context, Value place, bool gives_old_value, const Token& at) {
  Write write(context, std::move(place), at);
  const Value old = write.evaluated_now(write.settled_place());
  Value next = binary_operation(context, at.text.substr(1), old, integer_value({1}), at);
  // A loop's counter is taken not to overflow, so that compilers can count the loop's turns.
  if (context.in_loop_step) next.text = next.as_index();
  return write.store(std::move(next), gives_old_value ? old.text : "");
}

}  // namespace locum::user
