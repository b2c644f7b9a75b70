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
 * complex as it is, except where noted. X takes the constant's suffix, and the name in keys. */
#define LOCUM_EW_OPERATIONS(X)                                               \
  X(ARRAY, "array")   /* The element of operand number `first`. */           \
  X(SCALAR, "scalar") /* `real` and `imag`, which its type holds exactly. */ \
  X(ADD, "add")       /* Either value may be real, and then stays so. */     \
  X(SUB, "sub")       /* Likewise. */                                        \
  X(MUL, "mul")       /* Likewise. */                                        \
  X(DIV, "div")       /* The divisor may be real. */                         \
  X(POW, "pow")       /* The last operation with two values. */              \
  X(CAST, "cast")     /* To any type, but never from complex to real. */     \
  X(NEG, "neg")                                                              \
  X(CONJ, "conj") /* Complex only. */                                        \
  X(REAL, "real") /* From complex to real. */                                \
  X(IMAG, "imag") /* Likewise. */                                            \
  X(ARG, "arg")   /* Likewise. */                                            \
  X(ABS, "abs")   /* From complex or real, to real. */                       \
  X(SQRT, "sqrt")                                                            \
  X(LOG, "log")                                                              \
  X(ASIN, "asin")                                                            \
  X(ACOS, "acos")                                                            \
  X(ATAN, "atan")                                                            \
  X(ASINH, "asinh")                                                          \
  X(ACOSH, "acosh")                                                          \
  X(ATANH, "atanh")                                                          \
  X(EXP, "exp")                                                              \
  X(SIN, "sin")                                                              \
  X(COS, "cos")                                                              \
  X(TAN, "tan")                                                              \
  X(SINH, "sinh")                                                            \
  X(COSH, "cosh")                                                            \
  X(TANH, "tanh")                                                            \
  X(BESSELJ, "besselj") /* Complex only. The order is in `real`. */          \
  X(HANKEL1, "hankel1") /* Likewise. */

#define LOCUM_EW_CONSTANT(constant, name) LOCUM_EW_##constant,
enum { LOCUM_EW_OPERATIONS(LOCUM_EW_CONSTANT) LOCUM_EW_OPERATION_COUNT };
#undef LOCUM_EW_CONSTANT

typedef struct locum_ew_step {
  int32_t operation; /* LOCUM_EW_ */
  int32_t dtype;     /* Of its value: LOCUM_F32, _F64, _C64 or _C128. */
  int32_t first;     /* The steps that it reads, from 0; or -1. */
  int32_t second;
  double real;
  double imag;
} locum_ew_step;

#endif /* LOCUM_TASKS_ELEMENTWISE_H */
