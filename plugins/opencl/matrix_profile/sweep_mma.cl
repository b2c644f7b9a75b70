// The sweep on f64 matrix units: a warp takes 512 diagonals, with one product for 128 cells.
//
// At step t the cells are those of 32 adjacent rows, t + b, with 16 streams of columns, t + 32 a.
// One step of the recurrence is then an outer product of depth 2, and the units work at depth 4.
// The spare depth does the test. A cell holds its excess,
//   cov - (1 - bound) * norm[i] * norm[j],
// so each step adds back the last cell's bar and takes off the next. Only a cell whose excess is
// not negative can beat a best. Its stream is then turned, through local memory, to a cell a lane.
//
// A run of rows is swept on its own. Row b reaches the run's first after 31 - b steps. Until then
// its steps are zero, and it holds the dot product that it will need.
#define PRODUCTS 4  // In a step.
#define STRIDE 8    // Steps that share a bound and a test.

// Lane 4 g + t holds rows 8 t to 8 t + 7 of the streams g and g + 8. Product q has the rows that
// are q more than a multiple of 4, so a step's rows are mostly the last step's, moved one along.
#define quad() ((int)((uint)lane() / 4))
#define depth() ((int)((uint)lane() % 4))
typedef struct {
  double4 of[PRODUCTS];
} Cells;

// A cell with an absent column holds minus infinity, which no step changes.
Cells first_cells(const Run* run) {
  real seeds[2][SPAN];
  EACH_OF(n, 2) {
    const int j = run->first_column + LANES * (quad() + 8 * n) + 24 - 8 * depth();
    start_afresh(&run->rows, run->first_row, &run->columns, j, run->window, -INFINITY, seeds[n]);
  }
  Cells cells;
  EACH_OF(q, PRODUCTS) {
    cells.of[q] = (double4)(seeds[0][7 - q], seeds[0][3 - q], seeds[1][7 - q], seeds[1][3 - q]);
  }
  return cells;
}

// Where this lane finds its factors for the first step of a period. By depth, a column's and a
// row's are: DF and DG; DG and DF; the norms; and the norms of the step before.
typedef struct {
  local const double* columns[2];
  local const int* bounds[2];
  local const double* rows;
} Factors;

Factors factors_for(local Tables* tables, int period) {
  local const Segment* segment = tables->segment;
  local const Rows* rows = &tables->rows;
  local const double* columns = depth() == 0   ? segment->df
                                : depth() == 1 ? segment->dg
                                               : segment->norm + 3 - depth();
  Factors factors;
  EACH_OF(n, 2) {
    const int slot = slot_of(period + quad() + 8 * n);
    factors.columns[n] = columns + slot * (int)(sizeof(Segment) / sizeof(double));
    factors.bounds[n] = tables->column_bound[slot];
  }
  factors.rows = PRODUCTS * quad() + (depth() == 0   ? rows->dg + 1
                                      : depth() == 1 ? rows->df + 1
                                                     : rows->norm + 3 - depth());
  return factors;
}

// What the two streams' factors are multiplied by: 1, 1, bound - 1 and 1 - bound, by depth.
// A stream's bound is the loosest of all the rows and columns that it meets in the stride.
double2 weights_for(local Tables* tables, const Factors* factors, int t) {
  local const int* rows = tables->row_bound + t + lane();
  int2 bounds = warp_max(&tables->desk, max(rows[1], rows[STRIDE]));
  EACH_OF(n, STRIDE / 4) {
    const int4 upper = ((local const int4*)(factors->bounds[0] + t))[n];
    const int4 lower = ((local const int4*)(factors->bounds[1] + t))[n];
    bounds.x = max(max(max(max(bounds.x, upper.x), upper.y), upper.z), upper.w);
    bounds.y = max(max(max(max(bounds.y, lower.x), lower.y), lower.z), lower.w);
  }
  const double sign = depth() < 2 ? 0.0 : depth() == 2 ? 1.0 : -1.0;
  return convert_double2(as_float2(bounds)) * sign + (depth() == 2 ? -1.0 : 1.0);
}

void step_cells(local Tables* tables, const Factors* factors, int t, double2 weights,
                Cells* cells) {
  const double2 columns = (double2)(factors->columns[0][t], factors->columns[1][t]) * weights;
  EACH_OF(q, PRODUCTS) {
    cells->of[q] = warp_multiply_add(&tables->desk, columns, factors->rows[t + q], cells->of[q]);
  }
}

// Stays negative if every cell is.
int with_signs_of(const Cells* cells, int signs) {
  EACH_OF(q, PRODUCTS) {
    const int8 words = as_int8(cells->of[q]);
    signs &= words.s1 & words.s3 & words.s5 & words.s7;
  }
  return signs;
}

// Takes a stride, unless a cell in it might beat a best. `first` is for its first step.
bool try_quick_stride(local Tables* tables, const Factors* factors, int t, double2 first,
                      double2 weights, Cells* cells) {
  Cells after = *cells;
  int signs = -1;
  EACH_OF(s, STRIDE) {
    step_cells(tables, factors, t + s, s == 0 ? first : weights, &after);
    signs = with_signs_of(&after, signs);
  }
  if (warp_any(&tables->desk, signs >= 0)) return false;
  *cells = after;
  return true;
}

// This lane's row against the stream's column: applies a break, and offers what beats a best.
double settle_cell(const Run* run, int period, int t, int stream, bool breaks) {
  local Tables* tables = run->tables;
  const int slot = slot_of(period + stream), row = 1 + t + lane();
  const int i = run->first_row + LANES * (period - 1) + row;
  const int j = run->first_column + LANES * (period + stream) + t;
  const double row_norm = tables->rows.norm[row], column_norm = tables->segment[slot].norm[1 + t];
  const double minus_bar = column_norm * tables->turned[LANES] * row_norm;
  double excess = tables->turned[lane()];
  if (row_norm == 0) return excess;
  if (breaks && column_norm == 0) return -INFINITY;
  if (breaks) excess = direct_cov(&run->rows, i, &run->columns, j, run->window) + minus_bar;
  volatile local int* column_bound = tables->column_bound[slot] + t;
  const int2 bounds = {tables->row_bound[row], PTX ? *column_bound : atomic_or(column_bound, 0)};
  const double cov = excess - minus_bar, norms = row_norm * column_norm;
  if (excess < 0 || norms - cov > as_float(max(bounds.x, bounds.y)) * norms) return excess;
  const double gap = 1 - cov * reciprocal(norms);
  if (gap < as_float(bounds.x)) {
    tables->row_bound[row] = min(bounds.x, bound_from(offer(&run->rows, i, gap, j, 0)));
  }
  if (gap < as_float(bounds.y)) {
    atomic_min(column_bound, bound_from(offer(&run->columns, j, gap, i, 0)));
  }
  return excess;
}

void settle_stream(const Run* run, int period, int t, int stream, double2 weights, Cells* cells) {
  local Tables* tables = run->tables;
  local double* ours = tables->turned + 8 * depth();
  const bool upper = quad() == stream, lower = quad() + 8 == stream;
  EACH_OF(q, PRODUCTS) {
    if (upper) ours[q] = cells->of[q].x, ours[q + 4] = cells->of[q].y;
    if (lower) ours[q] = cells->of[q].z, ours[q + 4] = cells->of[q].w;
  }
  if (depth() == 2 && (upper || lower)) tables->turned[LANES] = upper ? weights.x : weights.y;
  meet();
  const bool breaks = (tables->breaks[slot_of(period + stream)] >> t & 1) != 0;
  const double excess = settle_cell(run, period, t, stream, breaks);
  if (breaks) tables->turned[lane()] = excess;
  meet();
  if (!breaks) return;
  EACH_OF(q, PRODUCTS) {
    if (upper) cells->of[q].xy = (double2)(ours[q], ours[q + 4]);
    if (lower) cells->of[q].zw = (double2)(ours[q], ours[q + 4]);
  }
  meet();
}

uint stream_bits(int2 signs) {
  return ((signs.x >= 0 ? 1u : 0u) | (signs.y >= 0 ? 1u << 8 : 0u)) << quad();
}

// A bit for each stream that has a cell which is not negative.
uint streams_alarmed(local Tables* tables, const Cells* cells) {
  int2 signs = -1;
  EACH_OF(q, PRODUCTS) signs &= as_int8(cells->of[q]).s15 & as_int8(cells->of[q]).s37;
  return warp_or(&tables->desk, stream_bits(signs));
}

// The same without the rows outside the run, and with each stream that has a break.
uint streams_to_settle(const Run* run, int period, int t, const Cells* cells) {
  local Tables* tables = run->tables;
  const int first = LANES * (period - 1) + 1 + t + 8 * depth();
  int2 signs = -1;
  EACH_OF(q, PRODUCTS) {
    const int8 words = as_int8(cells->of[q]);
    if ((uint)(first + q) < (uint)run->length) signs &= words.s15;
    if ((uint)(first + q + 4) < (uint)run->length) signs &= words.s37;
  }
  const uint breaks = tables->breaks[slot_of(period + lane())] >> t & 1;
  return warp_or(&tables->desk, stream_bits(signs) | breaks << slot_of(lane()));
}

// Returns whether the last step had anything to settle, for then the next is likely to.
bool careful_stride(const Run* run, const Factors* factors, int period, int t, uint care,
                    double2 first, double2 weights, Cells* cells) {
  bool busy = false;
  // Left rolled, this loop makes the whole sweep an eighth slower on an H100.
#pragma unroll 2
  for (int s = 0; s < STRIDE; ++s) {
    step_cells(run->tables, factors, t + s, s == 0 ? first : weights, cells);
    uint left = streams_alarmed(run->tables, cells);
    busy = left != 0;
    if ((care >> s & 1) != 0 || (busy && (period == 0 || LANES * period + LANES > run->length))) {
      left = streams_to_settle(run, period, t + s, cells);
    }
#pragma unroll 1
    for (; left != 0; left &= left - 1) {
      settle_stream(run, period, t + s, lowest_bit(left), weights, cells);
    }
  }
  return busy;
}

typedef struct {
  double2 weights;
  bool busy;
} LastStride;

void sweep_period(const Run* run, int period, LastStride* last, Cells* cells) {
  local Tables* tables = run->tables;
  const Factors factors = factors_for(tables, period);
  const int steps = min(LANES, run->length + LANES - 1 - LANES * period);
  // A bit for each step that has a break. A row outside the run at worst makes a false alarm.
  uint care = warp_or(&tables->desk, tables->breaks[slot_of(lane())]);
#pragma unroll 1
  for (int t = 0; t < steps; t += STRIDE, care >>= STRIDE) {
    const double2 weights = weights_for(tables, &factors, t);
    // The bar that a stride's first step adds back is the last stride's.
    const double2 first = depth() == 3 ? last->weights : weights;
    last->weights = weights;
    if (last->busy || care % (1u << STRIDE) != 0 ||
        !try_quick_stride(tables, &factors, t, first, weights, cells)) {
      last->busy = careful_stride(run, &factors, period, t, care, first, weights, cells);
    }
  }
}

void sweep_run(Run* run) {
  Cells cells = first_cells(run);
  double last_norm = 0;
  LastStride last = {(double2)0, false};
  meet();
  prime_tables(run, &last_norm);
  Fetched row = fetch_rows(run, 0), column = fetch_columns(run, STREAMS - 1);
#pragma unroll 1
  for (int period = 0; LANES * period < run->length + LANES - 1; ++period) {
    meet();
    store_rows(run, period, row);
    store_columns(run, period + STREAMS - 1, column, &last_norm);
    row = fetch_rows(run, period + 1);
    column = fetch_columns(run, period + STREAMS);
    meet();
    sweep_period(run, period, &last, &cells);
  }
}

// The first row from `i` on that is present, or else `end`.
int next_present(const Side* rows, local Desk* desk, int i, int end) {
  for (; i < end; i += LANES) {
    const uint present = warp_or(desk, (uint)(state_of(rows, i + lane()) != ABSENT) << lane());
    if (present != 0) return min(end, i + lowest_bit(present));
  }
  return end;
}

kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void run(SWEEP_ARGUMENTS) {
  local Tables tables;
  if (!SWEEP_SEALED) return;
  const long base = BATCH_BASE;
  Run run = {SIDE(a, base), SIDE(b, base), &tables, window, with_columns != 0};
  if (lane() == 0) {
    set_origin(&tables.row_origin, &run.rows);
    set_origin(&tables.column_origin, &run.columns);
  }
  const Tile tile = TILE(STREAMS * LANES);
  for (int i = tile.row;; i += run.length) {
    i = next_present(&run.rows, &tables.desk, i, tile.row_end);
    if (i == tile.row_end) break;
    run.first_row = i;
    run.length = tile.row_end - i;
    run.first_column = i + tile.diagonal;
    sweep_run(&run);
  }
  sign_receipt(receipt);
}
