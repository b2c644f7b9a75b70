// Each work-item computes 4 x 4 elements straight from global memory, in a group of any size. With
// ADD_SHARES, it adds up the shares that an earlier launch left in A: k of them, a_column apart,
// with their columns b_column apart.
INLINE real4 load_four(global const real* from, long4 at) {
  return (real4)(from[at.x], from[at.y], from[at.z], from[at.w]);
}

INLINE void spread(real4 four, real* to) {
  to[0] = four.x;
  to[1] = four.y;
  to[2] = four.z;
  to[3] = four.w;
}

kernel void run(PRODUCT_ARGUMENTS) {
  if (!sealed(PRODUCT_SUM)) return;
  const long across = (n + 3) / 4;
  const long down = (m + 3) / 4;
  // Mesa prints a warning for get_global_id, and for an array that starts as a constant.
  const long item = (long)get_group_id(0) * get_local_size(0) + get_local_id(0);
  const long band = item / across;
  const long z = min(band / down, results - 1);
  const long matrix = z / shares;
  const long first = (z - matrix * shares) * share_depth;
  // An item past the end gets rows past the last, and no depth.
  const long row = (band - z * down) * 4;
  const int depth = row < m ? min(share_depth, k - first) : 0;
  // An item's columns are spread out, so that its neighbours read and write next to it.
  const long column = item - band * across;

  // Past the edge an item repeats the last row or column, and does not store it.
  const bool adding = (flags & ADD_SHARES) != 0;
  const long4 rows = min(row + (long4)(0, 1, 2, 3), (long4)(m - 1)) * a_row;
  const long4 columns = min(column + (long4)(0, 1, 2, 3) * across, (long4)(n - 1)) * b_column;
  a += a_at + matrix * a_matrix + first * a_column;
  b += b_at + matrix * b_matrix + first * b_row;
  real4 re[4], im[4];  // By columns.
  UNROLL for (int j = 0; j < 4; ++j) re[j] = im[j] = 0;
  const long offsets[4] = {columns.x, columns.y, columns.z, columns.w};
#pragma unroll STEPS
  for (int p = 0; p < (adding ? depth : 0); ++p, a += a_column) {
    UNROLL for (int j = 0; j < 4; ++j) {
      re[j] += load_four(a + offsets[j], rows);
      if (PARTS == 2) im[j] += load_four(a + offsets[j] + 1, rows);
    }
  }
#pragma unroll STEPS
  for (int p = 0; p < (adding ? 0 : depth); ++p, a += a_column, b += b_row) {
    const real4 a_re = load_four(a, rows);
    const real4 a_im = PARTS == 2 ? load_four(a + 1, rows) * SIGN_A : 0;
    UNROLL for (int j = 0; j < 4; ++j) {
      const real b_re = b[offsets[j]];
      re[j] += a_re * b_re;
      if (PARTS == 1) continue;
      const real b_im = b[offsets[j] + 1] * SIGN_B;
      re[j] -= a_im * b_im;
      im[j] += a_re * b_im;
      im[j] += a_im * b_re;
    }
  }

  real sums[2][16];  // Without unrolling it is indexed at run time, so it is kept apart.
  UNROLL for (int j = 0; j < 4; ++j) {
    spread(re[j], sums[0] + 4 * j);
    if (PARTS == 2) spread(im[j], sums[1] + 4 * j);
  }
  const real2 alpha = FACTOR(alpha), beta = FACTOR(beta);
  const int height = clamp(m - row, 0L, 4L);
  old += old_at + z * old_matrix + row * old_row;
  c += c_at + z * c_matrix + row * c_row;
#pragma unroll STEPS
  for (int t = 0; t < 16; t += 4) {
    const long j = column + t / 4 * across;
#pragma unroll STEPS
    for (int i = 0; i < 4; ++i) {
      if (i >= height || j >= n) continue;
      element value = times(alpha, ELEMENT(sums[0][t + i], sums[1][t + i]));
      if (beta.x != 0 || beta.y != 0) {
        const element kept = times(beta, load_element(old + i * old_row + j * old_column));
        value = k == 0 ? kept : value + kept;
      }
      store_element(value, c + i * c_row + j * c_column);
    }
  }
  sign_receipt(receipt);
}
