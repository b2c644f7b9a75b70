// Compiles an expression's graph into steps.
#include "elementwise/code.hpp"

#include <cmath>

#include "elementwise/reference.hpp"
#include "locum/text.hpp"

namespace locum::ew {
namespace {

/// Whole powers up to this are products, which are faster than exp and log, and often exact.
constexpr int highest_multiplied_power = 8;

class Compiler {
 public:
  Code run(const Node::Pointer& root, DType type) {
    code_.steps.reserve(16);
    // A node's step follows those that it reads, and so the root's is last.
    value_as(root, type);
    return std::move(code_);
  }

 private:
  DType type_at(int step) const { return type_of(code_.steps[step]); }

  int add(Operation operation, DType type, int first = -1, int second = -1,
          std::complex<double> number = {}) {
    Steps& steps = code_.steps;
    // Equal numbers stay apart, so that the key does not depend on their values.
    if (operation != LOCUM_EW_SCALAR && !traits_of(operation).has_order()) {
      const auto same = std::ranges::find_if(steps, [&](const Step& step) {
        return step.operation == operation && type_of(step) == type && step.first == first &&
               step.second == second && step.real == number.real();
      });
      if (same != steps.end()) return static_cast<int>(same - steps.begin());
    }
    if (steps.size() == Expression::max_steps) refuse_too_many_steps();
    steps.push_back(
        {operation, static_cast<std::int32_t>(type), first, second, number.real(), number.imag()});
    return static_cast<int>(steps.size() - 1);
  }

  int scalar(std::complex<double> number, DType type) {
    const DefaultArithmetic mode;
    if (!is_double(type)) number = std::complex<float>(number);
    return add(LOCUM_EW_SCALAR, type, -1, -1, number);
  }

  /// Whole numbers wrap, and others are converted as arrays are.
  int scalar(const Node& node, DType type) {
    if (is_floating(type)) return scalar(node.number, type);
    const DefaultArithmetic mode;
    const reference::Value number = node.is_whole_number()
                                        ? reference::whole(node.bits, DType::i64)
                                        : reference::Value{node.number, DType::f64};
    const Step step = whole_step(reference::apply(LOCUM_EW_CAST, type, number, {}, 0).bits, type);
    return add(LOCUM_EW_SCALAR, type, -1, -1, {step.real, step.imag});
  }

  int cast(int step, DType type) {
    return type_at(step) == type ? step : add(LOCUM_EW_CAST, type, step);
  }

  int value_as(const Node::Pointer& node, DType type) {
    return node->is_number() ? scalar(*node, type) : cast(value(node), type);
  }

  int value(const Node::Pointer& node) {
    // Only a node with several owners can be met again.
    if (node.use_count() == 1) return emit(*node);
    const auto known = std::ranges::find(shared_, node.get(), &Shared::node);
    if (known != shared_.end()) return known->step;
    const int step = emit(*node);
    shared_.push_back({node.get(), step});
    return step;
  }

  int emit(const Node& node) {
    if (node.array) return add(LOCUM_EW_ARRAY, node.dtype, operand_number(*node.array));
    if (node.operation == LOCUM_EW_CAST) return value_as(node.first, node.dtype);
    return node.operation == LOCUM_EW_POW ? emit_power(node) : emit_operation(node);
  }

  int operand_number(const Input& array) {
    std::vector<Input>& arrays = code_.arrays;
    const auto same = std::ranges::find_if(arrays, [&](const Input& other) {
      return array.size() > 0 && !array.resident() && !other.resident() &&
             array.dtype() == other.dtype() && array.view().data() == other.view().data() &&
             array.shape() == other.shape() && array.strides() == other.strides();
    });
    if (same != arrays.end()) return static_cast<int>(same - arrays.begin()) + 1;
    if (arrays.size() == Expression::max_arrays) {
      refuse(detail::concat("the expression has more than ", Expression::max_arrays,
                            " arrays, the limit"));
    }
    if (arrays.empty()) arrays.reserve(4);
    arrays.push_back(array);
    return static_cast<int>(arrays.size());
  }

  /// The type that a step reads its first or second operand as.
  static DType operand_type(const Node& node, const Node& operand, bool is_first) {
    if (!is_floating(node.common)) return node.common;
    const Traits::Reals reals = traits_of(node.operation).reals;
    const bool promoted =
        reals == Traits::Reals::promoted || (reals == Traits::Reals::divisor && is_first);
    const bool complex = is_complex(operand.dtype) || reals == Traits::Reals::to_complex ||
                         (promoted && is_complex(node.common));
    return type_with(complex, is_double(node.common));
  }

  int emit_operation(const Node& node) {
    const Traits& traits = traits_of(node.operation);
    const int first = value_as(node.first, operand_type(node, *node.first, true));
    if (traits.reals == Traits::Reals::identity && !is_complex(type_at(first))) return first;
    const int second =
        node.second ? value_as(node.second, operand_type(node, *node.second, false)) : -1;
    if (node.condition) {
      const int condition = value_as(node.condition, DType::boolean);
      return add(LOCUM_EW_WHERE, node.dtype, first, second, condition);
    }
    // A real function that backends have only for complex numbers gives its real part.
    const bool via_complex =
        traits.reals == Traits::Reals::to_complex && traits.result != Traits::Result::real;
    const DType type = via_complex ? as_complex(node.dtype) : node.dtype;
    const int result = add(node.operation, type, first, second, node.number);
    return type == node.dtype ? result : add(LOCUM_EW_REAL, node.dtype, result);
  }

  /// Small whole powers become products or a quotient.
  int emit_power(const Node& node) {
    const double n = node.second->number.real();
    const bool whole =
        node.second->is_number() && !is_complex(node.second->dtype) && n == std::trunc(n);
    if (!whole || n < -1 || n == 0 || n > highest_multiplied_power) return emit_operation(node);
    const int base = value_as(node.first, node.dtype);
    return n == -1 ? add(LOCUM_EW_DIV, node.dtype, scalar(1, node.dtype), base)
                   : multiplied(base, static_cast<int>(n));
  }

  int multiplied(int base, int power) {
    if (power == 1) return base;
    const int half = multiplied(base, power / 2);
    const int square = add(LOCUM_EW_MUL, type_at(base), half, half);
    return power % 2 == 0 ? square : add(LOCUM_EW_MUL, type_at(base), square, base);
  }

  struct Shared {
    const Node* node;
    int step;
  };
  Code code_;
  std::vector<Shared> shared_;
};

}  // namespace

Step whole_step(std::uint64_t bits, DType type) {
  bits = reference::whole(bits, type).bits;
  return {LOCUM_EW_SCALAR,
          static_cast<std::int32_t>(type),
          -1,
          -1,
          static_cast<double>(bits & 0xFFFFFFFF),
          static_cast<double>(bits >> 32)};
}

Code compile(const Expression& expression, DType type) {
  return Compiler().run(Node::of(expression), type);
}

std::string key_of(const Steps& steps) {
  using detail::append;
  std::string key;
  key.reserve(12 * steps.size() + 4);
  bool doubles = false;
  for (const Step& step : steps) {
    const Traits& traits = traits_of(step.operation);
    const bool typed = traits.is_leaf() || step.operation == LOCUM_EW_CAST;
    key += typed ? to_string(type_of(step)) : traits.name;
    if (step.operation == LOCUM_EW_ARRAY) key += "[]";
    if (!traits.is_leaf()) {
      append(key += '(', step.first);
      if (step.second >= 0) append(key += ',', step.second);
      if (traits.arity == 3) append(key += ',', detail::condition_of(step));
      key += ')';
    }
    key += &step == &steps.back() ? '/' : ',';
    doubles = doubles || is_double(type_of(step)) || traits.prefers_doubles();
  }
  return key += doubles ? "f64" : "f32";
}

const char* kernel_of(const Steps& steps) {
  const auto is_released = [](const Step& step) {
    return step.operation < LOCUM_EW_OPERATION_COUNT && is_floating(type_of(step));
  };
  return std::ranges::all_of(steps, is_released) ? LOCUM_EW_KERNEL : LOCUM_EW2_KERNEL;
}

double cost_of(const Steps& steps) {
  double cost = 0;
  for (const Step& step : steps) {
    const Traits& traits = traits_of(step.operation);
    cost += is_complex(type_of(step)) ? traits.complex_cost : traits.real_cost;
  }
  return cost;
}

}  // namespace locum::ew
