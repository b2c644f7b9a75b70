// Multiplies the row cores' descriptions by the column cores' on the matrix units, and lists each
// run's words in which an octet of cores passes its limit. A word has a bit for each of OCTETS
// octets. A warp holds TILES tiles of 16 runs in its registers, and its group takes SPAN words.
#define HALF_ROUNDING 0x1.2p-10f  // What halves may take from a product.
#define PLANE (OCTETS * LANES)

// A lane has two of each tile's runs, and a quarter of each of their two planes.
typedef struct {
  uint4 halves[2 * TILES][2];
} Runs;

INLINE int run_at(int first, int k) { return first + 8 * k + lane() / 4; }

// Two halves whose sum is `value`, but for a far smaller rounding than a half's.
INLINE uint in_two_halves(float value) {
  ushort2 parts;
  vstore_half_rte(value, 0, (half*)&parts);
  vstore_half_rte(value - vload_half(0, (half*)&parts), 1, (half*)&parts);
  return as_uint(parts);
}

// A run's first three numbers are replaced, so that a product is over the limit if it is positive.
INLINE void load_runs(Runs* runs, global const float* cores, long stride,
                      global const float* limits, int first, int count) {
#pragma unroll
  for (int k = 0; k < 2 * TILES; ++k) {
    const int index = min(run_at(first, k), count - 1);
    global const uint4* halves = HALVES_OF(cores, stride) + 4L * index + lane() % 4;
    const float limit = run_at(first, k) < count ? limits[index] : SHUT;
    uint4 head = halves[0];
    if (lane() % 4 == 0) {
      head.y = (head.y & 0xFFFF0000u) | (head.x & 0xFFFFu);
      head.x = in_two_halves(HALF_SCALE * (HALF_ROUNDING - limit));
    }
    runs->halves[k][0] = head;
    runs->halves[k][1] = halves[4 * stride];
  }
}

// Shifts a bit into each of `fails`: 1 if neither of the lane's two columns passes.
INLINE void test_octet(local Desk* desk, const Runs* runs, uint4 head, uint4 tail, uint* fails) {
  float4 sums[TILES];
#define EACH_TILE _Pragma("unroll") for (int k = 0; k < 2 * TILES; k += 2)
#define ADD_PRODUCTS(plane, part, theirs)                                \
  EACH_TILE sums[k / 2] = add_product(desk, runs->halves[k][plane].part, \
                                      runs->halves[k + 1][plane].part, theirs.part, sums[k / 2])
  EACH_TILE sums[k / 2] = 0;
  ADD_PRODUCTS(0, lo, head);
  ADD_PRODUCTS(0, hi, head);
  ADD_PRODUCTS(1, lo, tail);
  ADD_PRODUCTS(1, hi, tail);
  EACH_TILE {
    const uint4 signs = as_uint4(sums[k / 2]);
    fails[k] = with_sign_shifted_in(fails[k], signs.x & signs.y);
    fails[k + 1] = with_sign_shifted_in(fails[k + 1], signs.z & signs.w);
  }
}

// The word's descriptions are in two planes of PLANE. The last octet goes first, to get the top
// bit.
INLINE void test_word(local Desk* desk, const Runs* runs, local const uint4* halves, int octets,
                      uint* fails) {
#pragma unroll
  for (int k = 0; k < 2 * TILES; ++k) fails[k] = ~0u;
  UNROLL_BY(2)
  for (int at = LANES * (octets - 1) + lane(); octets > 0; --octets, at -= LANES) {
    test_octet(desk, runs, halves[at], halves[PLANE + at], fails);
  }
}

INLINE void start_copying(global const uint4* halves, long stride, int octets, local uint4* to) {
  UNROLL_BY(4)
  for (int at = get_local_id(0); at < LANES * octets; at += WARPS * LANES) {
    start_copy(halves + at, to + at);
    start_copy(halves + 4 * stride + at, to + PLANE + at);
  }
}

// A list starts with its length. An entry is a run, and then a word's number above its bits.
INLINE void list_word(local Desk* desk, const uint* fails, int first_run, int word, long rows,
                      long begin, long end, global uint2* list) {
  uint passes[TILES], any = 0;
#pragma unroll
  for (int k = 0; k < TILES; ++k)
    any |= passes[k] = ~(fails[2 * k + 1] << 16 | (fails[2 * k] & 0xFFFF));
  if (lanes_where(desk, any != 0) == 0) return;
  // Four lanes have the same runs, and each lists those of one tile.
  uint ours = 0;
#pragma unroll
  for (int k = 0; k < TILES; ++k) {
    passes[k] |= word_of_lane(desk, passes[k], lane() ^ 1);
    passes[k] |= word_of_lane(desk, passes[k], lane() ^ 2);
    if (lane() % 4 == k) ours = passes[k];
  }
  for (int index = run_at(first_run, lane() % 4 * 2); ours != 0; ours >>= 16, index += 8) {
    const long from = index * rows - 8 * OCTETS * word;
    const uint bits = ours & 0xFFFF & bits_within(0, (begin + from) >> 3, (end + from + 7) >> 3);
    if (bits != 0) list[1 + atomic_inc((global uint*)list)] = (uint2)(index, word << 16 | bits);
  }
}

// Only cores from `begin` to before `end`, plus `rows` for each run, are on diagonals that count.
kernel __attribute__((reqd_work_group_size(WARPS * LANES, 1, 1))) void run(
    global const float* row_cores, long run_stride, long run_count, global const float* limits,
    global const float* column_cores, long stride, global uint2* survivors, long octets, long rows,
    long begin, long end, RECEIPT_ARGUMENTS) {
  if (!sealed(run_stride + run_count + stride + octets + rows + begin + end)) return;
  local Desk desk;
  local uint4 staged[2][2 * PLANE];
  const int group_runs = WARPS * 16 * TILES;
  const uint down = ((uint)run_count - 1) / group_runs + 1;
  const int words = ((int)octets - 1) / OCTETS + 1;
  const int first_word = (uint)get_group_id(0) / down * SPAN;
  const int group_first = (uint)get_group_id(0) % down * group_runs;
  const int first_run = group_first + (int)get_local_id(0) / LANES * 16 * TILES;
  const bool counts = 8L * OCTETS * (first_word + SPAN) > begin + group_first * rows &&
                      8L * OCTETS * first_word < end + (group_first + group_runs) * rows;
#define OCTETS_IN(word) min(OCTETS, (int)octets - OCTETS * (word))
#define START_COPYING(word)                                                                \
  start_copying(HALVES_OF(column_cores, stride) + PLANE * (word), stride, OCTETS_IN(word), \
                staged[(word) % 2])
  if (counts) {
    START_COPYING(first_word);
    Runs runs;
    load_runs(&runs, row_cores, run_stride, limits, first_run, (int)run_count);
    for (int word = first_word; word < min(first_word + SPAN, words); ++word) {
      finish_copies();
      barrier(CLK_LOCAL_MEM_FENCE);
      if (word + 1 < first_word + SPAN) START_COPYING(word + 1);
      uint fails[2 * TILES];
      test_word(&desk, &runs, staged[word % 2], OCTETS_IN(word), fails);
      list_word(&desk, fails, first_run, word, rows, begin, end, survivors);
    }
  }
  sign_receipt(receipt);
}
