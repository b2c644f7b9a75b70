/* The tasks of the kernel "reduce".
 *
 * A program's key is FOLD/X/W, or dot/X,Y/W. X and Y are the operands' dtypes, and W is the one
 * that their elements are converted to first: i64 (which wraps, and serves u64 too), f32, f64, c64
 * or c128; or for the fold "extreme", X itself.
 *
 *   0  results  write  [outer][inner], or u64 [outer][inner][pieces][LOCUM_REDUCE_WORDS]
 *   1  x        read   [outer][inner][length]
 *   2  y        read   The same, for dot only.
 *
 * Each line x[o][i] is reduced. If span is 0, write its result, in the dtype of operand 0. If not,
 * cut it into pieces of span elements, the last perhaps shorter or the only one empty, and write
 * the state of each. The last two axes of the states are dense.
 *
 * The tree. If the task asks for it, add in exactly this order, in W, with +0 in place of each
 * element that is skipped or past the end:
 *   - In a block of DEPTH * LANES elements, lane j starts at +0 and adds elements j, j + LANES, ...
 *   - In a section of SECTION elements, neighbouring blocks are added in pairs, lane by lane, and
 *     those sums in pairs, until one is left. Then lane j adds lane j + h, for each h from
 *     LANES / 2 down to 1, halving.
 *   - Sections are added in pairs, as blocks are.
 * Elsewhere the order is free, but no element may pass through more than 64 roundings.
 *
 * The kernel "reduce2" has those tasks, the operation STD, and reductions of an expression. For one
 * of those, the key goes on with ':' and the expression's key, and the parameters with its steps,
 * as in elementwise.h. X is the expression's type, or i8 for bool. Operands 1 and up are its
 * arrays, all of one shape [outer][inner][length]. If the key has ":axes" before that, several axes
 * may stand in place of the last. A line is then `count` of their elements from `first` on, in C
 * order.
 */
#ifndef LOCUM_TASKS_REDUCE_H
#define LOCUM_TASKS_REDUCE_H

#include <stdint.h>

#define LOCUM_REDUCE_KERNEL "reduce"
#define LOCUM_REDUCE2_KERNEL "reduce2"

enum { LOCUM_REDUCE_LANES = 32, LOCUM_REDUCE_DEPTH = 16, LOCUM_REDUCE_SECTION = 16384 };

/* Neither the lines of a task, nor the elements behind one result or state, are more than this. */
#define LOCUM_REDUCE_MOST (1 << 30)

/* Each with its fold. With skip_nan, ARGMIN and ARGMAX give -1 for a line of nothing but NaN. */
enum {
  LOCUM_REDUCE_SUM,    /* sum */
  LOCUM_REDUCE_PROD,   /* prod */
  LOCUM_REDUCE_MIN,    /* extreme */
  LOCUM_REDUCE_MAX,    /* extreme */
  LOCUM_REDUCE_ARGMIN, /* extreme */
  LOCUM_REDUCE_ARGMAX, /* extreme */
  LOCUM_REDUCE_MEAN,   /* sum; W is i64 only if span is not 0 */
  LOCUM_REDUCE_VAR,    /* moments */
  LOCUM_REDUCE_NORM,   /* squares */
  LOCUM_REDUCE_DOT,    /* dot */
  LOCUM_REDUCE_VDOT,   /* dot */
  LOCUM_REDUCE_STD     /* moments */
};

typedef struct locum_reduce_params {
  int32_t operation;
  int32_t work_type; /* W */
  int32_t skip_nan;
  int32_t tree; /* Only with the fold "sum" and one line, and a span of at least SECTION. */
  int64_t ddof;
  int64_t span; /* 0, or a power of two. */
  /* Without an expression, if count is not 0, x and y have any rank, and the one line is their
   * elements from first on, in C order. Only the last resort gets such a task, and only in the
   * host's process. */
  int64_t first;
  int64_t count;
} locum_reduce_params;

/* A state. WHOLE is an int64. Each other word has one real number of W's precision, or one integer,
 * in its first bytes. Bytes that are not named here may hold anything.
 *
 *   sum, dot  VALUE is the sum of WHOLE elements.
 *   prod      The product is VALUE * 2^WHOLE, so that it never overflows on the way.
 *   extreme   VALUE is the element, and WHOLE its index in the piece. That is 0 if all are skipped.
 *   moments   WHOLE elements have the mean VALUE + REST, and their squared distances from it sum to
 *             SQUARES.
 *   squares   The norm is VALUE * sqrt(SQUARES), where VALUE is a power of two.
 *
 * A sum, mean or variance may be in range though a sum on the way to it is not. So a plugin may
 * divide by SCALE where it would overflow, and say so with flags that it adds to WHOLE:
 *
 *   sum, dot  SCALED if VALUE is divided by SCALE, and SCALED_IMAG if VALUE_IMAG is. In the tree,
 *             a sum is scaled if it would not be finite, or if either of its terms is scaled.
 *   moments   SCALED if the state is that of the elements divided by SCALE.
 *
 * A plugin that never does so is right too, and gives infinity or NaN there. */
enum {
  LOCUM_REDUCE_WHOLE,
  LOCUM_REDUCE_SQUARES,
  LOCUM_REDUCE_VALUE,
  LOCUM_REDUCE_REST,
  LOCUM_REDUCE_VALUE_IMAG,
  LOCUM_REDUCE_REST_IMAG,
  LOCUM_REDUCE_WORDS
};

#define LOCUM_REDUCE_SCALE 18446744073709551616.0 /* 2^64 */
#define LOCUM_REDUCE_SCALED (INT64_C(1) << 32)
#define LOCUM_REDUCE_SCALED_IMAG (INT64_C(1) << 33)

#endif /* LOCUM_TASKS_REDUCE_H */
