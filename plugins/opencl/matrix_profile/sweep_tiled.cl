// SPAN adjacent diagonals for each work-item, CHUNK rows at a time from local memory.
//
// An item takes SPAN rows in one stride, without a branch. The columns' values rotate through
// registers, so a row loads one column and costs three multiply-adds a cell: two for the
// recurrence, and one whose sign says whether the cell might beat a best. If one might, or there is
// a restart, the item takes the stride again with care. SPAN is odd, which keeps the loads free of
// bank conflicts, and divides CHUNK.
#define COLUMNS (ITEMS * SPAN + CHUNK)
#define SEEDED (CHUNK / SPAN)  // The most restart columns that get seeds.

typedef struct {
  local real4* row;  // DF, DG, norm, INVERSE
  local bound_t* row_gap;
  local real* df;  // For a restart, its number among the chunk's restarts.
  local real* dg;
  local real* inverse;  // Negated for a restart.
  local bound_t* gap;
  local bound_t* row_reach;  // The loosest of each SPAN gaps.
  local bound_t* reach;      // The same for columns; always beaten if one is a restart.
  local real* seeds;         // [rows][seeded]: the dot products with the first restart columns.
  int first_row;
  int first_column;
  bool fresh;  // Whether the first row has dot products, and takes no step.
  int seeded;
} Chunk;

// The rows before the next that does not follow; the number of restart columns; the first of them.
enum { LENGTH, RESTARTS, RESTART_AT, MARKS = RESTART_AT + SEEDED };

void stage_rows(const Chunk* chunk, const Side* rows, int most, int pass,
                volatile local int* marks) {
  for (int k = get_local_id(0); k < CHUNK; k += get_local_size(0)) {
    const int i = chunk->first_row + min(k, most - 1);
    const bool counts = k == 0 || (k < most && rows->states[i] == FOLLOWS);
    if (!counts && k <= most) atomic_min(marks + LENGTH, k);
    const real inverse = step_of(rows, INVERSE, i);
    chunk->row[k] = (real4)(step_of(rows, DF, i), step_of(rows, DG, i), 1 / inverse, inverse);
    chunk->row_gap[k] = counts ? gap_to_beat(rows, i, pass) : UNBEATABLE;
  }
}

// The first loop has no branch, so that all its loads are in flight together.
void stage_columns(const Chunk* chunk, const Side* columns, int count, bool wanted, int pass,
                   volatile local int* marks) {
  const int items = get_local_size(0);
  for (int first = get_local_id(0); first < count; first += IN_FLIGHT * items) {
    uint state[IN_FLIGHT];
    real df[IN_FLIGHT], dg[IN_FLIGHT], inverse[IN_FLIGHT];
    bound_t gap[IN_FLIGHT];
#pragma unroll
    for (int n = 0; n < IN_FLIGHT; ++n) {
      const int j = clamp(chunk->first_column + first + n * items, 0, columns->count - 1);
      state[n] = columns->states[j];
      df[n] = step_of(columns, DF, j);
      dg[n] = step_of(columns, DG, j);
      inverse[n] = step_of(columns, INVERSE, j);
#if PLAIN_READS
      gap[n] = gap_to_beat(columns, wanted ? j : 0, pass);
#else  // Here the read is an atomic, and those of a whole join would queue for one word.
      gap[n] = wanted ? gap_to_beat(columns, j, pass) : UNBEATABLE;
#endif
    }
#pragma unroll
    for (int n = 0; n < IN_FLIGHT; ++n) {
      const int c = first + n * items, j = chunk->first_column + c;
      if (c >= count) break;
      const bool present = j >= 0 && j < columns->count && state[n] != ABSENT;
      if (present && (state[n] == RESTART || j == 0)) {
        const int number = atomic_inc(marks + RESTARTS);
        if (number < SEEDED) marks[RESTART_AT + number] = c;
        df[n] = number;
        inverse[n] = -inverse[n];
      }
      chunk->df[c] = present ? df[n] : NO_COV;
      chunk->dg[c] = present ? dg[n] : 0;
      chunk->inverse[c] = present ? inverse[n] : 0;
      chunk->gap[c] = present && wanted ? gap[n] : UNBEATABLE;
    }
  }
}

void find_reaches(const Chunk* chunk, int count) {
  for (int group = get_local_id(0); group < count / SPAN; group += get_local_size(0)) {
    bound_t reach = UNBEATABLE;
    EACH(d) {
      const int c = group * SPAN + d;
      reach = top_word(chunk->inverse[c]) < 0 ? ALWAYS_BEATEN : looser(reach, chunk->gap[c]);
    }
    chunk->reach[group] = reach;
  }
  for (int group = get_local_id(0); group < CHUNK / SPAN; group += get_local_size(0)) {
    bound_t reach = group == 0 && chunk->fresh ? ALWAYS_BEATEN : UNBEATABLE;
    EACH(d) reach = looser(reach, chunk->row_gap[group * SPAN + d]);
    chunk->row_reach[group] = reach;
  }
}

// One item at a time would meet a restart column, so the group takes its dot products beforehand.
void sow_seeds(const Chunk* chunk, const Side* rows, const Side* columns, long window, int length,
               volatile local int* marks) {
  for (int cell = get_local_id(0); cell < chunk->seeded * length; cell += get_local_size(0)) {
    const int number = cell / length, k = cell % length;
    chunk->seeds[k * chunk->seeded + number] =
        direct_cov(rows, chunk->first_row + k, columns,
                   chunk->first_column + marks[RESTART_AT + number], window);
  }
}

// Row k of an item's cells, whose first column is c: applies restarts, and offers what beats a
// best.
void careful_row(const Chunk* chunk, const Side* rows, const Side* columns, long window, int pass,
                 int k, int c, real* cov) {
  const int i = chunk->first_row + k, j = chunk->first_column + c;
  const real4 row = chunk->row[k];
  real inverse[SPAN];
  EACH(d) inverse[d] = chunk->inverse[c + d];
  if (k > 0 || !chunk->fresh) {
    uint restarts = 0;
    EACH(d) {
      cov[d] = advanced(cov[d], row.x, row.y, chunk->df[c + d], chunk->dg[c + d]);
      restarts |= top_word(inverse[d]) < 0 ? 1u << d : 0u;
    }
    while (restarts != 0) {
      const int at = 31 - clz(restarts);
      const int number = (int)chunk->df[c + at];
      const real seed = number < chunk->seeded ? chunk->seeds[k * chunk->seeded + number]
                                               : direct_cov(rows, i, columns, j + at, window);
      EACH(d) cov[d] = d == at ? seed : cov[d];
      restarts ^= 1u << at;
    }
  }

  const bound_t row_gap = chunk->row_gap[k];
  gap_t gaps[SPAN];
  uint hits = 0;
  EACH(d) {
    gaps[d] = gap_of(cov[d], row.w, fabs(inverse[d]));
    hits |=
        gaps[d] < looser(row_gap, chunk->gap[c + d]) && top_word(inverse[d]) != 0 ? 1u << d : 0u;
  }
  gap_t best = row_gap;
  int nearest = -1;
  while (hits != 0) {
    const int at = 31 - clz(hits);
    gap_t gap = 0;
    EACH(d) gap = d == at ? gaps[d] : gap;
    if (gap < chunk->gap[c + at]) offer(columns, j + at, gap, i, pass);
    if (RANKED && gap < best) {
      offer(rows, i, gap, j + at, pass);
    } else if (gap < best) {
      best = gap;
      nearest = j + at;
    }
    hits ^= 1u << at;
  }
  if (nearest >= 0) offer(rows, i, best, nearest, pass);
}

typedef struct {
  real df[SPAN], dg[SPAN], inverse[SPAN];
} Held;

void hold(const Chunk* chunk, int c, Held* held, int place) {
  held->df[place] = chunk->df[c];
  held->dg[place] = chunk->dg[c];
  held->inverse[place] = chunk->inverse[c];
}

// SPAN rows from k, whose first column is c. Returns whether any cell might beat `bound`.
bool quick_stride(const Chunk* chunk, int k, int c, bound_t bound, Held* held, real* cov) {
  const real least_correlation = 1 - (real)bound;
  int summary = RAW ? INT_MAX : -1;
  EACH(s) {
    hold(chunk, c + s + SPAN - 1, held, (s + SPAN - 1) % SPAN);
    const real4 row = chunk->row[k + s];
    const real bar = least_correlation * row.z;
    EACH(d) {
      const int at = (s + d) % SPAN;
      cov[d] = advanced(cov[d], row.x, row.y, held->df[at], held->dg[at]);
      summary = RAW ? min(summary, top_word(cov[d]))
                    : summary & top_word(cov[d] * held->inverse[at] - bar);
    }
  }
  return bound == ALWAYS_BEATEN || (RAW ? summary < bound : summary >= 0);
}

void sweep_chunk(const Chunk* chunk, const Side* rows, const Side* columns, long window, int pass,
                 int length, real* cov) {
  const int item = get_local_id(0), ours = item * SPAN;
  // An item whose diagonals have left the block has nothing to do.
  const int steps = min(length, columns->count - chunk->first_column - ours);
  if (chunk->fresh && steps > 0) {
    start_afresh(rows, chunk->first_row, columns, chunk->first_column + ours, window, NO_COV, cov);
  }
  Held held;
  EACH(d) hold(chunk, ours + d, &held, d);
  for (int stride = 0, k = 0; k < steps; ++stride, k += SPAN) {
    const bound_t bound = looser(chunk->row_reach[stride], looser(chunk->reach[item + stride],
                                                                  chunk->reach[item + stride + 1]));
    real before[SPAN];
    EACH(d) before[d] = cov[d];
    if (!quick_stride(chunk, k, ours + k, bound, &held, cov)) continue;
    EACH(d) cov[d] = before[d];
#pragma unroll 1
    for (int row = k; row < min(k + SPAN, steps); ++row) {
      careful_row(chunk, rows, columns, window, pass, row, ours + row, cov);
    }
    // Loading these again frees their registers for the careful rows.
    EACH(d) hold(chunk, ours + k + SPAN + min(d, SPAN - 2), &held, d);
  }
}

kernel void run(SWEEP_ARGUMENTS) {
  local real4 row[CHUNK];
  local real df[COLUMNS], dg[COLUMNS], inverse[COLUMNS], seeds[SEEDS * CHUNK];
  local bound_t row_gap[CHUNK], gap[COLUMNS], row_reach[CHUNK / SPAN], reach[COLUMNS / SPAN];
  local int marks[MARKS];
  const bool intact = SWEEP_SEALED;
  const long base = intact ? BATCH_BASE : 0;
  const Side rows = SIDE(a, base);
  const Side columns = SIDE(b, base);
  const int width = get_local_size(0) * SPAN;
  Tile tile = {0, 0, 0};
  if (intact) tile = TILE(width);

  real cov[SPAN];
  EACH(d) cov[d] = 0;
  int next = tile.row;
  while (next < tile.row_end && rows.states[next] == ABSENT) ++next;
  while (next < tile.row_end) {
    Chunk chunk = {row,
                   row_gap,
                   df,
                   dg,
                   inverse,
                   gap,
                   row_reach,
                   reach,
                   seeds,
                   next,
                   next + tile.diagonal,
                   next == tile.row || rows.states[next] == RESTART};
    if (get_local_id(0) == 0) {
      marks[LENGTH] = CHUNK;
      marks[RESTARTS] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    stage_rows(&chunk, &rows, tile.row_end - next, pass, marks);
    stage_columns(&chunk, &columns, width + CHUNK, with_columns, pass, marks);
    barrier(CLK_LOCAL_MEM_FENCE);
    // The more restart columns, the fewer rows have room for their seeds.
    chunk.seeded = min(marks[RESTARTS], SEEDED);
    const int length = min(marks[LENGTH], SEEDS * CHUNK / SPAN / max(chunk.seeded, 1) * SPAN);
    find_reaches(&chunk, width + CHUNK);
    sow_seeds(&chunk, &rows, &columns, window, length, marks);
    barrier(CLK_LOCAL_MEM_FENCE);
    sweep_chunk(&chunk, &rows, &columns, window, pass, length, cov);
    next += length;
    while (next < tile.row_end && rows.states[next] == ABSENT) ++next;
  }
  if (intact) sign_receipt(receipt);
}
