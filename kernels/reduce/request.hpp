// A call's arguments, checked and brought to the form that a stage takes.
#pragma once

#include "reduce/reduce_stage.hpp"

namespace locum::reduction {

struct Request {
  /// Without the axes that `keep_dims` left in, and with numbers in place of booleans.
  MutableView as_written(const MutableView& result) const;
  Dims result_shape() const;

  Problem problem;
  Reduction asked;
  DType result_type;
  Dims shape;  ///< Which the inputs broadcast to.
  AxisSet reduced;
  bool keep_dims;
  ew::Steps steps{};  ///< Empty if the inputs themselves are reduced.
  bool scattered = false;
};

/// What a call reduces: one or two arrays, or an expression and its arrays.
struct ReduceSubject {  // NOLINT(bugprone-exception-escape): moving a small vector may allocate.
  explicit ReduceSubject(std::span<const Input> given);
  /// Throws `Error` past a limit.
  explicit ReduceSubject(const Expression& given);

  Expression expression() const { return formula ? *formula : Expression(arrays.front()); }

  boost::container::small_vector<Input, 2> arrays;
  DType dtype = DType::f64;
  Dims shape;
  std::optional<Expression> formula;
  ew::Steps steps;
};

/// It may replace the subject with another that gives the same result. Throws `Error`.
Request check_request(Runtime& runtime, Reduction reduction, ReduceSubject& subject,
                      const ReduceOptions& options, const std::optional<Dims>& axes);

}  // namespace locum::reduction
