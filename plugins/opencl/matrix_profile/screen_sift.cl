// Clears the bits of the surviving diagonals that have no cell to improve a row, which is nearly
// all. It changes no best, so a run with many survivors is shared among groups: each takes PIECE
// words, and each of its items four diagonals side by side.
typedef struct {
  global const float* ours;    // The run's samples.
  global const float* theirs;  // The first diagonal's.
  float our_centre;
  float4 centres;
} Quad;

#define slid(values, next) (float4)((values).yzw, next)
#define ADD_PRODUCTS(t, values, sums) \
  mad((float4)(quad->ours[t] - quad->our_centre), (values)-quad->centres, sums)

// Each item reads its own part of the columns, so those are read in aligned fours.
float4 core_sums(const Quad* quad, int t, int window) {
  float4 sums = 0;
  for (; t < window && (size_t)(quad->theirs + t) % 16 != 0; ++t) {
    sums = ADD_PRODUCTS(t, vload4(0, quad->theirs + t), sums);
  }
  float4 values = vload4(0, quad->theirs + t);
  UNROLL_BY(4)
  for (; t + 4 <= window; t += 4) {
    const float4 next = *(global const float4*)(quad->theirs + t + 4);
    sums = ADD_PRODUCTS(t, values, sums);
    sums = ADD_PRODUCTS(t + 1, (float4)(values.yzw, next.x), sums);
    sums = ADD_PRODUCTS(t + 2, (float4)(values.zw, next.xy), sums);
    sums = ADD_PRODUCTS(t + 3, (float4)(values.w, next.xyz), sums);
    values = next;
  }
  for (; t < window; ++t) sums = ADD_PRODUCTS(t, vload4(0, quad->theirs + t), sums);
  return sums;
}

// As `try_cells` in screen_examine.cl. A row is its shift, its inverse, and the correlation to
// beat.
int4 any_cell_passes(const Quad* quad, float4 sum, global const float* means,
                     global const float* inverses, local const float4* rows, int run, int window) {
  float4 sums[MOST_ROWS];
  sums[run - 1] = sum;
  float4 values = vload4(0, quad->theirs + run - 1);
  UNROLL_BY(4)
  for (int k = run - 2; k >= 0; --k) {
    values = (float4)(quad->theirs[k], values.xyz);
    sums[k] = sum = ADD_PRODUCTS(k, values, sum);
  }
  const float factor = doubt_factor(window);
  float4 mean = vload4(0, means), inverse = vload4(0, inverses), after = 0;
  values = vload4(0, quad->theirs + window - 1);
  int4 passes = 0;
  UNROLL_BY(4)
  for (int k = 0; k < run; ++k) {
    const float4 row = rows[k];
    const float4 cov = mad((float4)(-row.x), mean - quad->centres, sums[k] + after);
    passes |= mad(cov, (float4)(row.y), factor * fabs(mean)) * inverse > row.z;
    mean = slid(mean, means[k + 4]);
    inverse = slid(inverse, inverses[k + 4]);
    values = slid(values, quad->theirs[window + k + 3]);
    after = ADD_PRODUCTS(window + k, values, after);
  }
  return passes;
}

// The arguments are those of screen_examine.cl.
kernel void run(SURVIVOR_ARGUMENTS) {
  if (!SURVIVORS_SEALED) return;
  local float4 run_rows[MOST_ROWS];
  local ushort list[8 * PIECE];  // The number of a four in the piece, above its bits.
  local int listed;
  const Side ours = SIDE(a), theirs = SIDE(b);
  const int item = get_local_id(0), items = get_local_size(0);
  const uint pieces = (uint)(words + PIECE - 1) / PIECE, runs = (uint)get_num_groups(0) / pieces;
  const uint index = (uint)get_group_id(0) % runs;
  const int first_word = (uint)get_group_id(0) / runs * PIECE, first = index * (int)rows;
  const float centre = row_cores[CORE_CENTRE * runs + index];
  global uint* piece = survivors + index * (stride / 32) + first_word;
  // Reads go a little past a run, so the last run and the columns' ends are left as they are.
  const bool whole = first + rows < a_count;
  const long lowest = (rows + 30 - first_core) / 32, past = (b_count - 8 - first_core) / 32;
  if (item == 0) listed = 0;
  for (int k = item; k < rows && whole; k += items) {
    const float mean = ours.mean[first + k], inverse = ours.inverse[first + k];
    const float gap = gap_to_beat(best[best_at + (ranks - 1) * a_count + first + k], inverse);
    const float doubt = row_doubt((int)window, (int)window, mean, inverse);
    run_rows[k] = (float4)((int)window * (mean - centre), inverse, 1 - gap - doubt, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int word = item; word < PIECE && whole; word += items) {
    const int place = first_word + word;
    uint bits = place >= lowest && place < min(words, past) ? piece[word] : 0;
    if (bits == 0) continue;
    piece[word] = 0;
    bits &= bits_within(place, begin + first, end + first);
    const uint fours = (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x11111111u;
    int at = atomic_add(&listed, (int)popcount(fours));
    for (int four = 8 * word; bits != 0; bits >>= 4, ++four) {
      if ((bits & 15) != 0) list[at++] = (ushort)(four << 4 | (bits & 15));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (int at = item; at < listed; at += items) {
    const int four = list[at] >> 4, core = 32 * first_word + 4 * four;
    const int start = (int)first_core + core - ((int)rows - 1);
#define CORES(row) (*(global const float4*)(column_cores + row * stride + core))
    const Quad quad = {ours.high + first, theirs.high + start, centre, CORES(CORE_CENTRE)};
    const float4 sums = core_sums(&quad, (int)rows - 1, (int)window);
    const float4 bounds = sums * row_cores[CORE_INVERSE * runs + index] * CORES(CORE_INVERSE);
    int4 kept = (bounds + CORES(CORE_DOUBT) > limits[index]) & (int4)(1, 2, 4, 8) & (int)list[at];
    if ((kept.x | kept.y | kept.z | kept.w) == 0) continue;
    kept &= any_cell_passes(&quad, sums, theirs.mean + start, theirs.inverse + start, run_rows,
                            (int)rows, (int)window);
    const uint bits = kept.x | kept.y | kept.z | kept.w;
    if (bits != 0) atomic_or(piece + four / 8, bits << 4 * (four % 8));
  }
  sign_receipt(receipt);
}
