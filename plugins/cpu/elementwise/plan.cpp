// Lowers steps to passes, lets some of them skip the planes, and reuses planes.
#include "elementwise/plan.hpp"

#include <bit>
#include <limits>
#include <utility>

namespace locum::cpu::ew {
namespace {

/// Gives every result new planes. Whatever acts on each part alone becomes real passes, and taking
/// or swapping parts costs nothing.
class Lowering {
 public:
  explicit Lowering(Plan& plan) : plan_(plan) {}

  /// `from` is the dtype of `a`.
  Value lower(const locum_ew_step& step, Value a, Value b, Value condition, std::int32_t from) {
    from_ = plugin::part_of(from);
    to_ = plugin::part_of(step.dtype);
    plan_.widest = std::max(plan_.widest, plugin::size_of(to_));
    const bool complex = plugin::is_complex(step.dtype);
    switch (step.operation) {
      case LOCUM_EW_ARRAY: {
        const Value loaded = emit(LOCUM_EW_ARRAY, {}, {}, complex);
        plan_.instructions.back().operand = step.first;
        return to_ == LOCUM_BOOL ? Value{on_planes(LOCUM_EW_NE, loaded.real, pattern(0))} : loaded;
      }
      case LOCUM_EW_SCALAR:
        if (!plugin::is_floating(to_)) return {pattern(detail::bits_of(step))};
        return {constant(step.real), complex ? constant(step.imag) : no_plane};
      case LOCUM_EW_CAST:
        if (changes_bits()) a = each_part(LOCUM_EW_CAST, a);
        return {a.real, complex && a.imag == no_plane ? constant(0) : a.imag};
      case LOCUM_EW_WHERE:
        return {choice(condition.real, a.real, b.real),
                complex ? choice(condition.real, a.imag, b.imag) : no_plane};
      case LOCUM_EW_COMPLEX:
        return {a.real, b.real};
      case LOCUM_EW_HYPOT:
        return emit(LOCUM_EW_ABS, {a.real, b.real}, {}, false);
      case LOCUM_EW_ATAN2:
        return emit(LOCUM_EW_ARG, {b.real, a.real}, {}, false);
      default:
        return lower_operation(step, a, b, complex);
    }
  }

 private:
  bool changes_bits() const {
    if (plugin::is_floating(from_) || plugin::is_floating(to_)) return from_ != to_;
    return plugin::size_of(from_) != plugin::size_of(to_);
  }

  int choice(int condition, int yes, int no) {
    const int result = on_planes(LOCUM_EW_WHERE, yes, no);
    plan_.instructions.back().in[1] = condition;
    return result;
  }

  Value lower_operation(const locum_ew_step& step, Value a, Value b, bool gives_complex) {
    const detail::OperationTraits& traits = traits_of(step.operation);
    if (traits.has_order()) {
      const Value value = emit(step.operation, a, {}, gives_complex);
      plan_.instructions.back().function.order = static_cast<int>(step.real);
      return value;
    }
    if (a.imag == no_plane && b.imag == no_plane) return emit(step.operation, a, b, gives_complex);
    return traits.arity == 2 ? arithmetic(step.operation, a, b, gives_complex)
                             : function(step.operation, a, gives_complex);
  }

  int pattern(std::uint64_t bits) {
    const std::int64_t width = 8 * plugin::size_of(to_);
    bits = bits << (64 - width) >> (64 - width);
    for (std::int64_t filled = width; filled < 64; filled *= 2) bits |= bits << filled;
    plan_.constants.push_back({plan_.planes, bits});
    return plan_.planes++;
  }

  int constant(double number) {
    return pattern(to_ == LOCUM_F64 ? std::bit_cast<std::uint64_t>(number)
                                    : std::bit_cast<std::uint32_t>(static_cast<float>(number)));
  }

  Value emit(std::int32_t operation, Value a, Value b, bool gives_complex) {
    const Value result{plan_.planes++, gives_complex ? plan_.planes++ : no_plane};
    plan_.instructions.push_back({{operation, a.imag != no_plane, from_, to_},
                                  {a.real, a.imag, b.real, b.imag},
                                  {result.real, result.imag}});
    return result;
  }

  int on_planes(std::int32_t operation, int a, int b = no_plane) {
    return emit(operation, {a}, {b}, false).real;
  }

  Value each_part(std::int32_t operation, Value z, int other = no_plane) {
    return {on_planes(operation, z.real, other),
            z.imag == no_plane ? no_plane : on_planes(operation, z.imag, other)};
  }

  Value conjugate(Value z) { return {z.real, on_planes(LOCUM_EW_NEG, z.imag)}; }

  Value arithmetic(std::int32_t operation, Value a, Value b, bool gives_complex) {
    const bool both_complex = a.imag != no_plane && b.imag != no_plane;
    if (operation == LOCUM_EW_ADD || operation == LOCUM_EW_SUB) {
      const int real = on_planes(operation, a.real, b.real);
      if (both_complex) return {real, on_planes(operation, a.imag, b.imag)};
      if (b.imag == no_plane) return {real, a.imag};
      return {real, operation == LOCUM_EW_ADD ? b.imag : on_planes(LOCUM_EW_NEG, b.imag)};
    }
    if (both_complex) return emit(operation, a, b, gives_complex);
    return b.imag == no_plane ? each_part(operation, a, b.real) : each_part(operation, b, a.real);
  }

  Value function(std::int32_t operation, Value z, bool gives_complex) {
    // Swapping the parts is i conj(z), which turns each circular function into a hyperbolic one.
    const auto mirrored = [&](std::int32_t other) {
      const Value value = emit(other, {z.imag, z.real}, {}, true);
      return Value{value.imag, value.real};
    };
    // clang-format off
    switch (operation) {
      case LOCUM_EW_NEG: return each_part(operation, z);
      case LOCUM_EW_CONJ: return conjugate(z);
      case LOCUM_EW_REAL: return {z.real};
      case LOCUM_EW_IMAG: return {z.imag};
      case LOCUM_EW_SIN: return mirrored(LOCUM_EW_SINH);
      case LOCUM_EW_COS: return conjugate(emit(LOCUM_EW_COSH, {z.imag, z.real}, {}, true));
      case LOCUM_EW_TAN: return mirrored(LOCUM_EW_TANH);
      case LOCUM_EW_ATAN: return mirrored(LOCUM_EW_ATANH);
      case LOCUM_EW_ASINH: return mirrored(LOCUM_EW_ASIN);
      default: return emit(operation, z, {}, gives_complex);
    }
    // clang-format on
  }

  Plan& plan_;
  std::int32_t from_ = 0;
  std::int32_t to_ = 0;
};

bool is_dense(const locum_operand& operand) { return operand.rank == 1 && operand.strides[0] == 1; }

bool takes_shortcuts(const Instruction& one) {
  return one.function.complex && one.routine != nullptr;
}

/// Lets complex routines read and write memory themselves, where nothing else needs those planes.
/// Memory then streams while they compute.
void find_shortcuts(Plan& plan, const plugin::Task& task) {
  std::vector<int> readers(static_cast<std::size_t>(plan.planes) + 1);
  const auto readers_of = [&](int plane) -> int& { return readers[plane - no_plane]; };
  for (const Instruction& one : plan.instructions) {
    for (const int plane : one.in) ++readers_of(plane);
  }
  ++readers_of(plan.result.real);
  ++readers_of(plan.result.imag);
  for (Instruction& load : plan.instructions) {
    if (load.function.operation != LOCUM_EW_ARRAY || !is_dense(task.operand(load.operand)))
      continue;
    const auto [real, imag] = load.out;
    if (imag == no_plane || readers_of(real) != 1 || readers_of(imag) != 1) continue;
    for (Instruction& one : plan.instructions) {
      for (std::size_t k = 0; k < 2 && takes_shortcuts(one); ++k) {
        if (one.in[2 * k] != real || one.in[2 * k + 1] != imag) continue;
        one.shortcut.from[k] = load.operand;
        load.shortcut.skipped = true;
      }
    }
  }
  Instruction& last = plan.instructions.back();
  last.shortcut.to_output = takes_shortcuts(last) && is_dense(task.operand(0)) &&
                            plan.result.imag != no_plane &&
                            last.out == std::array{plan.result.real, plan.result.imag};
  plan.has_shortcuts = std::ranges::any_of(plan.instructions, takes_shortcuts);
}

/// Renumbers the planes, so that one is used again once its last reader is done.
void share_planes(Plan& plan) {
  constexpr int never = std::numeric_limits<int>::max();
  struct Life {
    int last_use = -1;
    int place = no_plane;
    int next_free = no_plane;
  };
  std::vector<Life> all(static_cast<std::size_t>(plan.planes) + 1);
  Life* const lives = all.data() + 1;  // So that no_plane, which is -1, is an index too.
  for (int at = 0; at < std::ssize(plan.instructions); ++at) {
    for (const int plane : plan.instructions[at].in) lives[plane].last_use = at;
    for (const int plane : plan.instructions[at].out) lives[plane].last_use = at;
  }
  plan.planes = 0;
  for (Constant& constant : plan.constants) {
    lives[constant.plane] = {never, plan.planes};
    constant.plane = plan.planes++;
  }
  for (const int kept : {plan.result.real, plan.result.imag, no_plane})
    lives[kept].last_use = never;

  int first_free = no_plane;
  for (int at = 0; at < std::ssize(plan.instructions); ++at) {
    const auto settle = [&](int& plane) {
      Life& life = lives[plane];
      if (life.last_use == at) life = {never, life.place, std::exchange(first_free, plane)};
      plane = life.place;
    };
    for (const int plane : plan.instructions[at].out) {
      if (plane == no_plane) continue;
      lives[plane].place = first_free == no_plane ? plan.planes++ : lives[first_free].place;
      first_free = lives[first_free].next_free;
    }
    std::ranges::for_each(plan.instructions[at].out, settle);
    std::ranges::for_each(plan.instructions[at].in, settle);
  }
  plan.result = {lives[plan.result.real].place, lives[plan.result.imag].place};
}

}  // namespace

Plan::Plan(std::span<const locum_ew_step> steps, Target target, const plugin::Task* shortcuts_in) {
  std::vector<Value> values;
  values.reserve(steps.size());
  instructions.reserve(2 * steps.size());
  Lowering lowering(*this);
  const auto value_at = [&](std::int32_t step) { return step < 0 ? Value{} : values.at(step); };
  for (const locum_ew_step& step : steps) {
    const int arity = traits_of(step.operation).arity;
    const Value first = value_at(arity > 0 ? step.first : -1);
    result = lowering.lower(step, first, value_at(step.second),
                            value_at(arity > 2 ? detail::condition_of(step) : -1),
                            arity > 0 ? steps[step.first].dtype : step.dtype);
    values.push_back(result);
  }
  for (Instruction& one : instructions) {
    if (one.function.operation == LOCUM_EW_ARRAY) continue;
    one.routine = exact_routine_for(target, one.function);
    if (one.routine == nullptr) one.routine = routine_for(target, one.function);
  }
  if (shortcuts_in != nullptr && !instructions.empty()) find_shortcuts(*this, *shortcuts_in);
  share_planes(*this);
}

}  // namespace locum::cpu::ew
