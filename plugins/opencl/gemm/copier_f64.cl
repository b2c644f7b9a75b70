// Copies a real f64 tile for sums_mma.cl, two elements at a time. Only such copies can pass by the
// level 1 cache, which would otherwise be busier than the matrix units.
//
// They cannot transpose, so local memory holds patches of 16 lines by a depth of 8, each in the
// operand's own order, and shuffled so that a warp's loads fall in different banks.
#define PAIR_GAP 8
#define PATCH 128
#define LINES_APART (ITEMS / 4)  // Between an item's copies.

// An item's place in one operand. Addresses and steps are in bytes.
typedef struct {
  ulong from, copy_step, block_step, element_step;
  uint to;
  int depth, lines_left;  // Of its first element.
  int along_depth;
  int paired;       // Its two elements are adjacent and aligned, and both inside or both outside.
  int reads[2][2];  // By step, and by line of a pair.
} Copier;

INLINE int place_in_patch(bool along_depth, int line, int depth) {
  return along_depth ? 8 * line + (depth ^ (line & 2) * 2) : 16 * depth + (line ^ (depth & 3) * 4);
}

INLINE void start_copier(Copier* copier, int lines, const Operand* operand, int total_depth,
                         int warp_line) {
  const bool along_depth = lies_along_depth(operand);
  const uint item = get_local_id(0);
  const int line_in_patch = along_depth ? item % 64 / 4 : item % 8 * 2;
  const int line = item / 64 * 16 + line_in_patch;
  const int depth = along_depth ? item % 4 * 2 : item % 64 / 8;
  const long line_step = operand->line_step, depth_step = operand->depth_step;
  copier->from = (ulong)(operand->buffer + operand->at + line * line_step + depth * depth_step);
  copier->copy_step = LINES_APART * line_step * sizeof(real);
  copier->block_step = (8 * depth_step - lines * line_step) * sizeof(real);
  copier->element_step = (along_depth ? depth_step : line_step) * sizeof(real);
  copier->to =
      (item / 64 * PATCH + place_in_patch(along_depth, line_in_patch, depth)) * sizeof(real);
  copier->depth = depth;
  copier->lines_left = operand->count - line;
  copier->along_depth = along_depth;
  const long must_be_even = along_depth ? line_step | total_depth : depth_step | operand->count;
  copier->paired = copier->element_step == sizeof(real) && ((operand->at | must_be_even) & 1) == 0;
  UNROLL for (int i = 0; i < 4; ++i) {
    copier->reads[i / 2][i % 2] =
        warp_line / 16 * PATCH +
        place_in_patch(along_depth, own_g() + i % 2 * PAIR_GAP, own_t() + i / 2 * 4);
  }
}

// Starts on a depth of 8. An element outside the operand is not read, and becomes zero.
INLINE void copy_block(Copier* copier, int lines, int depth_left, local real* block) {
  const int along = copier->along_depth;
  const int first_left = copier->depth < depth_left ? copier->lines_left : 0;
  const int second_left = copier->depth + along < depth_left ? copier->lines_left + along - 1 : 0;
  const uint to = (uint)(ulong)block + copier->to;
  UNROLL for (int line = 0; line < lines; line += LINES_APART) {
    __asm__ volatile(
        "{ .reg .pred paired, no_first, no_second; .reg .u64 second;"
        "  setp.ne.s32 paired, %2, 0; setp.le.s32 no_first, %3, %5; setp.le.s32 no_second, %4, %5;"
        "  add.u64 second, %0, %6;"
        "  @paired cp.async.cg.shared.global [%1], [%0], 16, no_first;"
        "  @!paired cp.async.ca.shared.global [%1], [%0], 8, no_first;"
        "  @!paired cp.async.ca.shared.global [%1 + 8], [second], 8, no_second;"
        "  add.u64 %0, %0, %7; }"
        : "+l"(copier->from)
        : "r"(to + line / 16 * PATCH * 8), "r"(copier->paired), "r"(first_left), "r"(second_left),
          "r"(line), "l"(copier->element_step), "l"(copier->copy_step)
        : "memory");
  }
  copier->from += copier->block_step;
}

INLINE real2 load_pair(const Copier* copier, int lines, local const real* block, int step, int i) {
  return (real2)(block[copier->reads[step][0] + PATCH * i],
                 block[copier->reads[step][1] + PATCH * i]);
}
