// What each operation means, in long double, with no thought of speed.
#pragma once

#include <complex>

#include "elementwise/operations.hpp"

namespace locum::ew::reference {

using Real = long double;
using Complex = std::complex<Real>;

/// A real value takes part in real arithmetic; its imaginary part is zero, and unused.
struct Value {
  bool complex() const { return is_complex(type); }

  Complex number{};
  DType type = DType::f64;
  std::uint64_t bits = 0;  ///< Of an integer or a bool, which `number` may have rounded.
};

/// The value that `bits` wrap to.
Value whole(std::uint64_t bits, DType type);

/// Any operation but a leaf or WHERE, with a result of `type`, which is not rounded to that type's
/// precision. `b` and `order` are ignored by those that have none.
Value apply(Operation operation, DType type, const Value& a, const Value& b, double order);

Complex besselj(int order, Complex z);

}  // namespace locum::ew::reference
