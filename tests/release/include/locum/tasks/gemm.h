/* The task of the kernel "gemm": C = alpha A B + beta C, for each matrix of a batch.
 *
 * The programs are "f32", "f64", "c64" and "c128", and every operand has the program's type.
 *   0  A      [batch][m][k]  read
 *   1  B      [batch][k][n]  read
 *   2  C      [batch][m][n]  write, and read too if beta is not 0 and there is no operand 3
 *   3  old C  [batch][m][n]  read   Optional. Beta multiplies this, in place of C.
 *
 * A transpose is already in the strides, which may be anything. Of C's last two axes, the second
 * has the smaller stride where both are longer than 1. C overlaps nothing.
 *
 * Any length may be 0. If alpha is 0 then so is k, and the other way round. If beta is 0, the old
 * C is not read. The error of an element may be that of a sum of its terms in any order.
 */
#ifndef LOCUM_TASKS_GEMM_H
#define LOCUM_TASKS_GEMM_H

#include <stdint.h>

#define LOCUM_GEMM_KERNEL "gemm"

enum { LOCUM_GEMM_A, LOCUM_GEMM_B, LOCUM_GEMM_C, LOCUM_GEMM_OLD_C };

typedef struct locum_gemm_params {
  double alpha[2]; /* The real and imaginary parts, exact in the program's type. */
  double beta[2];
  int32_t conjugate_a; /* 1 to conjugate each element of A. Always 0 for a real type. */
  int32_t conjugate_b;
} locum_gemm_params;

#endif /* LOCUM_TASKS_GEMM_H */
