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
 * The kernel "elementwise" has the operations of LOCUM_EW_OPERATIONS, on f32, f64, c64 and c128.
 * A program with any other operation or type is a task of "elementwise2", which is otherwise the
 * same. So a plugin is never handed what it was not written for.
 *
 * docs/expressions.md gives the accuracy and special values that each operation owes.
 */
#ifndef LOCUM_TASKS_ELEMENTWISE_H
#define LOCUM_TASKS_ELEMENTWISE_H

#include <stdint.h>

#define LOCUM_EW_KERNEL "elementwise"
#define LOCUM_EW2_KERNEL "elementwise2"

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
 * In "elementwise2", ADD, SUB, MUL, POW, NEG and ABS take integers too, and further:
 *
 *   ARRAY             Any byte but 0 is a true bool.
 *   SCALAR            An integer or bool has its low 32 bits in `real`, and the high ones in
 * `imag`. CAST              Never to bool. LT, LE, EQ, NE    From two values of one type that is
 * not complex, to bool. AND, OR, XOR      Integers or bool. WHERE             The first value if
 * the bool of step number `real` is true, or else the second. MINIMUM, MAXIMUM  Not complex or
 * bool, as FLOORDIV and MOD are not. A tie gives the second. FLOOR to LOG10    f32 or f64. COMPLEX
 * From its two parts.
 *
 * Each row of the table has a constant's suffix, its value, and the name in keys. Values never
 * change, and their order means nothing. The other columns are the fields of `OperationTraits` in
 * elementwise_traits.hpp: arity, syntax, types, reals, result, two costs, propagation, tolerance
 * and units. They are locum's own and may change, so use LOCUM_EW_OPERATIONS and not the table. */
/* clang-format off */
#define LOCUM_EW_TABLE(R, X)                                                                              \
  R(X, ARRAY,    0, "array",   0, none,    numbers, kept,       common,     2,    4, sum,      result, 0) \
  R(X, SCALAR,   1, "scalar",  0, none,    numbers, kept,       common,     2,    4, sum,      result, 0) \
  R(X, ADD,      2, "add",     2, none,    numbers, kept,       common,     2,    4, sum,      result, 2) \
  R(X, SUB,      3, "sub",     2, none,    numbers, kept,       common,     2,    4, sum,      result, 2) \
  R(X, MUL,      4, "mul",     2, none,    numbers, kept,       common,     2,    4, product,  result, 2) \
  R(X, DIV,      5, "div",     2, none,    inexact, divisor,    common,     8,   16, quotient, result, 8) \
  R(X, POW,      6, "pow",     2, call,    numbers, promoted,   common,   200,  200, smooth,   power,  8) \
  R(X, CAST,     7, "cast",    1, none,    numbers, kept,       common,     2,    4, sum,      result, 2) \
  R(X, NEG,      8, "neg",     1, none,    numbers, kept,       common,     2,    4, sum,      result, 0) \
  R(X, CONJ,     9, "conj",    1, call,    numbers, identity,   common,     2,    4, sum,      result, 0) \
  R(X, REAL,    10, "real",    1, call,    numbers, identity,   real,       2,    4, sum,      result, 0) \
  R(X, IMAG,    11, "imag",    1, call,    numbers, to_complex, real,       2,    4, sum,      result, 0) \
  R(X, ARG,     12, "arg",     1, call,    inexact, to_complex, real,      40,   80, smooth,   result, 8) \
  R(X, ABS,     13, "abs",     1, call,    numbers, kept,       real,      40,   80, sum,      result, 8) \
  R(X, SQRT,    14, "sqrt",    1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, LOG,     15, "log",     1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ASIN,    16, "asin",    1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ACOS,    17, "acos",    1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ATAN,    18, "atan",    1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ASINH,   19, "asinh",   1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ACOSH,   20, "acosh",   1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, ATANH,   21, "atanh",   1, call,    inexact, kept,       common,    40,   80, smooth,   result, 8) \
  R(X, EXP,     22, "exp",     1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, SIN,     23, "sin",     1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, COS,     24, "cos",     1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, TAN,     25, "tan",     1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, SINH,    26, "sinh",    1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, COSH,    27, "cosh",    1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, TANH,    28, "tanh",    1, call,    inexact, kept,       common,    40,   80, periodic, result, 8) \
  R(X, BESSELJ, 29, "besselj", 1, ordered, inexact, to_complex, common,  8000, 8000, periodic, bessel, 0) \
  R(X, HANKEL1, 30, "hankel1", 1, ordered, inexact, to_complex, complex, 8000, 8000, periodic, bessel, 0)

#define LOCUM_EW2_TABLE(R, X)                                                                          \
  R(X, LT,       31, "lt",       2, none, reals,   kept,     boolean,   2,   2, comparison, result, 0) \
  R(X, LE,       32, "le",       2, none, reals,   kept,     boolean,   2,   2, comparison, result, 0) \
  R(X, EQ,       33, "eq",       2, none, reals,   kept,     boolean,   2,   2, comparison, result, 0) \
  R(X, NE,       34, "ne",       2, none, reals,   kept,     boolean,   2,   2, comparison, result, 0) \
  R(X, AND,      35, "and",      2, none, bits,    kept,     common,    2,   2, sum,        result, 0) \
  R(X, OR,       36, "or",       2, none, bits,    kept,     common,    2,   2, sum,        result, 0) \
  R(X, XOR,      37, "xor",      2, none, bits,    kept,     common,    2,   2, sum,        result, 0) \
  R(X, WHERE,    38, "where",    3, call, numbers, promoted, common,    2,   4, choice,     result, 0) \
  R(X, MINIMUM,  39, "minimum",  2, call, reals,   kept,     common,    2,   2, choice,     result, 0) \
  R(X, MAXIMUM,  40, "maximum",  2, call, reals,   kept,     common,    2,   2, choice,     result, 0) \
  R(X, FLOORDIV, 41, "floordiv", 2, none, reals,   kept,     common,  100, 100, stepwise,   result, 0) \
  R(X, MOD,      42, "mod",      2, none, reals,   kept,     common,  100, 100, stepwise,   result, 2) \
  R(X, FLOOR,    43, "floor",    1, call, reals,   kept,     common,    2,   2, stepwise,   result, 0) \
  R(X, CEIL,     44, "ceil",     1, call, reals,   kept,     common,    2,   2, stepwise,   result, 0) \
  R(X, ROUND,    45, "round",    1, call, reals,   kept,     common,    2,   2, stepwise,   result, 0) \
  R(X, TRUNC,    46, "trunc",    1, call, reals,   kept,     common,    2,   2, stepwise,   result, 0) \
  R(X, ATAN2,    47, "atan2",    2, call, floats,  kept,     common,   40,  40, smooth,     result, 8) \
  R(X, HYPOT,    48, "hypot",    2, call, floats,  kept,     common,   40,  40, sum,        result, 8) \
  R(X, LOG1P,    49, "log1p",    1, call, floats,  kept,     common,   40,  40, smooth,     result, 8) \
  R(X, EXPM1,    50, "expm1",    1, call, floats,  kept,     common,   40,  40, periodic,   result, 8) \
  R(X, LOG2,     51, "log2",     1, call, floats,  kept,     common,   40,  40, smooth,     result, 8) \
  R(X, LOG10,    52, "log10",    1, call, floats,  kept,     common,   40,  40, smooth,     result, 8) \
  R(X, COMPLEX,  53, "complex",  2, call, floats,  kept,     complex,   2,   4, sum,        result, 0)
/* clang-format on */

/* Applies X to each constant's suffix and its name in keys. */
#define LOCUM_EW_OPERATIONS(X) LOCUM_EW_TABLE(LOCUM_EW_ROW_NAME, X)
/* Likewise, for those that only "elementwise2" has. */
#define LOCUM_EW2_OPERATIONS(X) LOCUM_EW2_TABLE(LOCUM_EW_ROW_NAME, X)
#define LOCUM_EW_ROW_NAME(X, constant, value, name, ...) X(constant, name)

#define LOCUM_EW_ROW_VALUE(X, constant, value, ...) LOCUM_EW_##constant = (value),
#define LOCUM_EW_ROW_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
/* clang-format off */
enum {
  LOCUM_EW_TABLE(LOCUM_EW_ROW_VALUE, 0)
  LOCUM_EW2_TABLE(LOCUM_EW_ROW_VALUE, 0)
  LOCUM_EW_OPERATION_COUNT = 0 LOCUM_EW_TABLE(LOCUM_EW_ROW_ONE, 0),
  LOCUM_EW2_OPERATION_COUNT = LOCUM_EW_OPERATION_COUNT LOCUM_EW2_TABLE(LOCUM_EW_ROW_ONE, 0)
};
/* clang-format on */
#undef LOCUM_EW_ROW_VALUE
#undef LOCUM_EW_ROW_ONE

typedef struct locum_ew_step {
  int32_t operation; /* LOCUM_EW_ */
  int32_t dtype;     /* Of its value. */
  int32_t first;     /* The steps that it reads, from 0; or -1. */
  int32_t second;
  double real;
  double imag;
} locum_ew_step;

#endif /* LOCUM_TASKS_ELEMENTWISE_H */
