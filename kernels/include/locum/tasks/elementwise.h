/* The elementwise kernel's tasks, for those who write a plugin.
 *
 * A program is a list of steps, each of which makes one value for each element from earlier steps.
 * The last step's value is the result. The parameters are that list, as locum_ew_step structs.
 * Operand 0 is the output, and the others are read. All have one shape, in which a broadcast axis
 * has a stride of 0. An input may be the very elements of the output, but overlaps it no other way.
 *
 * The program key stands for all of the list but the numbers in `real` and `imag`, so a plugin must
 * not build those into its code. It ends in "/f64" if the steps need doubles, and else in "/f32".
 *
 * docs/expressions.md gives the accuracy and special values that each operation owes.
 */
#ifndef LOCUM_TASKS_ELEMENTWISE_H
#define LOCUM_TASKS_ELEMENTWISE_H

#include <stdint.h>

#define LOCUM_EW_KERNEL "elementwise"

/* The values that a step reads have its own precision, except in a cast. They are also real or
 * complex as it is, except as follows.
 *
 *   ARRAY             The element of operand number `first`.
 *   SCALAR            `real` and `imag`, which its type holds exactly.
 *   ADD, SUB, MUL     Either value may be real, and then stays so.
 *   DIV               The divisor may be real.
 *   CAST              To any type, but never from complex to real.
 *   CONJ              Complex only.
 *   REAL, IMAG, ARG   From complex to real.
 *   ABS               From complex or real, to real.
 *   BESSELJ, HANKEL1  Complex only. The order is in `real`.
 *
 * Each row of the table has a constant's suffix, its value, and the name in keys. Values never
 * change, and their order means nothing. The other columns are the fields of `OperationTraits` in
 * elementwise_traits.hpp: arity, syntax, reals, result, two costs, propagation, tolerance and
 * units. They are locum's own and may change, so use LOCUM_EW_OPERATIONS and not the table. */
/* clang-format off */
#define LOCUM_EW_TABLE(R, X)                                                                     \
  R(X, ARRAY,    0, "array",   0, none,    kept,       common,     2,    4, sum,      result, 0) \
  R(X, SCALAR,   1, "scalar",  0, none,    kept,       common,     2,    4, sum,      result, 0) \
  R(X, ADD,      2, "add",     2, none,    kept,       common,     2,    4, sum,      result, 2) \
  R(X, SUB,      3, "sub",     2, none,    kept,       common,     2,    4, sum,      result, 2) \
  R(X, MUL,      4, "mul",     2, none,    kept,       common,     2,    4, product,  result, 2) \
  R(X, DIV,      5, "div",     2, none,    divisor,    common,     8,   16, quotient, result, 8) \
  R(X, POW,      6, "pow",     2, call,    promoted,   common,   200,  200, smooth,   power, 8) \
  R(X, CAST,     7, "cast",    1, none,    kept,       common,     2,    4, sum,      result, 2) \
  R(X, NEG,      8, "neg",     1, none,    kept,       common,     2,    4, sum,      result, 0) \
  R(X, CONJ,     9, "conj",    1, call,    identity,   common,     2,    4, sum,      result, 0) \
  R(X, REAL,    10, "real",    1, call,    identity,   real,       2,    4, sum,      result, 0) \
  R(X, IMAG,    11, "imag",    1, call,    to_complex, real,       2,    4, sum,      result, 0) \
  R(X, ARG,     12, "arg",     1, call,    to_complex, real,      40,   80, smooth,   result, 8) \
  R(X, ABS,     13, "abs",     1, call,    kept,       real,      40,   80, sum,      result, 8) \
  R(X, SQRT,    14, "sqrt",    1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, LOG,     15, "log",     1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ASIN,    16, "asin",    1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ACOS,    17, "acos",    1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ATAN,    18, "atan",    1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ASINH,   19, "asinh",   1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ACOSH,   20, "acosh",   1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ATANH,   21, "atanh",   1, call,    kept,       common,    40,   80, smooth,   result, 8) \
  R(X, EXP,     22, "exp",     1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, SIN,     23, "sin",     1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, COS,     24, "cos",     1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, TAN,     25, "tan",     1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, SINH,    26, "sinh",    1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, COSH,    27, "cosh",    1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, TANH,    28, "tanh",    1, call,    kept,       common,    40,   80, periodic, result, 8) \
  R(X, BESSELJ, 29, "besselj", 1, ordered, to_complex, common,  8000, 8000, periodic, bessel, 0) \
  R(X, HANKEL1, 30, "hankel1", 1, ordered, to_complex, complex, 8000, 8000, periodic, bessel, 0)
/* clang-format on */

/* Applies X to each constant's suffix and its name in keys. */
#define LOCUM_EW_OPERATIONS(X) LOCUM_EW_TABLE(LOCUM_EW_ROW_NAME, X)
#define LOCUM_EW_ROW_NAME(X, constant, value, name, ...) X(constant, name)

#define LOCUM_EW_ROW_VALUE(X, constant, value, ...) LOCUM_EW_##constant = (value),
#define LOCUM_EW_ROW_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
enum {
  LOCUM_EW_TABLE(LOCUM_EW_ROW_VALUE, 0) LOCUM_EW_OPERATION_COUNT =
      0 LOCUM_EW_TABLE(LOCUM_EW_ROW_ONE, 0)
};
#undef LOCUM_EW_ROW_VALUE
#undef LOCUM_EW_ROW_ONE

typedef struct locum_ew_step {
  int32_t operation; /* LOCUM_EW_ */
  int32_t dtype;     /* Of its value: LOCUM_F32, _F64, _C64 or _C128. */
  int32_t first;     /* The steps that it reads, from 0; or -1. */
  int32_t second;
  double real;
  double imag;
} locum_ew_step;

#endif /* LOCUM_TASKS_ELEMENTWISE_H */
