// The windows that sweep_mma.cl has in local memory, which are renewed each period of 32 steps.
#define STREAMS 16
#define EACH_OF(n, count) _Pragma("unroll") for (int n = 0; n < count; ++n)

// The columns that a stream takes in one period. The next stream had them in the last. The spare
// entries here and below put the tables, and four segments, in different banks.
typedef struct {
  double norm[LANES + 2];  // From the column before.
  double df[LANES + 1];
  double dg[LANES + 1];
} Segment;

// The rows of one period, from the one before its first.
typedef struct {
  double norm[2 * LANES + 2];
  double dg[2 * LANES + 3];
  double df[2 * LANES];
} Rows;

// Kept in local memory, or else the compiler would work each address out anew every period.
typedef struct {
  global const real *df, *dg, *inverse;
  global const uchar* states;
  volatile global uint* best;
} Origin;

// A bound is the gap that a cell must beat, as the bits of a float.
typedef struct {
  int column_bound[STREAMS][LANES + 4] __attribute__((aligned(16)));
  Origin row_origin, column_origin;
  Segment segment[STREAMS];
  uint breaks[STREAMS];  // A bit for each column that is a restart, or the first absent one.
  Rows rows;
  int row_bound[2 * LANES];
  double turned[LANES + 1];  // One stream's cells, then its weight.
  Desk desk;
} Tables;

// Rows that follow one another, and the band of columns that they meet.
typedef struct {
  Side rows, columns;
  local Tables* tables;
  long window;
  bool with_columns;
  int first_row;
  int length;  // Too long, until the run's end is seen.
  int first_column;
} Run;

// A window on its way to local memory. It is loaded a period before it is looked at.
typedef struct {
  real df, dg, inverse;
  uint state, state_before, held;
} Fetched;

// 32 if there is none.
int lowest_bit(uint bits) { return popcount(~bits & (bits - 1)); }

// No gap is above 2, and a larger bound would only add rounding.
int bound_from(uint held) { return as_int(fmin(just_below(held), 2.125f)); }

void set_origin(local Origin* origin, const Side* side) {
  origin->df = side->steps + DF * side->stride;
  origin->dg = side->steps + DG * side->stride;
  origin->inverse = side->steps + INVERSE * side->stride;
  origin->states = side->states;
  origin->best = side->best;
}

Fetched fetch(local const Origin* origin, int i, int count, bool with_best) {
  const uint at = clamp(i, 0, count - 1), before = clamp(i - 1, 0, count - 1);
  const Fetched window = {origin->df[at],         origin->dg[at],
                          origin->inverse[at],    origin->states[at],
                          origin->states[before], with_best ? peek(origin->best + 2 * at, 1) : 0};
  return window;
}

Fetched fetch_rows(const Run* run, int period) {
  const int i = run->first_row + LANES * period + lane();
  return fetch(&run->tables->row_origin, i, run->rows.count, true);
}

int column_in(const Run* run, int segment) { return run->first_column + LANES * segment + lane(); }

Fetched fetch_columns(const Run* run, int segment) {
  return fetch(&run->tables->column_origin, column_in(run, segment), run->columns.count,
               run->with_columns);
}

int slot_of(int segment) { return segment & (STREAMS - 1); }

// `last_norm` is this lane's in the segment before, and becomes its norm in this one.
void store_columns(const Run* run, int number, Fetched column, double* last_norm) {
  local Tables* tables = run->tables;
  const uint j = column_in(run, number), count = run->columns.count;
  const bool present = j < count && column.state != ABSENT;
  const bool was_present = j - 1 < count && column.state_before != ABSENT;
  local Segment* segment = tables->segment + slot_of(number);
  if (lane() == LANES - 1) segment->norm[0] = *last_norm;
  segment->norm[1 + lane()] = *last_norm = present ? reciprocal(column.inverse) : 0;
  segment->df[lane()] = column.df;
  segment->dg[lane()] = column.dg;
  tables->column_bound[slot_of(number)][lane()] = bound_from(present ? column.held : 0);
  const bool breaks = present != was_present || (present && column.state == RESTART);
  const uint all_breaks = warp_or(&tables->desk, (uint)breaks << lane());
  if (lane() == 0) tables->breaks[slot_of(number)] = all_breaks;
}

void set_row(local Tables* tables, int at, double norm, double df, double dg, int bound) {
  tables->rows.norm[at] = norm;
  tables->rows.df[at] = df;
  tables->rows.dg[at] = dg;
  tables->row_bound[at] = bound;
}

// A row outside the run has no norm and takes no step, and nor does the run's first take one.
void store_rows(Run* run, int period, Fetched row) {
  local Tables* tables = run->tables;
  local const Rows* rows = &tables->rows;
  const int number = LANES * period + lane(), at = LANES + lane();
  const uint stops = warp_or(&tables->desk, (uint)(number > 0 && row.state != FOLLOWS) << lane());
  if (stops != 0) run->length = min(run->length, LANES * period + lowest_bit(stops));
  const bool present = number < run->length, steps = present && number > 0;
  set_row(tables, lane(), rows->norm[at], rows->df[at], rows->dg[at], tables->row_bound[at]);
  set_row(tables, at, present ? reciprocal(row.inverse) : 0, steps ? row.df : 0, steps ? row.dg : 0,
          bound_from(present ? row.held : 0));
}

// Stores what comes before a run's first period.
void prime_tables(const Run* run, double* last_norm) {
  set_row(run->tables, LANES + lane(), 0, 0, 0, bound_from(0));
#pragma unroll 1
  for (int number = 0; number < STREAMS - 1; number += 3) {
    Fetched columns[3];
    EACH_OF(n, 3) columns[n] = fetch_columns(run, number + n);
    EACH_OF(n, 3) store_columns(run, number + n, columns[n], last_norm);
  }
}
