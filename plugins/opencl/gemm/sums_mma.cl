// An item's sums, on NVIDIA's f64 matrix units. The names are those of sums_plain.cl.
//
// One instruction has a warp of 32 items multiply 16 x 4 by 4 x 8. Item 4 g + t gives it A's rows g
// and g + 8 and B's column g, at depth t, and gets columns 2 t and 2 t + 1 of those rows. Here such
// a pair of rows are neighbouring lines, and two instructions take alternate lines of B, so that
// every load from local memory brings two reals.
//
// Tiles are copied to local memory in the background, an element at a time. The loop then has no
// branch, whatever the layout, and its bookkeeping fits between the matrix instructions.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STEPS (DEPTH / 4)
#define WARPS_ACROSS (B_LINES / (4 * ACROSS))
#define COPIES(lines) ((lines) / PARTS * 8 / ITEMS)  // For each item, in a depth of 8.
#define ELEMENT_BYTES (PARTS * (F64 ? 8 : 4))

typedef double2 wide2;
typedef double4 wide4;

typedef struct {
  real2 a[DOWN / 2], b[ACROSS / 4];
} Factors;

typedef struct {
  double of[DOWN / 2][ACROSS / 2][4];
} Sums;

INLINE int warp_a_line() { return (uint)get_local_id(0) / 32 / WARPS_ACROSS * 8 * DOWN; }
INLINE int warp_b_line() { return (uint)get_local_id(0) / 32 % WARPS_ACROSS * 4 * ACROSS; }
INLINE int own_g() { return (uint)get_local_id(0) % 32 / 4; }
INLINE int own_t() { return (uint)get_local_id(0) % 4; }

INLINE void clear(Sums* sums) {
  UNROLL for (int i = 0; i < DOWN / 2; ++i) {
    UNROLL for (int j = 0; j < ACROSS / 2; ++j) {
      UNROLL for (int e = 0; e < 4; ++e) sums->of[i][j][e] = 0;
    }
  }
}

// The steps take alternate rows of a tile, which puts a warp's loads in different banks.
INLINE void load_factors(Factors* factors, local const real* stage, int step) {
  const int row = step / 2 * 8 + step % 2 + 2 * own_t();
  local const real* a = stage + row * PITCH(A_LINES) + warp_a_line() + 2 * own_g();
  local const real* b = stage + A_REALS + row * PITCH(B_LINES) + warp_b_line() + 2 * own_g();
  UNROLL for (int i = 0; i < DOWN / 2; ++i) factors->a[i] = *(local const real2*)(a + 16 * i);
  UNROLL for (int j = 0; j < ACROSS / 4; ++j) factors->b[j] = *(local const real2*)(b + 16 * j);
}

INLINE void multiply(const Factors* factors, Sums* sums) {
  UNROLL for (int i = 0; i < DOWN / 2; ++i) {
    UNROLL for (int j = 0; j < ACROSS / 2; ++j) {
      double* sum = sums->of[i][j];
      const double upper = factors->a[i].x, lower = factors->a[i].y;
      const double b = j % 2 == 0 ? factors->b[j / 2].x : factors->b[j / 2].y;
      __asm__ volatile(
          "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
          "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
          : "d"(upper), "d"(lower), "d"(b));
    }
  }
}

// An item's place in one operand. Addresses and steps are in bytes.
typedef struct {
  ulong from, copy_step, block_step;
  uint to, to_step;
  int depth;  // Of its first copy.
  // Copy i lies within the operand if 8 i is below both `most`, and `slope` times the depth left.
  int most, slope;
} Copier;

INLINE void start_copier(Copier* copier, int lines, const Operand* operand) {
  const bool along_depth = lies_along_depth(operand);
  const uint item = get_local_id(0);
  const int line = along_depth ? item / 8 : item % (lines / PARTS);
  const int depth = along_depth ? item % 8 : item / (lines / PARTS);
  const int lines_apart = along_depth ? ITEMS / 8 : 0;
  const int depths_apart = along_depth ? 0 : 8 / COPIES(lines);
  const long line_step = operand->line_step, depth_step = operand->depth_step;
  copier->from = (ulong)(operand->buffer + operand->at + line * line_step + depth * depth_step);
  copier->copy_step = (lines_apart * line_step + depths_apart * depth_step) * sizeof(real);
  copier->block_step = 8 * depth_step * sizeof(real) - COPIES(lines) * copier->copy_step;
  copier->to = (depth * PITCH(lines) + line * PARTS) * sizeof(real);
  copier->to_step = (depths_apart * PITCH(lines) + lines_apart * PARTS) * sizeof(real);
  copier->depth = depth;
  const int lines_left = max(operand->count - line, 0);
  copier->most = along_depth ? (lines_left * 64 + ITEMS - 1) / ITEMS : lines_left * 64;
  copier->slope = along_depth ? 64 : COPIES(lines);
}

// Starts on a depth of 8. An element outside the operand is not read, and becomes zero.
INLINE void copy_block(Copier* copier, int lines, int depth_left, local real* block) {
  const int limit = min(copier->most, min(depth_left - copier->depth, 8) * copier->slope);
  uint to = (uint)(ulong)block + copier->to;
  UNROLL for (int i = 0; i < COPIES(lines); ++i) {
    __asm__ volatile(
        "{ .reg .pred outside; setp.le.s32 outside, %2, %3;"
        "  cp.async.ca.shared.global [%0], [%1], %4, outside;"
        "  add.u32 %0, %0, %5; add.u64 %1, %1, %6; }"
        : "+r"(to), "+l"(copier->from)
        : "r"(limit), "r"(8 * i), "n"(ELEMENT_BYTES), "r"(copier->to_step), "l"(copier->copy_step)
        : "memory");
  }
  copier->from += copier->block_step;
}

INLINE void copy_blocks(Copier* from_a, Copier* from_b, int block, int left, local real* stage) {
  copy_block(from_a, A_LINES, left - 8 * block, stage + 8 * block * PITCH(A_LINES));
  copy_block(from_b, B_LINES, left - 8 * block, stage + A_REALS + 8 * block * PITCH(B_LINES));
  if (block == DEPTH / 8 - 1) __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void sum_up(const Operand* a, const Operand* b, int depth, local real* memory, Sums* sums) {
  Copier from_a, from_b;
  start_copier(&from_a, A_LINES, a);
  start_copier(&from_b, B_LINES, b);
  int left = depth;  // To copy.
  for (int stage = 0; stage < STAGES - 1; ++stage, left -= DEPTH) {
    UNROLL for (int block = 0; block < DEPTH / 8; ++block) {
      copy_blocks(&from_a, &from_b, block, left, memory + stage * STAGE);
    }
  }
  clear(sums);
  // A stage's last step waits until after the next barrier, where it hides the first loads.
  Factors factors[2];
  UNROLL for (int i = 0; i < DOWN / 2; ++i) factors[1].a[i] = 0;
  UNROLL for (int j = 0; j < ACROSS / 4; ++j) factors[1].b[j] = 0;
  int now = 0, spare = (STAGES - 1) * STAGE;
  _Pragma("unroll 1") for (; left > (1 - STAGES) * DEPTH; left -= DEPTH) {
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int step = 0; step < STEPS; ++step) {
      load_factors(&factors[step % 2], memory + now, step);
      if (step % 2 == 0) copy_blocks(&from_a, &from_b, step / 2, left, memory + spare);
      multiply(&factors[1 - step % 2], sums);
    }
    spare = now;
    now = now == (STAGES - 1) * STAGE ? 0 : now + STAGE;
  }
  multiply(&factors[1], sums);
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
}

INLINE int square_a_line(int i) { return warp_a_line() + 16 * i + 2 * own_g(); }
INLINE int square_b_line(int j) { return warp_b_line() + j / 2 * 16 + 4 * own_t() + j % 2 * 2; }

INLINE wide4 square(const Sums* sums, int i, int j) {
  const double* left = sums->of[i][j / 2 * 2];
  const double* right = sums->of[i][j / 2 * 2 + 1];
  return (wide4)(left[j % 2], right[j % 2], left[2 + j % 2], right[2 + j % 2]);
}
