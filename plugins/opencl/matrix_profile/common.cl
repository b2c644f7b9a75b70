// What the sweeps share. locum/tasks/matrix_profile.h gives the meaning of the operands.
//
// With 64-bit atomics, one atomic_min records a gap with its index. Without them there are two
// passes over the cells: the first lowers the gaps, and the second finds a cell that has each.
#if ATOMICS_64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define SLACK as_float((uint)SLACK_BITS)
#define PENDING 0xFFFFFFFEu  // The index of a gap that the first pass lowered.

#if F64
#define top_word(x) as_int2(x).y
#else
#define top_word(x) as_int(x)
#endif

// A cell has a gap_t, and a window a bound_t for it to beat. Some sweeps compare a gap's bits.
#if RAW || JOINT
typedef int gap_t;
typedef int bound_t;
#define UNBEATABLE INT_MIN
#define ALWAYS_BEATEN INT_MAX
#define looser max
#else
typedef real gap_t;
typedef float bound_t;
#define UNBEATABLE (-1.0f)
#define ALWAYS_BEATEN INFINITY
#define looser fmax
#endif

// In a raw sweep `cov` is the cell's D.
#if RAW
#define NO_COV INFINITY
#define gap_of(cov, row_inverse, column_inverse) max(top_word(cov), 0)
#define advanced(cov, row_df, row_dg, df, dg) \
  ((row_df - df) * (row_df - df) + (cov - (row_dg - dg) * (row_dg - dg)))
#else
#define NO_COV 0
#define gap_of(cov, row_inverse, column_inverse) (1 - cov * row_inverse * column_inverse)
#define advanced(cov, row_df, row_dg, df, dg) (row_dg * df + (row_df * dg + cov))
#endif

// Word 0 or 1 of a best. Atomics of two widths on one place are not atomic with each other.
#if PLAIN_READS
#define peek(best, word) (best)[word]
#elif ATOMICS_64
#define peek(best, word) (uint)(atom_or((volatile global ulong*)(best), 0UL) >> 32 * word)
#else
#define peek(best, word) atomic_or(best + word, 0u)
#endif

typedef struct {
  global const real* samples;
  global const real* steps;
  long stride;
  global const uchar* states;
  volatile global uint* best;  // Index, then gap. Of the last rank.
  int base;                    // The first window of this member of the batch.
  int count;
  int ranks;
  int span;  // The windows of the whole batch, which is how far apart ranks are.
#if JOINT
  real p;
#endif
} Side;

#if RANKED
#define RANKS ranks
#else
#define RANKS 1
#endif

#define SIDE_ARGUMENTS(s)                                                                     \
  global const real *s##_samples, long s##_samples_at, global const real *s##_steps,          \
      long s##_steps_at, long s##_stride, global const uchar *s##_states, long s##_states_at, \
      global uint *s##_best, long s##_best_at, long s##_count
#define SIDE_SUM(s) \
  (s##_samples_at + s##_steps_at + s##_stride + s##_states_at + s##_best_at + s##_count)
#define SPAN_OF(s) (s##_count + period * ((uint)(get_num_groups(0) - 1) / (uint)(tiles * bands)))
#define SIDE(s, base)                                                                              \
  {                                                                                                \
    s##_samples + s##_samples_at + base, s##_steps + s##_steps_at + base, s##_stride,              \
        s##_states + s##_states_at + base,                                                         \
        s##_best + 2 * (s##_best_at + base + (RANKS - 1) * SPAN_OF(s)), (int)base, (int)s##_count, \
        (int)RANKS, (int)SPAN_OF(s)                                                                \
  }

// A work-group sweeps a band of diagonals through a tile of rows. A launch has `bands` of them from
// `first_band` on, and goes round from the last to the first.
#define SWEEP_ARGUMENTS                                                                       \
  SIDE_ARGUMENTS(a), SIDE_ARGUMENTS(b), long window, long min_diagonal, long period,          \
      long with_columns, long ranks, long tile_rows, long tiles, long first_band, long bands, \
      long pass, RECEIPT_ARGUMENTS
#define SWEEP_SEALED                                                                         \
  sealed(SIDE_SUM(a) + SIDE_SUM(b) + window + min_diagonal + period + with_columns + ranks + \
         tile_rows + tiles + first_band + bands + pass)
#define BATCH_BASE (period * (long)(get_group_id(0) / (uint)(tiles * bands)))
#define TILE(width) \
  tile_of(width, a_count, b_count, min_diagonal, tile_rows, tiles, first_band, bands)

typedef struct {
  int diagonal;  // The band's first.
  int row;
  int row_end;
} Tile;

// Consecutive groups take different rows and columns, so that every best is good early.
Tile tile_of(int width, int rows, int columns, int min_diagonal, int tile_rows, uint tiles,
             uint first_band, uint bands) {
  const uint group = get_group_id(0);
  Tile tile;
  const uint all_bands = (uint)max(columns - min_diagonal - 1, 0) / width + 1;
  tile.diagonal = min_diagonal + (int)((first_band + group / tiles % bands) % all_bands) * width;
  const int first_row = max(0, 1 - width - tile.diagonal);
  tile.row = first_row + (int)(group % tiles) * tile_rows;
  tile.row_end = min(tile.row + tile_rows, min(rows, columns - tile.diagonal));
  return tile;
}

real step_of(const Side* side, int which, int i) { return side->steps[which * side->stride + i]; }

uint state_of(const Side* side, int i) {
  if (i < 0 || i >= side->count) return ABSENT;
  const uint state = side->states[i];
  return i == 0 ? min(state, (uint)RESTART) : state;
}

#if RAW || JOINT
#define gap_bits(gap) (uint)(gap)
bound_t just_above(uint held) { return held + 2; }
bound_t just_below(uint held) { return held == 0 ? UNBEATABLE : (bound_t)held; }
#else
#define gap_bits(gap) ((gap) > 0 ? as_uint((float)(gap)) : 0u)
bound_t just_above(uint held) { return as_float(held) * (1.0f + 0x1p-22f) + 2.0f * SLACK; }
bound_t just_below(uint held) {
  return held == 0 ? UNBEATABLE : as_float(held) * (1.0f - 0x1p-22f) - SLACK;
}
#endif

// A window's best that is this many ranks above its last.
volatile global uint* rank_of(const Side* side, int i, int above) {
  return side->best + 2 * (i - (long)above * side->span);
}

// A cell counts if its gap is below this.
bound_t gap_to_beat(const Side* side, int i, int pass) {
  if (ATOMICS_64 || pass == 0) return just_below(peek(rank_of(side, i, 0), 1));
  for (int above = 0; above < side->ranks; ++above) {
    volatile global uint* best = rank_of(side, i, above);
    if (peek(best, 0) == PENDING) return just_above(peek(best, 1));
  }
  return UNBEATABLE;
}

// Each rank keeps the lesser of what it has and what it is handed, and hands on the other. With
// 64-bit atomics, returns the bits of a gap that the last rank's is now at most.
uint offer(const Side* side, int i, gap_t gap, int index, int pass) {
  uint bits = gap_bits(gap);
#if ATOMICS_64
  ulong ours = upsample(bits, (uint)(side->base + index));
  for (int above = side->ranks - 1; above > 0; --above) {
    ours = max(ours, atom_min((volatile global ulong*)rank_of(side, i, above), ours));
  }
  atom_min((volatile global ulong*)rank_of(side, i, 0), ours);
  return ours >> 32;
#else
  for (int above = side->ranks - 1; above >= 0; --above) {
    volatile global uint* best = rank_of(side, i, above);
    if (pass == 0) {
      const uint held = atomic_min(best + 1, bits);
      if (held > bits) atomic_xchg(best, PENDING);
      bits = max(bits, held);
    } else if ((side->ranks == 1 || gap < just_above(peek(best, 1))) &&
               atomic_cmpxchg(best, PENDING, (uint)(side->base + index)) == PENDING) {
      break;
    }
  }
  return bits;
#endif
}

#if POWER
real powered(const Side* side, real x) { return side->p == 1 ? fabs(x) : pow(fabs(x), side->p); }
#else
real powered(const Side* side, real x) { return x * x; }
#endif

#define PARTIAL_SUM 256L  // Terms. Sums of sums keep long f32 windows exact.

real direct_cov(const Side* a, int i, const Side* b, int j, long window) {
  const real a_scale = step_of(a, SCALE, i), a_centre = step_of(a, CENTRE, i);
  const real b_scale = step_of(b, SCALE, j), b_centre = step_of(b, CENTRE, j);
  global const real* x = a->samples + i;
  global const real* y = b->samples + j;
  real total = -(real)window * step_of(a, RESIDUAL, i) * step_of(b, RESIDUAL, j);
#if RAW
#define TERM(k) powered(a, x[k] * a_scale - y[k] * b_scale)
#else
#define TERM(k) ((x[k] * a_scale - a_centre) * (y[k] * b_scale - b_centre))
#endif
  for (long left = window; left > 0; left -= PARTIAL_SUM, x += PARTIAL_SUM, y += PARTIAL_SUM) {
    const int count = (int)min(left, PARTIAL_SUM);
    real sum = 0;
    int k = 0;
    for (; k + 4 <= count; k += 4) sum += (TERM(k) + TERM(k + 1)) + (TERM(k + 2) + TERM(k + 3));
    for (; k < count; ++k) sum += TERM(k);
    total += sum;
  }
#undef TERM
  return total;
}
