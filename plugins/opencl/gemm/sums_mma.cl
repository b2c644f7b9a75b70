// An item's sums, on NVIDIA's f64 matrix units. The names are those of sums_plain.cl.
//
// One instruction has a warp of 32 items multiply 16 x 4 by 4 x 8. Item 4 g + t gives it A's rows g
// and g + 8 and B's column g, at depth t, and gets columns 2 t and 2 t + 1 of those rows. The
// copier decides which lines of a tile these are: an item takes pairs of them, PAIR_GAP apart.
//
// Tiles are copied to local memory in the background. The loop has no branch, whatever the layout,
// and its bookkeeping fits between the matrix instructions.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STEPS (DEPTH / 4)
#define PAIR_STEP (PAIR_GAP == 1 ? 2 : 1)
#define WARPS_ACROSS (B_LINES / (4 * ACROSS))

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

INLINE void clear(Sums* sums) {
  UNROLL for (int i = 0; i < DOWN / 2; ++i) {
    UNROLL for (int j = 0; j < ACROSS / 2; ++j) {
      UNROLL for (int e = 0; e < 4; ++e) sums->of[i][j][e] = 0;
    }
  }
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

INLINE void load_factors(Factors* factors, const Copier* from_a, const Copier* from_b,
                         local const real* stage, int step) {
  local const real* a = stage + step / 2 * 8 * PITCH(A_LINES);
  local const real* b = stage + step / 2 * 8 * PITCH(B_LINES) + A_REALS;
  UNROLL for (int i = 0; i < DOWN / 2; ++i) factors->a[i] =
      load_pair(from_a, A_LINES, a, step % 2, i);
  UNROLL for (int j = 0; j < ACROSS / 4; ++j) factors->b[j] =
      load_pair(from_b, B_LINES, b, step % 2, j);
}

INLINE void copy_blocks(Copier* from_a, Copier* from_b, int block, int left, local real* stage) {
  copy_block(from_a, A_LINES, left - 8 * block, stage + 8 * block * PITCH(A_LINES));
  copy_block(from_b, B_LINES, left - 8 * block, stage + A_REALS + 8 * block * PITCH(B_LINES));
  if (block == DEPTH / 8 - 1) __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void sum_up(const Operand* a, const Operand* b, int depth, local real* memory, Sums* sums) {
  Copier from_a, from_b;
  start_copier(&from_a, A_LINES, a, depth, warp_a_line());
  start_copier(&from_b, B_LINES, b, depth, warp_b_line());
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
      load_factors(&factors[step % 2], &from_a, &from_b, memory + now, step);
      if (step % 2 == 0) copy_blocks(&from_a, &from_b, step / 2, left, memory + spare);
      multiply(&factors[1 - step % 2], sums);
    }
    spare = now;
    now = now == (STAGES - 1) * STAGE ? 0 : now + STAGE;
  }
  multiply(&factors[1], sums);
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
}

INLINE int square_a_line(int i) { return warp_a_line() + 16 * i + PAIR_STEP * own_g(); }
INLINE int square_b_line(int j) {
  return warp_b_line() + j / 2 * 16 + PAIR_STEP * (2 * own_t() + j % 2);
}

INLINE wide4 square(const Sums* sums, int i, int j) {
  const double* left = sums->of[i][j / 2 * 2];
  const double* right = sums->of[i][j / 2 * 2 + 1];
  return (wide4)(left[j % 2], right[j % 2], left[2 + j % 2], right[2 + j % 2]);
}
