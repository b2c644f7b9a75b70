// Each work-group computes a tile of C, with the `sum_up` of sums_plain.cl or sums_mma.cl.
#define ROWS (A_LINES / PARTS)
#define COLUMNS (B_LINES / PARTS)
#define BAND 8  // Rows of tiles that run together, so that they share B in the cache.

#define FOR_EACH_RESULT \
  UNROLL for (int i = 0; i < DOWN / PARTS; ++i) UNROLL for (int j = 0; j < ACROSS / PARTS; ++j)

// The item's results, and where they lie in the tile.
#if PARTS == 2
INLINE int result_row(int i) { return square_a_line(i) / 2; }
INLINE int result_column(int j) { return square_b_line(j) / 2; }
INLINE element result(const Sums* sums, int i, int j, long flags) {
  const wide4 it = square(sums, i, j);
  return ELEMENT(it.x - SIGN_A * SIGN_B * it.w, SIGN_B * it.y + SIGN_A * it.z);
}
#else
INLINE int result_row(int i) { return square_a_line(i / 2) + i % 2 * PAIR_GAP; }
INLINE int result_column(int j) { return square_b_line(j / 2) + j % 2 * PAIR_GAP; }
INLINE element result(const Sums* sums, int i, int j, long flags) {
  const wide4 it = square(sums, i / 2, j / 2);
  const wide2 pair = i % 2 == 0 ? it.xy : it.zw;
  return j % 2 == 0 ? pair.x : pair.y;
}
#endif

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void run(PRODUCT_ARGUMENTS) {
  local real4 memory[STAGES * STAGE / 4] __attribute__((aligned(128)));
  if (!sealed(PRODUCT_SUM)) return;
  const uint down = (m + ROWS - 1) / ROWS;
  const uint across = (n + COLUMNS - 1) / COLUMNS;
  const uint z = (uint)get_group_id(0) / (down * across);
  const uint tile = (uint)get_group_id(0) - z * down * across;
  const uint band = tile / across / BAND * BAND;
  const uint height = min((uint)BAND, down - band);
  const long row = (long)(band + (tile - band * across) % height) * ROWS;
  const long column = (long)((tile - band * across) / height) * COLUMNS;
  const uint matrix = z / (uint)shares;
  const long first = (z - matrix * shares) * share_depth;
  const int depth = min(share_depth, k - first);

  const Operand from_a = {a, a_at + matrix * a_matrix + row * a_row + first * a_column, a_row,
                          a_column, min(m - row, (long)ROWS)};
  const Operand from_b = {b, b_at + matrix * b_matrix + column * b_column + first * b_row, b_column,
                          b_row, min(n - column, (long)COLUMNS)};
  Sums sums;
  sum_up(&from_a, &from_b, depth, (local real*)memory, &sums);

  const int last_row = from_a.count - 1;
  const int last_column = from_b.count - 1;
  const real2 beta = FACTOR(beta);
  element values[DOWN / PARTS][ACROSS / PARTS];
  FOR_EACH_RESULT values[i][j] = times(FACTOR(alpha), result(&sums, i, j, flags));
  if ((beta.x != 0 || beta.y != 0) && result_row(0) <= last_row &&
      result_column(0) <= last_column) {
    // With no branch or store between them, the loads overlap. Past the edge, an item reads its own
    // first row or column again.
    old += old_at + z * old_matrix + row * old_row + column * old_column;
    FOR_EACH_RESULT {
      const int at_row = result_row(i) <= last_row ? result_row(i) : result_row(0);
      const int at_column = result_column(j) <= last_column ? result_column(j) : result_column(0);
      values[i][j] += times(beta, load_element(old + at_row * old_row + at_column * old_column));
    }
  }
  c += c_at + z * c_matrix + row * c_row + column * c_column;
  FOR_EACH_RESULT {
    if (result_row(i) > last_row || result_column(j) > last_column) continue;
    store_element(values[i][j], c + result_row(i) * c_row + result_column(j) * c_column);
  }
  sign_receipt(receipt);
}
