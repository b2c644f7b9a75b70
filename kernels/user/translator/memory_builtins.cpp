// The built-in functions that concern work-items and memory.
#include <algorithm>
#include <array>

#include "calls.hpp"

namespace locum::user {
namespace {

Value with_effects(Value value) {
  value.has_effects = true;
  value.is_constant = false;
  return value;
}

Value as_size(const Value& value, const Token& at) {
  return converted(value, number_type(DType::u64), at);
}

const Type& pointee_of(const Value& pointer, const Token& at) {
  if (!pointer.type.is(Type::Kind::pointer)) {
    fail(at, shown(at) + " needs a pointer, and has " + describe(pointer.type));
  }
  return *pointer.type.inner;
}

Value work_item_call(Context& context, Values arguments, const Token& at) {
  const bool is_count = at.is("get_work_dim");
  expect_arguments(at, arguments, is_count ? 0 : 1);
  if (!is_count) arguments[0] = converted(arguments[0], number_type(DType::u32), at);
  Value result = context.combine(number_type(is_count ? DType::u32 : DType::u64), arguments,
                                 [&](const Strings& x) { return call_text("item." + at.text, x); });
  result.is_constant = false;
  return result;
}

/// Evaluates the arguments, and then `text`.
Value ignoring(Context& context, const Values& arguments, const std::string& text) {
  return with_effects(context.combine({}, arguments, [&](Strings steps) {
    steps.push_back(text);
    return call_text("", steps);
  }));
}

Value barrier_call(Context& context, const Values& arguments, const Token& at) {
  expect_arguments(at, arguments, 1);
  if (arguments[0].has_effects) context.keep(arguments);
  context.wait();
  return {.text = "((void)0)"};
}

/// Once the group has met, its first work-item copies it all, before any other goes on. So there is
/// never an event to wait for.
Value group_copy_call(Context& context, Values arguments, const Token& at) {
  const bool strided = at.is("async_work_group_strided_copy");
  expect_arguments(at, arguments, strided ? 5 : 4);
  const Type& element = pointee_of(arguments[0], at);
  if (!element.is(Type::Kind::number) ||
      cpp_type(element) != cpp_type(pointee_of(arguments[1], at))) {
    fail(at, shown(at) + " needs two pointers to the same type of number or vector");
  }
  const bool to_local = element.space == Space::local;
  arguments[2] = as_size(arguments[2], at);
  const Strings x = context.keep(arguments);
  const std::string stride = strided ? x[3] : "1";
  context.wait();
  context.body.prelude += "if (item.is_first()) " +
                          call_text("strided_copy", {x[0], to_local ? "1" : stride, x[1],
                                                     to_local ? stride : "1", x[2]}) +
                          "; ";
  return {.type = {Type::Kind::event}, .text = "0"};
}

struct AtomicFunction {
  std::string_view name;
  const char* operation;
  std::size_t operands = 1;
};

std::optional<Value> atomic_call(Context& context, std::string_view name, Values arguments,
                                 const Token& at) {
  static constexpr std::array<AtomicFunction, 11> atomics{{{"add", "add"},
                                                           {"sub", "subtract"},
                                                           {"inc", "add", 0},
                                                           {"dec", "subtract", 0},
                                                           {"min", "min"},
                                                           {"max", "max"},
                                                           {"and", "bit_and"},
                                                           {"or", "bit_or"},
                                                           {"xor", "bit_xor"},
                                                           {"xchg", "exchange"},
                                                           {"cmpxchg", "compare_exchange", 2}}};
  const auto atomic = std::ranges::find(atomics, name, &AtomicFunction::name);
  if (atomic == atomics.end()) return std::nullopt;
  expect_arguments(at, arguments, atomic->operands + 1);
  const Type pointee = pointee_of(arguments[0], at);
  if (!pointee.is(Type::Kind::number) || is_vector(pointee) || size_of(pointee.dtype) < 4 ||
      (is_float(pointee) && name != "xchg")) {
    fail(at, shown(at) + " needs a pointer to int, uint, long or ulong" +
                 (is_float(pointee) ? ": for floats, write a loop round atomic_cmpxchg" : ""));
  }
  if (pointee.is_const) fail(at, shown(at) + " cannot write to what is const or constant");
  const Type type = number_type(pointee.dtype);
  if (atomic->operands == 0) arguments.push_back(integer_value({1}));
  for (std::size_t i = 1; i < arguments.size(); ++i)
    arguments[i] = converted(arguments[i], type, at);
  const std::string operation = atomic->operation + ("<" + cpp_type(type) + ">");
  std::string function = "update_global<" + operation + ">";
  if (operation.starts_with("add")) function = "add_global";
  if (pointee.space == Space::local) function = "update_local<" + operation + ">";
  return with_effects(
      context.combine(type, arguments, [&](const Strings& x) { return call_text(function, x); }));
}

/// What a name such as "vloada_half4" or "vstore3" says after its verb.
struct VectorAccess {
  bool is_half = false;
  int lanes = 1;
  int step = 1;  ///< The scalars from one offset to the next.
  std::string rounding{};
};

std::optional<VectorAccess> vector_access(std::string_view name) {
  const bool is_aligned = consume(name, "a_half");
  VectorAccess access{is_aligned || consume(name, "_half")};
  if (access.is_half) access.rounding = take_rounding(name, "rte");
  const std::optional<Type> type = builtin_type("int" + std::string(name));
  if (!type || type->sized_by_device || (type->lanes == 1 && !access.is_half)) return std::nullopt;
  access.lanes = type->lanes;
  access.step = is_aligned && type->lanes == 3 ? 4 : type->lanes;
  return access;
}

DType accessed_dtype(const VectorAccess& access, const Value& pointer, const Token& at) {
  const Type& element = pointee_of(pointer, at);
  if (!element.is(access.is_half ? Type::Kind::half : Type::Kind::number) || element.lanes > 1) {
    fail(at, shown(at) + " needs a pointer to " + (access.is_half ? "half" : "a scalar"));
  }
  return element.dtype;
}

std::string accessed_address(const VectorAccess& access, const std::string& offset,
                             const std::string& pointer) {
  return "(" + pointer + " + " + offset + " * " + std::to_string(access.step) + ")";
}

Value load_call(Context& context, const VectorAccess& access, Values arguments, const Token& at) {
  expect_arguments(at, arguments, 2);
  const DType dtype = accessed_dtype(access, arguments[1], at);
  arguments[0] = as_size(arguments[0], at);
  const Type type = number_type(access.is_half ? DType::f32 : dtype, access.lanes);
  return context.combine(type, arguments, [&](const Strings& x) {
    const std::string address = accessed_address(access, x[0], x[1]);
    const std::string read = access.lanes == 1
                                 ? "(*" + address + ")"
                                 : call_text(with_lanes("vload", {access.lanes}), {address});
    return access.is_half ? lanewise(access.lanes, "from_half", {read}) : read;
  });
}

Value store_call(Context& context, const VectorAccess& access, Values arguments, const Token& at) {
  expect_arguments(at, arguments, 3);
  DType dtype = accessed_dtype(access, arguments[2], at);
  if (arguments[2].type.inner->is_const) {
    fail(at, shown(at) + " cannot write to what is const or constant");
  }
  if (access.is_half) dtype = arguments[0].type.dtype == DType::f64 ? DType::f64 : DType::f32;
  arguments[0] = converted(arguments[0], number_type(dtype, access.lanes), at);
  arguments[1] = as_size(arguments[1], at);
  return with_effects(context.combine({}, arguments, [&](const Strings& x) {
    const std::string address = accessed_address(access, x[1], x[2]);
    const std::string to_half = "to_half<" + cpp_type(dtype) + ", " + access.rounding + ">";
    const std::string value = access.is_half ? lanewise(access.lanes, to_half, {x[0]}) : x[0];
    if (access.lanes == 1) return "((void)(*" + address + " = " + value + "))";
    return call_text(with_lanes("vstore", {access.lanes}), {value, address});
  }));
}

}  // namespace

bool waits_for_group(const Token& name) {
  return name.is_any({"barrier", "async_work_group_copy", "async_work_group_strided_copy"});
}

std::optional<Value> memory_builtin(Context& context, const Token& at, const Values& arguments) {
  if (at.is_any({"get_work_dim", "get_global_size", "get_global_id", "get_local_size",
                 "get_local_id", "get_num_groups", "get_group_id", "get_global_offset"})) {
    return work_item_call(context, arguments, at);
  }
  if (at.is("barrier")) return barrier_call(context, arguments, at);
  if (waits_for_group(at)) return group_copy_call(context, arguments, at);
  if (at.is_any({"mem_fence", "read_mem_fence", "write_mem_fence"})) {
    expect_arguments(at, arguments, 1);
    return ignoring(context, arguments, "fence()");
  }
  if (at.is_any({"prefetch", "wait_group_events"})) {
    expect_arguments(at, arguments, 2);
    return ignoring(context, arguments, "(void)0");
  }
  std::string_view name = at.text;
  if (consume(name, "atomic_") || consume(name, "atom_")) {
    return atomic_call(context, name, arguments, at);
  }
  const bool is_load = consume(name, "vload");
  if (!is_load && !consume(name, "vstore")) return std::nullopt;
  const std::optional<VectorAccess> access = vector_access(name);
  if (!access) return std::nullopt;
  return (is_load ? load_call : store_call)(context, *access, arguments, at);
}

}  // namespace locum::user
