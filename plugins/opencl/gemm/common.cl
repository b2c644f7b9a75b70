// What GEMM's kernels share. An element is PARTS reals, and offsets and steps count reals.
//
// The depth is cut into `shares`, and result z is share z % shares of matrix z / shares.
#define MATRIX_ARGUMENTS(x) x, long x##_at, long x##_matrix, long x##_row, long x##_column
#define PRODUCT_ARGUMENTS                                                                         \
  global const real *MATRIX_ARGUMENTS(a), global const real *MATRIX_ARGUMENTS(b),                 \
      global real *MATRIX_ARGUMENTS(c), global const real *MATRIX_ARGUMENTS(old), long m, long n, \
      long k, long results, long shares, long share_depth, long flags, ulong alpha_re,            \
      ulong alpha_im, ulong beta_re, ulong beta_im, RECEIPT_ARGUMENTS

#define MATRIX_SUM(x) ((ulong)x##_at + x##_matrix + x##_row + x##_column)
#define PRODUCT_SUM                                                                        \
  (MATRIX_SUM(a) + MATRIX_SUM(b) + MATRIX_SUM(c) + MATRIX_SUM(old) + m + n + k + results + \
   shares + share_depth + flags + alpha_re + alpha_im + beta_re + beta_im)

#define INLINE __attribute__((always_inline)) static inline
#define UNROLL _Pragma("unroll")

// A factor arrives as its bits.
#if F64
#define FACTOR(x) ((real2)(as_double(x##_re), as_double(x##_im)))
#else
#define FACTOR(x) ((real2)(as_float((uint)x##_re), as_float((uint)x##_im)))
#endif

// Of the imaginary parts.
#define SIGN_A ((real)((flags & CONJUGATE_A) != 0 ? -1 : 1))
#define SIGN_B ((real)((flags & CONJUGATE_B) != 0 ? -1 : 1))

#if PARTS == 2
typedef real2 element;
#define ELEMENT(re, im) ((real2)((real)(re), (real)(im)))

INLINE void store_element(real2 value, global real* to) {
  to[0] = value.x;
  to[1] = value.y;
}

// A real factor scales each part alone, so that 1 leaves an infinity as it is.
INLINE real2 times(real2 factor, real2 value) {
  const real2 scaled = factor.x * value;
  return factor.y == 0 ? scaled : scaled + factor.y * (real2)(-value.y, value.x);
}
#else
typedef real element;
#define ELEMENT(re, im) ((real)(re))

INLINE void store_element(real value, global real* to) { *to = value; }
INLINE real times(real2 factor, real value) { return factor.x * value; }
#endif

INLINE element load_element(global const real* from) { return ELEMENT(from[0], from[1]); }
