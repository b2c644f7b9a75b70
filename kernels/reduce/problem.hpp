// What a call asks for, with the types that follow from it.
#pragma once

#include <array>
#include <cstddef>

#include "dtypes.hpp"
#include "locum/reduce.hpp"
#include "locum/tasks/reduce.h"

namespace locum::reduction {

/// What device code accumulates. Several reductions share one.
enum class Fold { sum, prod, extreme, moments, squares, dot };

Fold fold_of(Reduction reduction);

/// Booleans are reduced as the small integers that they are.
constexpr DType as_number(DType type) { return type == DType::boolean ? DType::i8 : type; }

/// Any reduction but `any` and `all`, which are extremes of booleans.
struct Problem {
  /// `length` is that of each line. Without a second operand, `y` is `x`.
  Problem(Reduction which, DType x_type, DType y_type, std::int64_t length, bool one_line);

  bool wants_index() const {
    return reduction == Reduction::argmin || reduction == Reduction::argmax;
  }
  bool wants_largest() const {
    return reduction == Reduction::max || reduction == Reduction::argmax;
  }

  Reduction reduction;
  Fold fold;
  DType x;
  DType y;
  DType work;  ///< What elements are converted to.
  DType result;
  bool fixed_tree;
  bool skip_nan = false;
  std::int64_t ddof = 0;
};

/// One element of any dtype, in its first bytes.
struct Scalar {
  alignas(8) std::array<std::byte, 16> bytes{};
};

/// Rounds to a floating-point dtype. A real one drops the imaginary part.
Scalar scalar_of(DType type, std::complex<double> value);
Scalar scalar_of(std::uint64_t bits);

}  // namespace locum::reduction
