// What the 32 items of an NVIDIA warp do together for the screen. All of a warp must call.
//
// Without PTX, a group is one warp, and these go through local memory. That is slow, and lets a
// simulator check the kernels.
#define INLINE __attribute__((always_inline)) static inline
#define LANES 32
#define lane() ((int)get_local_id(0) % LANES)

typedef struct {
  uint words[PTX ? 1 : 6][LANES];
} Desk;

#if PTX
uint word_of_lane(local Desk* desk, uint ours, int other) {
  uint theirs;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(theirs) : "r"(ours), "r"(other));
  return theirs;
}

uint lanes_where(local Desk* desk, bool ours) {
  uint lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                   : "=r"(lanes)
                   : "r"((uint)ours));
  return lanes;
}

uint with_sign_shifted_in(uint bits, uint word) { return bits << 1 | word >> 31; }

void start_copy(global const uint4* from, local uint4* to) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                   :
                   : "r"((uint)(size_t)to), "l"(from)
                   : "memory");
}

void finish_copies(void) { __asm__ volatile("cp.async.wait_all;" ::: "memory"); }

// Adds a 16 x 16 by 16 x 8 product of halves, two to a word. Lane 4 g + t gives four numbers each
// of A's rows g and g + 8 and B's column g, and holds columns 2 t and 2 t + 1 of those rows.
float4 add_product(local Desk* desk, uint2 top, uint2 bottom, uint2 b, float4 sum) {
  float x, y, z, w;
  __asm__ volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
      : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(b.x), "r"(b.y), "f"(sum.x),
        "f"(sum.y), "f"(sum.z), "f"(sum.w));
  return (float4)(x, y, z, w);
}
#else
#define meet() barrier(CLK_LOCAL_MEM_FENCE)

uint word_of_lane(local Desk* desk, uint ours, int other) {
  meet();
  desk->words[0][lane()] = ours;
  meet();
  return desk->words[0][other & (LANES - 1)];
}

uint lanes_where(local Desk* desk, bool ours) {
  meet();
  desk->words[0][lane()] = 0;
  meet();
  if (ours) atomic_or(desk->words[0], 1u << lane());
  meet();
  return desk->words[0][0];
}

void start_copy(global const uint4* from, local uint4* to) { *to = *from; }
void finish_copies(void) {}

// The simulator lacks the instruction that two shifts are compiled to.
uint with_sign_shifted_in(uint bits, uint word) {
  return rotate(bitselect(bits, word, 1u << 31), 1u);
}

float4 add_product(local Desk* desk, uint2 top, uint2 bottom, uint2 b, float4 sum) {
  const uint ours[6] = {top.x, top.y, bottom.x, bottom.y, b.x, b.y};
  meet();
  for (int k = 0; k < 6; ++k) desk->words[k][lane()] = ours[k];
  meet();
#define EIGHT(k, g) vload_half8(g, (local const half*)desk->words[k])
  for (int k = 0, g = lane() / 4, column = lane() % 4 * 2; k < 2; ++k) {
    const float8 left[2] = {EIGHT(k, g), EIGHT(k + 2, g)};
    const float8 right[2] = {EIGHT(k + 4, column), EIGHT(k + 4, column + 1)};
#define DOT(r, c) dot(left[r].lo, right[c].lo) + dot(left[r].hi, right[c].hi)
    sum += (float4)(DOT(0, 0), DOT(0, 1), DOT(1, 0), DOT(1, 1));
  }
  return sum;
}
#endif

#define of_lane(ours, other) as_float(word_of_lane(desk, as_uint(ours), other))
