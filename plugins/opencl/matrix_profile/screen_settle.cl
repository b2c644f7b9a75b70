// Examines the octets of diagonals that screen_mma.cl listed, a warp to each: first the cores'
// correlations, then the cells of those that pass, and then the gaps of the cells that may win.
// Several warps may have the same run, so bests and limits change by atomics.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#if PLAIN_READS
#define peek_limit(limit) (*(volatile global const float*)(limit))
#define peek_best(best) (*(volatile global const ulong*)(best))
#else
#define peek_limit(limit) as_float(atomic_or((global uint*)(limit), 0))
#define peek_best(best) atom_or(best, 0UL)
#endif

typedef struct {
  local Desk* desk;
  Side ours;
  Side theirs;
  global ulong* best;
  int ranks;
  int window;
  int run;
  int first;  // The run's first row.
  global const float* core;
  long stride;  // Between the rows of the core's table.
  global float* limit;
} Run;

typedef struct {
  int core;  // The first one's first sample. It is at a multiple of 16 bytes.
  global const float* table;
  long stride;
} Octet;

// Each quarter of a diagonal's cells has a lane. These are for the lane's four rows of the run.
#define diagonal() (lane() / 4)
#define first_row() (lane() % 4 * 4)
#define EACH_ROW _Pragma("unroll") for (int k = 0; k < 4; ++k)
typedef struct {
  float mean[4];
  float inverse[4];  // NaN where there is no such row.
  float held[4];     // The gap to beat.
} Rows;

// How many of the lane's rows there are, or more, or less than none.
INLINE int rows_of_lane(const Run* run) {
  return min(run->run, run->ours.count - run->first) - first_row();
}

INLINE void load_rows(const Run* run, Rows* rows) {
  const int i = run->first + first_row(), count = rows_of_lane(run);
  global const float *means = run->ours.mean + i, *inverses = run->ours.inverse + i;
  global ulong* last = run->best + (long)(run->ranks - 1) * run->ours.count + i;
  EACH_ROW {
    rows->mean[k] = k < count ? means[k] : 0;
    rows->inverse[k] = k < count ? inverses[k] : NAN;
    rows->held[k] = gap_to_beat(k < count ? peek_best(last + k) : 0, rows->inverse[k]);
  }
}

INLINE float least_over_diagonals(local Desk* desk, float ours) {
#pragma unroll
  for (int step = 4; step < LANES; step *= 2) ours = fmin(ours, of_lane(ours, lane() ^ step));
  return ours;
}

INLINE void set_limit(const Run* run, const Rows* rows) {
  local Desk* desk = run->desk;
  const float inverse = run->core[CORE_INVERSE * run->stride];
  const float doubt = run->core[CORE_DOUBT * run->stride];
  float misfit = -1;
  EACH_ROW {
    const float held = least_over_diagonals(desk, rows->held[k]);
    misfit = fmax(misfit, misfit_of(held, rows->inverse[k], inverse, doubt));
  }
  misfit = fmax(misfit, of_lane(misfit, lane() ^ 1));
  misfit = fmax(misfit, of_lane(misfit, lane() ^ 2));
  if (lane() == 0) atomic_xchg(run->limit, limit_for(misfit, doubt));
}

// Adds the products of the cores' samples `t` to `t + 3`, if they have them. Reads go a little past
// the cores, so `near_an_end` they are clamped.
INLINE float8 add_four(const Run* run, const Octet* octet, int t, float8 sums, bool near_an_end) {
  const int length = run->window - run->run + 1, at = min(t, (length - 1) / 4 * 4);
  const float centre = run->core[CORE_CENTRE * run->stride];
  const float8 centres = *(global const float8*)(octet->table + CORE_CENTRE * octet->stride);
  global const float* ours = run->ours.high + (run->first + run->run - 1 + at);
  global const float4* theirs = (global const float4*)(run->theirs.high + (octet->core + at));
  float x[4];
  EACH_ROW x[k] = ours[near_an_end ? min(k, length - 1 - at) : k] - centre;
#define NEAREST(k) \
  run->theirs.high[clamp(octet->core + at + k, 0, run->theirs.count + run->window - 2)]
#define FOUR(k)                                                                       \
  (near_an_end ? (float4)(NEAREST(k), NEAREST(k + 1), NEAREST(k + 2), NEAREST(k + 3)) \
               : theirs[k / 4])
  float16 y = (float16)(FOUR(0), FOUR(4), FOUR(8), (float4)0);
  EACH_ROW {
    sums = mad((float8)(t + k < length ? x[k] : 0), y.lo - centres, sums);
    y = y.s123456789abcdef0;
  }
  return sums;
}

// The sum of products of the lane's diagonal. At each step, a lane hands over half of its sums.
INLINE float core_sum(const Run* run, const Octet* octet) {
  local Desk* desk = run->desk;
  const int length = run->window - run->run + 1;
  float8 eight = 0;
  if (octet->core < 0 || octet->core + 12 > run->theirs.count || run->first + 4 > run->ours.count) {
#pragma unroll 1
    for (int t = 4 * lane(); t < length; t += 4 * LANES)
      eight = add_four(run, octet, t, eight, true);
  } else {
#pragma unroll 1
    for (int t = 4 * lane(); t < length; t += 8 * LANES) {
      eight = add_four(run, octet, t + 4 * LANES, add_four(run, octet, t, eight, false), false);
    }
  }
#define JOINED(low, high, step) \
  (((lane() & step) != 0 ? high : low) + of_lane((lane() & step) != 0 ? low : high, lane() ^ step))
  const float a = JOINED(eight.s0, eight.s4, 16), b = JOINED(eight.s1, eight.s5, 16);
  const float c = JOINED(eight.s2, eight.s6, 16), d = JOINED(eight.s3, eight.s7, 16);
  const float even = JOINED(a, c, 8), odd = JOINED(b, d, 8);
  float sum = JOINED(even, odd, 4);
  sum += of_lane(sum, lane() ^ 2);
  return sum + of_lane(sum, lane() ^ 1);
}

// The sum of `ours` over the diagonal's later lanes if `step` is 1, or its earlier ones if -1.
INLINE float sum_beyond(local Desk* desk, float ours, int step) {
  float sum = 0;
#pragma unroll
  for (int away = 1; away < 4; ++away) {
    const float theirs = of_lane(ours, lane() + away * step);
    if ((uint)(lane() % 4 + away * step) < 4) sum += theirs;
  }
  return sum;
}

// The column of the lane's first cell.
INLINE int column_of(const Run* run, const Octet* octet) {
  return octet->core + diagonal() - (run->run - 1) + first_row();
}

// The least and the most that the gap of each of the lane's cells may be. A cell's sum is the
// core's, and those of what its window has on either side. Nothing is ever subtracted, so no sample
// outside a window can disturb it.
INLINE void bound_cells(const Run* run, const Rows* rows, const Octet* octet, bool passed,
                        float sum, float* least, float* most) {
  const int j = column_of(run, octet);
  const float our_centre = run->core[CORE_CENTRE * run->stride];
  const float centre = octet->table[CORE_CENTRE * octet->stride + diagonal()];
  const int leading = passed ? run->run - 1 - first_row() : 0;
  const int ending = passed ? min(rows_of_lane(run), run->theirs.count - j) : 0;
  global const float *x = run->ours.high + (run->first + first_row()), *y = run->theirs.high + j;
  global const float *x_end = x + (run->window - 1), *y_end = y + (run->window - 1);
  global const float *means = run->theirs.mean + j, *inverses = run->theirs.inverse + j;
  float before[4], after[4], mean[4], inverse[4];
#define PRODUCT(x, y, is_there) \
  ((is_there ? x[k] : our_centre) - our_centre) * ((is_there ? y[k] : centre) - centre)
  EACH_ROW {
    before[k] = PRODUCT(x, y, k < leading && k >= -j);
    after[k] = PRODUCT(x_end, y_end, k < ending && k + first_row() > 0);
    mean[k] = k < ending && k >= -j ? means[k] : 0;
    inverse[k] = k < ending && k >= -j ? inverses[k] : NAN;
  }
  EACH_ROW if (k > 0) before[3 - k] += before[4 - k], after[k] += after[k - 1];
  sum += sum_beyond(run->desk, before[0], 1) + sum_beyond(run->desk, after[3], -1);
  EACH_ROW {
    const float shift = run->window * (rows->mean[k] - our_centre);
    const float cov = mad(-shift, mean[k] - centre, sum + before[k] + after[k]);
    const float gap = 1 - cov * rows->inverse[k] * inverse[k];
    const float doubt =
        mad(doubt_factor(run->window) * fabs(mean[k]), inverse[k],
            row_doubt(run->window, run->window / LANES + 24, rows->mean[k], rows->inverse[k]));
    // Without a cell these are NaN, which fails every comparison, and which `fmin` passes over.
    least[k] = gap - doubt;
    most[k] = gap + doubt;
  }
}

INLINE float warp_gap(const Run* run, int i, int j) {
  local Desk* desk = run->desk;
  float2 sum = gap_terms(&run->ours, i, &run->theirs, j, run->window, lane(), LANES);
#pragma unroll
  for (int step = 1; step < LANES; step *= 2) {
    const float high = of_lane(sum.x, lane() ^ step), low = of_lane(sum.y, lane() ^ step);
    sum = add_pairs(sum, (float2)(high, low));
  }
  return 0.5f * (sum.x + sum.y);
}

// Each rank keeps the lesser of its best and ours, and passes the other on. Returns the last's.
INLINE ulong record(const Run* run, int i, float gap, int j) {
  ulong ours = upsample(as_uint(gap), (uint)j), kept = ours;
  global ulong* rank = run->best + i;
#pragma unroll 1
  for (int left = run->ranks; left > 0; --left, rank += run->ours.count) {
    const ulong found = atom_min(rank, ours);
    kept = min(ours, found);
    ours = max(ours, found);
  }
  return kept;
}

// Measures each lane's `k`th cell, if its gap may be below `ceiling`. Otherwise it gives infinity.
INLINE float measure_cells(const Run* run, const Octet* octet, int k, float least, float ceiling) {
  float measured = INFINITY;
  for (uint due; (due = lanes_where(run->desk, least < ceiling)) != 0;) {
    const int owner = 31 - (int)clz(due), row = owner % 4 * 4 + k;
    const float gap =
        warp_gap(run, run->first + row, octet->core + owner / 4 - (run->run - 1) + row);
    if (lane() == owner) measured = gap, least = INFINITY;
    if (run->ranks == 1 && lane() % 4 == owner % 4) ceiling = fmin(ceiling, gap);
  }
  return measured;
}

INLINE void try_cells(const Run* run, const Octet* octet, bool passed, float sum) {
  Rows rows;
  float least[4], most[4];
  load_rows(run, &rows);
  bound_cells(run, &rows, octet, passed, sum, least, most);
  bool any = false;
  EACH_ROW any |= least[k] < rows.held[k];
  if (lanes_where(run->desk, any) == 0) return;

  // Most of a row's cells are outdone by another of the eight.
  EACH_ROW most[k] = run->ranks > 1 ? INFINITY : least_over_diagonals(run->desk, most[k]);
  EACH_ROW most[k] = fmin(rows.held[k], most[k] < 0 ? 0 : most[k]);
  float4 floors = vload4(0, least), ceilings = vload4(0, most);
  float measured[4];
#pragma unroll 1
  for (int next = 0; next < 4; ++next, floors = floors.yzwx, ceilings = ceilings.yzwx) {
    const float gap = measure_cells(run, octet, next, floors.x, ceilings.x);
    EACH_ROW if (k == next) measured[k] = gap;
  }
  EACH_ROW if (measured[k] < rows.held[k]) {
    const int i = run->first + first_row() + k, j = column_of(run, octet) + k;
    rows.held[k] = gap_to_beat(record(run, i, measured[k], j), rows.inverse[k]);
  }
  set_limit(run, &rows);
}

// Only the diagonals from `begin` to before `end` count.
INLINE void settle(const Run* run, const Octet* octet, long begin, long end) {
  const int d = diagonal();
  const float scale =
      run->core[CORE_INVERSE * run->stride] * octet->table[CORE_INVERSE * octet->stride + d];
  const float doubt = octet->table[CORE_DOUBT * octet->stride + d], limit = peek_limit(run->limit);
  const float sum = core_sum(run, octet);
  const uint passed = lanes_where(run->desk, sum * scale + doubt > limit && d >= begin && d < end);
  // Another warp may have changed the limit between two lanes' reads, so one lane decides for four.
  if (passed != 0) try_cells(run, octet, (passed >> 4 * d & 1) != 0, sum);
}

// Without any words, this only sets the limits.
kernel __attribute__((reqd_work_group_size(WARPS * LANES, 1, 1))) void run(SURVIVOR_ARGUMENTS) {
  if (!SURVIVORS_SEALED) return;
  local Desk desk;
  const uint runs = ((uint)a_count - 1) / (uint)rows + 1, count = words > 0 ? survivors[0] : runs;
  const uint warps = (uint)get_global_size(0) / LANES;
#define ENTRY(at) \
  (words > 0 && at < count ? ((global const uint2*)survivors)[1 + at] : (uint2)(at, 0))
  uint at = (uint)get_global_id(0) / LANES;
  for (uint2 entry = ENTRY(at), next; at < count; at += warps, entry = next) {
    next = ENTRY(at + warps);
    const Run ours = {&desk,
                      SIDE(a),
                      SIDE(b),
                      best + best_at,
                      (int)ranks,
                      (int)window,
                      (int)rows,
                      entry.x * (int)rows,
                      row_cores + entry.x,
                      (runs + 63) / 64 * 64,
                      limits + entry.x};
    if (words == 0) {
      Rows our_rows;
      load_rows(&ours, &our_rows);
      set_limit(&ours, &our_rows);
    }
    for (uint bits = entry.y & 0xFFFF; bits != 0; bits &= bits - 1) {
      const int core = 8 * (OCTETS * (entry.y >> 16) + popcount(~bits & (bits - 1)));
      const Octet octet = {(int)first_core + core, column_cores + core, stride};
      settle(&ours, &octet, begin + ours.first - core, end + ours.first - core);
    }
  }
  sign_receipt(receipt);
}
