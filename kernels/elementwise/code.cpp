#include "elementwise/code.hpp"

#include <cmath>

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
    if (operation != LOCUM_EW_SCALAR && !has_order(operation)) {
      const auto same = std::ranges::find_if(steps, [&](const Step& step) {
        return step.operation == operation && type_of(step) == type && step.first == first &&
               step.second == second;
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

  int cast(int step, DType type) {
    return type_at(step) == type ? step : add(LOCUM_EW_CAST, type, step);
  }

  int value_as(const Node::Pointer& node, DType type) {
    return node->is_number() ? scalar(node->number, type) : cast(value(node), type);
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
    return node.second ? binary(node) : unary(node);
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

  int unary(const Node& node) {
    const Operation operation = node.operation;
    const int z = value(node.first);
    const DType complex = as_complex(node.dtype);
    if (has_order(operation)) {
      const int result = add(operation, complex, cast(z, complex), -1, node.number);
      return node.dtype == complex ? result : add(LOCUM_EW_REAL, node.dtype, result);
    }
    if (operation == LOCUM_EW_IMAG || operation == LOCUM_EW_ARG) {
      return add(operation, node.dtype, cast(z, complex));
    }
    const bool does_nothing = operation == LOCUM_EW_REAL || operation == LOCUM_EW_CONJ;
    return does_nothing && type_at(z) != complex ? z : add(operation, node.dtype, z);
  }

  int binary(const Node& node) {
    const DType type = node.dtype;
    const auto in_precision = [&](const Node::Pointer& operand) {
      return value_as(operand, type_with(is_complex(operand->dtype), is_double(type)));
    };
    const bool is_power = node.operation == LOCUM_EW_POW;
    const int first = is_power || node.operation == LOCUM_EW_DIV ? value_as(node.first, type)
                                                                 : in_precision(node.first);
    if (!is_power) return add(node.operation, type, first, in_precision(node.second));

    const double n = node.second->number.real();
    if (node.second->is_number() && !is_complex(node.second->dtype) && n == std::trunc(n)) {
      if (n >= 1 && n <= highest_multiplied_power) return multiplied(first, static_cast<int>(n));
      if (n == -1) return add(LOCUM_EW_DIV, type, scalar(1, type), first);
    }
    return add(LOCUM_EW_POW, type, first, value_as(node.second, type));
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

double cost_of(const Step& step) {
  const double parts = is_complex(type_of(step)) ? 2 : 1;
  if (has_order(step.operation)) return 8000;
  if (step.operation == LOCUM_EW_POW) return 200;
  if (step.operation >= LOCUM_EW_ARG) return 40 * parts;
  return step.operation == LOCUM_EW_DIV ? 8 * parts : 2 * parts;
}

}  // namespace

Code compile(const Expression& expression, DType type) {
  return Compiler().run(Node::of(expression), type);
}

std::string key_of(const Steps& steps) {
  using detail::append;
  std::string key;
  key.reserve(12 * steps.size() + 4);
  bool doubles = false;
  for (const Step& step : steps) {
    const bool typed = is_leaf(step.operation) || step.operation == LOCUM_EW_CAST;
    key += typed ? to_string(type_of(step)) : operation_names[step.operation];
    if (step.operation == LOCUM_EW_ARRAY) key += "[]";
    if (!is_leaf(step.operation)) {
      append(key += '(', step.first);
      if (step.second >= 0) append(key += ',', step.second);
      key += ')';
    }
    key += &step == &steps.back() ? '/' : ',';
    doubles = doubles || is_double(type_of(step)) || has_order(step.operation);
  }
  return key += doubles ? "f64" : "f32";
}

double cost_of(const Steps& steps) {
  double cost = 0;
  for (const Step& step : steps) cost += cost_of(step);
  return cost;
}

}  // namespace locum::ew
