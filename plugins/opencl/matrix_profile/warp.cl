// What the 32 items of an NVIDIA warp do together. A group is one warp, and all of it must call.
//
// Without PTX, these go through local memory. That is slow, and lets a simulator check the kernel.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define LANES 32
#define lane() ((int)get_local_id(0))
#define meet() barrier(CLK_LOCAL_MEM_FENCE)

typedef union {
  double factors[PTX ? 1 : 3][LANES];
  int words[LANES];
} Desk;

#if PTX
uint warp_or(local Desk* desk, uint ours) {
  uint all;
  __asm__ volatile("redux.sync.or.b32 %0, %1, -1;" : "=r"(all) : "r"(ours));
  return all;
}

int warp_max(local Desk* desk, int ours) {
  int all;
  __asm__ volatile("redux.sync.max.s32 %0, %1, -1;" : "=r"(all) : "r"(ours));
  return all;
}

bool warp_any(local Desk* desk, bool ours) {
  uint any;
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
      : "=r"(any)
      : "r"((uint)ours));
  return any != 0;
}

// Adds a 16 x 4 by 4 x 8 product. Lane 4 g + t gives A's rows g and g + 8 and B's column g, at
// depth t, and holds columns 2 t and 2 t + 1 of those rows.
double4 warp_multiply_add(local Desk* desk, double2 a, double b, double4 sum) {
  double x = sum.x, y = sum.y, z = sum.z, w = sum.w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(x), "+d"(y), "+d"(z), "+d"(w)
      : "d"(a.x), "d"(a.y), "d"(b));
  return (double4)(x, y, z, w);
}

// Within an ulp or so, for numbers far from overflow. A division would call a slow routine.
double reciprocal(double x) {
  double rough;
  __asm__("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  const double error = fma(-x, rough, 1.0);
  return fma(fma(error, error, error), rough, rough);
}
#else
double reciprocal(double x) { return 1 / x; }

uint warp_or(local Desk* desk, uint ours) {
  meet();
  desk->words[lane()] = 0;
  meet();
  atomic_or(desk->words, (int)ours);
  meet();
  return desk->words[0];
}

int warp_max(local Desk* desk, int ours) {
  meet();
  desk->words[lane()] = INT_MIN;
  meet();
  atomic_max(desk->words, ours);
  meet();
  return desk->words[0];
}

bool warp_any(local Desk* desk, bool ours) { return warp_or(desk, ours) != 0; }

double4 warp_multiply_add(local Desk* desk, double2 a, double b, double4 sum) {
  meet();
  desk->factors[0][lane()] = a.x;
  desk->factors[1][lane()] = a.y;
  desk->factors[2][lane()] = b;
  meet();
  for (int t = 0; t < 4; ++t) {
    const int row = lane() / 4 * 4 + t, column = lane() % 4 * 8 + t;
    const double2 left = (double2)(desk->factors[0][row], desk->factors[1][row]);
    const double2 right = (double2)(desk->factors[2][column], desk->factors[2][column + 4]);
    sum = fma(left.xxyy, right.xyxy, sum);
  }
  return sum;
}
#endif
