// Multiplies the row cores' coefficients by the column cores', and sets a bit for each pair that
// passes its run's limit. The bits start as zeros. A work-item has RUNS runs, and its group SPAN
// words of 32 columns, STAGE at a time.
#if TILED
#define COLUMNS local
#else
#define COLUMNS global
#endif

// `theirs` starts at the doubts.
void test_word(global const float* ours, long our_stride, const int* runs, const float* limits,
               COLUMNS const float4* theirs, long their_stride, int depth, uint* bits) {
  float4 margins[RUNS][8];
#pragma unroll
  for (int v = 0; v < 8; ++v) {
#pragma unroll
    for (int r = 0; r < RUNS; ++r) margins[r][v] = limits[r] - theirs[v];
  }
  UNROLL_BY(2)
  for (int t = 0; t < depth; ++t) {
    ours += our_stride;
    theirs += their_stride;
#pragma unroll
    for (int v = 0; v < 8; ++v) {
#pragma unroll
      for (int r = 0; r < RUNS; ++r) {
        margins[r][v] = mad((float4)(-ours[runs[r]]), theirs[v], margins[r][v]);
      }
    }
  }
#pragma unroll
  for (int r = 0; r < RUNS; ++r) {
    uint signs = 0;
#pragma unroll
    for (int v = 7; v >= 0; --v) {
      const uint4 four = as_uint4(margins[r][v]) >> 31;
      signs = (((signs * 2 + four.w) * 2 + four.z) * 2 + four.y) * 2 + four.x;
    }
    bits[r] = signs;
  }
}

// Only cores from `begin` to before `end`, plus `rows` for each run, are on diagonals that count.
kernel void run(global const float* row_cores, long run_count, global const float* run_limits,
                global const float* column_cores, long stride, global uint* survivors, long words,
                long depth, long rows, long begin, long end, RECEIPT_ARGUMENTS) {
  if (!sealed(run_count + stride + words + depth + rows + begin + end)) return;
  const int items = get_local_size(0), item = get_local_id(0);
  const uint across = (uint)(words + SPAN - 1) / SPAN;
  const int first_word = (uint)get_group_id(0) % across * SPAN;
  const int first_run = (uint)get_group_id(0) / across * items * RUNS;
  const bool counts = 32L * (first_word + SPAN) > begin + first_run * rows &&
                      32L * first_word < end + (first_run + items * RUNS) * rows;
  const int end_word = counts ? min(first_word + SPAN, (int)words) : first_word;
  int runs[RUNS];
  float limits[RUNS];
#pragma unroll
  for (int r = 0; r < RUNS; ++r) {
    const int index = first_run + r * items + item;
    runs[r] = min(index, (int)run_count - 1);
    limits[r] = index < run_count ? run_limits[index] : SHUT;
  }
#if TILED
  local float4 tile[(MOST_DEPTH + 1) * STAGE * 8];
#endif

  for (int word = first_word; word < end_word; word += STAGE) {
    global const float4* source =
        (global const float4*)(column_cores + CORE_DOUBT * stride) + word * 8;
#if TILED
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int at = item; at < ((int)depth + 1) * STAGE * 8; at += items) {
      tile[at] = source[at / (STAGE * 8) * (stride / 4) + at % (STAGE * 8)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define THEIRS tile + 8 * part, STAGE * 8
#else
#define THEIRS source, stride / 4
#endif
#pragma unroll 1
    for (int part = 0; part < STAGE; ++part) {
      uint bits[RUNS];
      test_word(row_cores + CORE_DOUBT * run_count, run_count, runs, limits, THEIRS, (int)depth,
                bits);
#pragma unroll
      for (int r = 0; r < RUNS; ++r) {
        if (bits[r] != 0) survivors[runs[r] * (stride / 32) + word + part] = bits[r];
      }
    }
  }
  sign_receipt(receipt);
}
