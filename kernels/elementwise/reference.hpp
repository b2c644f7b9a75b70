// What each operation means, in long double, with no thought of speed.
#pragma once

#include <complex>

#include "elementwise/operations.hpp"

namespace locum::ew::reference {

using Real = long double;
using Complex = std::complex<Real>;

/// A real value takes part in real arithmetic; its imaginary part is zero, and unused.
struct Value {
  Complex number{};
  bool complex = false;
};

/// Any operation but a leaf. `b` and `order` are ignored by those that have none.
Complex apply(Operation operation, const Value& a, const Value& b, double order);

Complex besselj(int order, Complex z);

}  // namespace locum::ew::reference
