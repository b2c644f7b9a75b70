// The joint sweep: a diagonal for each work-item, with a sum for each of MEMBERS series.
//
// SORT lists the exchanges of a sorting network. If CHUNK is above 0, the gaps to beat come to
// local memory for that many rows at a time.
#define EACH_MEMBER(c) _Pragma("unroll") for (int c = 0; c < MEMBERS; ++c)
#define HELD (ITEMS + 2 * CHUNK)  // For each layer: the rows' gaps, and then the columns'.

#if MEMBERS > 32
typedef ulong members_t;  // A bit for each.
#else
typedef uint members_t;
#endif
#define bit_for(c) ((members_t)1 << (c))
#define highest_of(members) (8 * (int)sizeof(members_t) - 1 - (int)clz(members))

typedef struct {
  Side first;  // Its bests are those of layer 0.
  long samples_stride;
} Joint;

Side member_of(const Joint* joint, int c) {
  Side side = joint->first;
  side.samples += c * joint->samples_stride;
  side.steps += c * JOINT_STEPS * side.stride;
  side.best += 2L * c * side.ranks * side.count;
  return side;
}

real member_step(const Joint* joint, int c, int which, int i) {
  return step_of(&joint->first, c * JOINT_STEPS + which, i);
}

// Steps each series' sum to the cell (i, j), and takes afresh those that cannot be trusted.
void step_sums(const Joint* rows, int i, const Joint* columns, int j, long window, real* sum,
               real* drift) {
  members_t stale = 0;
  EACH_MEMBER(c) {
    const real row_df = member_step(rows, c, DF, i), row_dg = member_step(rows, c, DG, i);
    const real df = member_step(columns, c, DF, j), dg = member_step(columns, c, DG, j);
#if RAW
    sum[c] = sum[c] - powered(&rows->first, row_dg - dg) + powered(&rows->first, row_df - df);
    drift[c] += sum[c];
    stale |= drift[c] <= sum[c] * DRIFT ? 0 : bit_for(c);
#else
    sum[c] = advanced(sum[c], row_df, row_dg, df, dg);
    stale |= isnan(sum[c]) ? bit_for(c) : 0;
#endif
  }
  while (stale != 0) {
    const int at = highest_of(stale);
    const Side a = member_of(rows, at), b = member_of(columns, at);
    const bool present = step_of(&a, INVERSE, i) != 0 && step_of(&b, INVERSE, j) != 0;
    const real afresh = present ? direct_cov(&a, i, &b, j, window) : 0;
    EACH_MEMBER(c) {
      sum[c] = c == at ? afresh : sum[c];
      drift[c] = c == at ? afresh : drift[c];
    }
    stale ^= bit_for(at);
  }
}

float distance_of(const Joint* rows, int i, const Joint* columns, int j, int c, real sum) {
  const real floors = member_step(rows, c, FLOOR, i) + member_step(columns, c, FLOOR, j);
#if POWER
  const real p = rows->first.p;
  return floors != 0 ? INFINITY : (float)(p == 1 ? sum : pow(sum, 1 / p));
#elif RAW
  return floors != 0 ? INFINITY : (float)sqrt(sum);
#else
  const real inverses = member_step(rows, c, INVERSE, i) * member_step(columns, c, INVERSE, j);
  return sqrt(fmax((float)(floors - sum * inverses), 0.0f));
#endif
}

// Sorts the distances, and leaves the bits of their running sums. `sign` is -1 for falling order.
void make_gaps(float* x, int fixed, float sign, int* gap) {
  EACH_MEMBER(c) x[c] *= sign;
#define EXCHANGE(a, b)                    \
  if (a >= fixed) {                       \
    const float least = fmin(x[a], x[b]); \
    x[b] = fmax(x[a], x[b]);              \
    x[a] = least;                         \
  }
  SORT float total = 0.0f;
  EACH_MEMBER(c) {
    total += fabs(x[c]);
    gap[c] = as_int(total);
  }
}

// Offers the layers in `hits` to window i.
void offer_layers(const Joint* joint, int i, members_t hits, const int* gap, int index, int pass) {
  while (hits != 0) {
    const int at = highest_of(hits);
    int ours = 0;
    EACH_MEMBER(c) ours = c == at ? gap[c] : ours;
    const Side side = member_of(joint, at);
    offer(&side, i, ours, index, pass);
    hits ^= bit_for(at);
  }
}

int layer_to_beat(const Joint* joint, int layer, int i, bool wanted, int pass) {
  const Side side = member_of(joint, layer);
  return wanted && i >= 0 && i < side.count ? gap_to_beat(&side, i, pass) : UNBEATABLE;
}

#define JOINT_ARGUMENTS(s)                                                                     \
  global const real *s##_samples, long s##_samples_at, long s##_samples_stride,                \
      global const real *s##_steps, long s##_steps_at, long s##_stride, global uint *s##_best, \
      long s##_best_at, long s##_count
#define JOINT_SUM(s) \
  (s##_samples_at + s##_samples_stride + s##_steps_at + s##_stride + s##_best_at + s##_count)
#if POWER
#define POWER_OF(bits) as_double(bits)
#else
#define POWER_OF(bits) 2
#endif
#define JOINT_SIDE(s)                                        \
  {                                                          \
    {s##_samples + s##_samples_at,                           \
     s##_steps + s##_steps_at,                               \
     s##_stride,                                             \
     0,                                                      \
     s##_best + 2 * (s##_best_at + (ranks - 1) * s##_count), \
     0,                                                      \
     (int)s##_count,                                         \
     (int)ranks,                                             \
     (int)s##_count,                                         \
     POWER_OF(p)},                                           \
        s##_samples_stride                                   \
  }

kernel void run(JOINT_ARGUMENTS(a), JOINT_ARGUMENTS(b), long window, long min_diagonal,
                long with_columns, long ranks, long fixed, long falling, long p, long tile_rows,
                long tiles, long first_band, long bands, long pass, RECEIPT_ARGUMENTS) {
  const bool intact =
      sealed(JOINT_SUM(a) + JOINT_SUM(b) + window + min_diagonal + with_columns + ranks + fixed +
             falling + p + tile_rows + tiles + first_band + bands + pass);
  const Joint rows = JOINT_SIDE(a);
  const Joint columns = JOINT_SIDE(b);
  const int item = get_local_id(0), items = get_local_size(0);
  Tile tile = {0, 0, 0};
  if (intact) tile = TILE(items);
  const int diagonal = tile.diagonal + item;
  real sum[MEMBERS], drift[MEMBERS];
  EACH_MEMBER(c) sum[c] = drift[c] = NAN;
#if CHUNK > 0
  local int held[MEMBERS][HELD];
#endif

  const int chunk = CHUNK > 0 ? CHUNK : (int)tile_rows;
  for (int start = tile.row; start < tile.row_end; start += chunk) {
#if CHUNK > 0
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = item; k < items + 2 * CHUNK; k += items) {
      const bool is_row = k < CHUNK;
      const Joint side = is_row ? rows : columns;
      const int window_at = is_row ? start + k : start + tile.diagonal + k - CHUNK;
      EACH_MEMBER(c) held[c][k] = layer_to_beat(&side, c, window_at, is_row || with_columns, pass);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define ROW_TO_BEAT(c) held[c][i - start]
#define COLUMN_TO_BEAT(c) held[c][CHUNK + item + i - start]
#else
#define ROW_TO_BEAT(c) layer_to_beat(&rows, c, i, true, pass)
#define COLUMN_TO_BEAT(c) layer_to_beat(&columns, c, j, with_columns, pass)
#endif
    const int end = min(min(start + chunk, tile.row_end), (int)b_count - diagonal);
    for (int i = max(start, -diagonal); i < end; ++i) {
      const int j = i + diagonal;
      step_sums(&rows, i, &columns, j, window, sum, drift);
      float distance[MEMBERS];
      EACH_MEMBER(c) distance[c] = distance_of(&rows, i, &columns, j, c, sum[c]);
      int gap[MEMBERS];
      make_gaps(distance, (int)fixed, falling ? -1.0f : 1.0f, gap);
      members_t row_hits = 0, column_hits = 0;
      EACH_MEMBER(c) {
        row_hits |= gap[c] < ROW_TO_BEAT(c) ? bit_for(c) : 0;
        column_hits |= gap[c] < COLUMN_TO_BEAT(c) ? bit_for(c) : 0;
      }
      offer_layers(&rows, i, row_hits, gap, j, pass);
      offer_layers(&columns, j, column_hits, gap, i, pass);
    }
  }
  if (intact) sign_receipt(receipt);
}
