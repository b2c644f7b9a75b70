// SPAN adjacent diagonals for each work-item, CHUNK rows at a time from local memory.
//
// The columns' values rotate through registers, so a step loads one column and costs three
// multiply-adds a cell: two for the recurrence, and one whose sign says whether the cell might beat
// a best. All else is in the rare path. SPAN is odd, which keeps the loads free of bank conflicts.
#define COLUMNS (ITEMS * SPAN + CHUNK)

typedef struct {
  local real4* row;  // DF, DG, norm, INVERSE
  local bound_t* row_gap;
  local real* df;
  local real* dg;
  local real* inverse;  // Negated for a restart.
  local bound_t* gap;
  local bound_t* reach;  // The largest gap of SPAN columns from here; infinite near a restart.
  int first_row;
  int first_column;
} Chunk;

enum { LENGTH, FIRST_RESTART, LAST_RESTART };

// Reads the gaps, ends the chunk before the next row that does not follow, and bounds the restarts.
void survey(const Chunk* chunk, const Side* rows, const Side* columns, int length, int width,
            bool with_columns, int pass, volatile local int* marks) {
  for (int k = get_local_id(0); k < length; k += get_local_size(0)) {
    if (k > 0 && rows->states[chunk->first_row + k] != FOLLOWS) atomic_min(marks + LENGTH, k);
  }
  for (int c = get_local_id(0); c < width + length; c += get_local_size(0)) {
    const int j = chunk->first_column + c;
    const uint state = state_of(columns, j);
    const bool wanted = with_columns && state != ABSENT;
    chunk->gap[c] = wanted ? gap_to_beat(columns, j, pass) : UNBEATABLE;
    if (state == RESTART) {
      atomic_min(marks + FIRST_RESTART, c);
      atomic_max(marks + LAST_RESTART, c);
    }
  }
}

// The group takes the dot products together, with adjacent items on adjacent diagonals. They go in
// df for a fresh row, and in dg for the first restart column that a diagonal meets.
void take_dot_products(const Chunk* chunk, const Side* rows, const Side* columns, long window,
                       int length, int width, bool fresh, int first_restart, int last_restart) {
  for (int q = get_local_id(0); q < width; q += get_local_size(0)) {
    const int j = chunk->first_column + q;
    const bool present = fresh && state_of(columns, j) != ABSENT;
    chunk->df[q] = present ? direct_cov(rows, chunk->first_row, columns, j, window) : 0;
    const int end = min(length, last_restart + 1 - q);
    int k = max(0, first_restart - q);
    while (k < end && state_of(columns, j + k) != RESTART) ++k;
    chunk->dg[q] = k < end ? direct_cov(rows, chunk->first_row + k, columns, j + k, window) : 0;
  }
}

void stage(const Chunk* chunk, const Side* rows, const Side* columns, int length, int width,
           bool fresh, int pass, int first_restart, int last_restart) {
  for (int k = get_local_id(0); k < length; k += get_local_size(0)) {
    const int i = chunk->first_row + k;
    const bool steps = k > 0 || !fresh;
    const real inverse = step_of(rows, INVERSE, i);
    chunk->row[k] = (real4)(steps ? step_of(rows, DF, i) : 0, steps ? step_of(rows, DG, i) : 0,
                            1 / inverse, inverse);
    chunk->row_gap[k] = gap_to_beat(rows, i, pass);
  }
  for (int c = get_local_id(0); c < width + length; c += get_local_size(0)) {
    const int j = chunk->first_column + c;
    const bool inside = j >= 0 && j < columns->count;
    real inverse = inside ? step_of(columns, INVERSE, j) : 0;
    chunk->df[c] = inverse != 0 ? step_of(columns, DF, j) : RAW ? INFINITY : 0;
    chunk->dg[c] = inside ? step_of(columns, DG, j) : 0;
    if (c + SPAN <= width + length) {
      bound_t reach = chunk->gap[c];
#pragma unroll
      for (int d = 1; d < SPAN; ++d) reach = looser(reach, chunk->gap[c + d]);
      for (int r = max(c, first_restart); r <= min(c + SPAN - 1, last_restart); ++r) {
        if (state_of(columns, chunk->first_column + r) == RESTART) reach = ALWAYS_BEATEN;
      }
      chunk->reach[c] = reach;
    }
    if (c >= first_restart && c <= last_restart && state_of(columns, j) == RESTART)
      inverse = -inverse;
    chunk->inverse[c] = inverse;
  }
}

// One row of an item's cells: applies restarts, and offers the cells that beat a best.
void rare_path(const Chunk* chunk, const Side* rows, const Side* columns, long window, int pass,
               int k, int first, real* cov, const real* seeds, uint* seeds_used) {
  const int i = chunk->first_row + k;
  const real row_inverse = chunk->row[k].w;
  gap_t best = chunk->row_gap[k];
  int nearest = -1;
#pragma unroll 1
  for (int d = 0; d < SPAN; ++d) {
    const int j = chunk->first_column + first + d;
    const real inverse = chunk->inverse[first + d];
    if (inverse == 0) continue;
    if (inverse < 0) {
      cov[d] = (*seeds_used >> d & 1) ? direct_cov(rows, i, columns, j, window) : seeds[d];
      *seeds_used |= 1u << d;
    }
    const gap_t gap = gap_of(cov[d], row_inverse, fabs(inverse));
    if (gap < chunk->gap[first + d]) offer(columns, j, gap, i, pass);
    if (gap < best) {
      best = gap;
      nearest = j;
    }
  }
  if (nearest >= 0) offer(rows, i, best, nearest, pass);
}

kernel void run(SWEEP_ARGUMENTS) {
  local real4 row[CHUNK];
  local real df[COLUMNS], dg[COLUMNS], inverse[COLUMNS];
  local bound_t row_gap[CHUNK], gap[COLUMNS], reach[COLUMNS];
  local int marks[3];
  const bool intact = SWEEP_SEALED;
  const long base = intact ? BATCH_BASE : 0;
  const Side rows = SIDE(a, base);
  const Side columns = SIDE(b, base);
  const int width = get_local_size(0) * SPAN;
  const int ours = get_local_id(0) * SPAN;
  Tile tile = {0, 0, 0};
  if (intact)
    tile = tile_of(width, rows.count, columns.count, min_diagonal, tile_rows, tiles, bands);

  real cov[SPAN], seeds[SPAN], spilled[SPAN];
#pragma unroll
  for (int d = 0; d < SPAN; ++d) cov[d] = 0;
  int next = tile.row;
  while (next < tile.row_end && rows.states[next] == ABSENT) ++next;
  while (next < tile.row_end) {
    const Chunk chunk = {row, row_gap, df, dg, inverse, gap, reach, next, next + tile.diagonal};
    const bool fresh = next == tile.row || rows.states[next] == RESTART;
    const int most = min(CHUNK, tile.row_end - next);
    if (get_local_id(0) == 0) {
      marks[LENGTH] = most;
      marks[FIRST_RESTART] = COLUMNS;
      marks[LAST_RESTART] = -1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    survey(&chunk, &rows, &columns, most, width, with_columns, pass, marks);
    barrier(CLK_LOCAL_MEM_FENCE);
    const int length = marks[LENGTH];
    const int first_restart = marks[FIRST_RESTART], last_restart = marks[LAST_RESTART];
    const bool seeded = fresh || last_restart >= 0;
    if (seeded) {
      take_dot_products(&chunk, &rows, &columns, window, length, width, fresh, first_restart,
                        last_restart);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (seeded) {
#pragma unroll
      for (int d = 0; d < SPAN; ++d) {
        if (fresh) cov[d] = df[ours + d];
        seeds[d] = dg[ours + d];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    stage(&chunk, &rows, &columns, length, width, fresh, pass, first_restart, last_restart);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint seeds_used = 0;
    real held_df[SPAN], held_dg[SPAN], held_inverse[SPAN];
#pragma unroll
    for (int d = 0; d < SPAN - 1; ++d) {
      held_df[d] = df[ours + d];
      held_dg[d] = dg[ours + d];
      held_inverse[d] = inverse[ours + d];
    }
    // An item whose diagonals have left the block has nothing to do.
    const int steps = min(length, columns.count - chunk.first_column - ours);
    for (int block = 0; block < steps; block += SPAN) {
#pragma unroll
      for (int s = 0; s < SPAN; ++s) {
        const int k = block + s;
        if (k >= steps) break;
        const int newest = (s + SPAN - 1) % SPAN;
        held_df[newest] = df[ours + k + SPAN - 1];
        held_dg[newest] = dg[ours + k + SPAN - 1];
        held_inverse[newest] = inverse[ours + k + SPAN - 1];
        const real4 values = row[k];
        const bound_t bound = looser(row_gap[k], reach[ours + k]);
        if (!RAW || s > 0 || k > 0 || !fresh) {
#pragma unroll
          for (int d = 0; d < SPAN; ++d) {
            const int held = (s + d) % SPAN;
            cov[d] = advanced(cov[d], values.x, values.y, held_df[held], held_dg[held]);
          }
        }
#if RAW
        int least = INT_MAX;
#pragma unroll
        for (int d = 0; d < SPAN; ++d) least = min(least, top_word(cov[d]));
        const bool promising = least < bound;
#else
        const real bar = values.z - bound * values.z;
        int signs = -1;
#pragma unroll
        for (int d = 0; d < SPAN; ++d)
          signs &= top_word(cov[d] * held_inverse[(s + d) % SPAN] - bar);
        const bool promising = signs >= 0;
#endif
        if (promising) {
#pragma unroll
          for (int d = 0; d < SPAN; ++d) spilled[d] = cov[d];
          rare_path(&chunk, &rows, &columns, window, pass, k, ours + k, spilled, seeds,
                    &seeds_used);
#pragma unroll
          for (int d = 0; d < SPAN; ++d) cov[d] = spilled[d];
        }
      }
    }
    next += length;
    while (next < tile.row_end && rows.states[next] == ABSENT) ++next;
  }
  if (intact) sign_receipt(receipt);
}
