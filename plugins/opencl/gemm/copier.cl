// Copies a tile for sums_mma.cl an element at a time, so the operand may lie in any way.
#define PAIR_GAP 1
#define COPIES(lines) ((lines) / PARTS * 8 / ITEMS)  // For each item, in a depth of 8.
#define ELEMENT_BYTES (PARTS * (F64 ? 8 : 4))

// An item's place in one operand. Addresses and steps are in bytes.
typedef struct {
  ulong from, copy_step, block_step;
  uint to, to_step;
  int depth;  // Of its first copy.
  // Copy i lies within the operand if 8 i is below both `most`, and `slope` times the depth left.
  int most, slope;
  int first_pair;
} Copier;

INLINE void start_copier(Copier* copier, int lines, const Operand* operand, int total_depth,
                         int warp_line) {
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
  copier->first_pair = 2 * own_t() * PITCH(lines) + warp_line + 2 * own_g();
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

// A block's two steps take its alternate rows, which puts a warp's loads in different banks.
INLINE real2 load_pair(const Copier* copier, int lines, local const real* block, int step, int i) {
  return *(local const real2*)(block + copier->first_pair + step * PITCH(lines) + 16 * i);
}
