// A diagonal for each work-item, straight from global memory. Right at any group size.
kernel void run(SWEEP_ARGUMENTS) {
  if (!SWEEP_SEALED) return;
  const long base = BATCH_BASE;
  const Side rows = SIDE(a, base);
  const Side columns = SIDE(b, base);
  const Tile tile = TILE(get_local_size(0));
  const int diagonal = tile.diagonal + (int)get_local_id(0);
  const int first = max(tile.row, -diagonal);
  const int end = min(tile.row_end, columns.count - diagonal);
  real cov = 0;
  for (int i = first; i < end; ++i) {
    const int j = i + diagonal;
    const uint state = min(rows.states[i], columns.states[j]);
    if (state == ABSENT) continue;
    if (state == RESTART || i == first) {
      cov = direct_cov(&rows, i, &columns, j, window);
    } else {
      cov = advanced(cov, step_of(&rows, DF, i), step_of(&rows, DG, i), step_of(&columns, DF, j),
                     step_of(&columns, DG, j));
    }
    const gap_t gap = gap_of(cov, step_of(&rows, INVERSE, i), step_of(&columns, INVERSE, j));
    if (gap < gap_to_beat(&rows, i, pass)) offer(&rows, i, gap, j, pass);
    if (with_columns && gap < gap_to_beat(&columns, j, pass)) offer(&columns, j, gap, i, pass);
  }
  sign_receipt(receipt);
}
