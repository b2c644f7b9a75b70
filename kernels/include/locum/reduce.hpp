// Sums, extremes and statistics of an array or an expression, whole or along axes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "locum/array.hpp"
#include "locum/elementwise.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

enum class Reduction : std::int32_t {
  sum,  ///< Integers give i64 or u64, and wrap. So do those of `prod`, `dot` and `vdot`.
  prod,
  min,  ///< These four need real numbers, and at least one. A NaN wins, unless it is skipped.
  max,
  argmin,  ///< The first such index, as i64. Over a whole array it counts in C order.
  argmax,
  mean,  ///< Integers give f64. So do those of `var` and `norm`.
  var,   ///< Real, even for complex numbers.
  norm,  ///< Euclidean, and real.
  dot,   ///< The sum of x * y, for two arrays of one shape.
  vdot,  ///< The sum of conj(x) * y.
  std,   ///< The root of `var`.
  any,   ///< These two give bool. Any number but 0 is true.
  all,
};

LOCUM_API std::string_view to_string(Reduction reduction);
/// The inverse of `to_string`. Throws an `Error` that lists the names.
LOCUM_API Reduction reduction_named(std::string_view name);

struct ReduceOptions {
  /// The axis to reduce; a negative one counts from the last. By default, the whole array.
  std::optional<std::int64_t> axis{};
  /// Leaves out each element, or product of two, that has a NaN in it.
  bool skip_nan = false;
  /// Keeps each reduced axis, with length 1.
  bool keep_dims = false;
  /// `var` and `std` divide by the number of elements less this.
  std::int64_t ddof = 0;
  Control control{};
};

/// Any reduction but `dot` and `vdot`. The `sum` or `mean` of a whole array has the same bits on
/// every device. Throws `Error`.
LOCUM_API Resident reduce(Runtime& runtime, Reduction reduction, const Input& x,
                          const ReduceOptions& options = {});
/// `dot` or `vdot`. The dtypes may differ, and promote as in NumPy.
LOCUM_API Resident reduce(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                          const ReduceOptions& options = {});

/// The same, into `out`, which has the result's dtype and shape. It may overlap an operand.
LOCUM_API Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x,
                             const MutableView& out, const ReduceOptions& options = {});
LOCUM_API Report reduce_into(Runtime& runtime, Reduction reduction, const Input& x, const Input& y,
                             const MutableView& out, const ReduceOptions& options = {});

/// Reduces an expression in one pass, without making its elements. An array is one too. `axes`, in
/// place of `options.axis`, names any number of them; an index then counts through those in C
/// order.
LOCUM_API Resident reduce_expression(Runtime& runtime, Reduction reduction, const Expression& x,
                                     const ReduceOptions& options = {},
                                     const std::optional<Dims>& axes = {});
LOCUM_API Report reduce_expression_into(Runtime& runtime, Reduction reduction, const Expression& x,
                                        const MutableView& out, const ReduceOptions& options = {},
                                        const std::optional<Dims>& axes = {});

}  // namespace locum
