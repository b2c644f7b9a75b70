// A tile of A or B in local memory is DEPTH rows of `lines` reals, whatever the operand's layout.
// A line is a row of A or a column of B, and the parts of a complex one are two lines. So the inner
// loop is that of a real product, and the parts are joined at the end.
#define LANES (F64 ? 2 : 4)             // Reals in 16 bytes.
#define PITCH(lines) ((lines) + LANES)  // The padding spreads a transposing store over the banks.
#define A_REALS (DEPTH * PITCH(A_LINES))
#define STAGE (A_REALS + DEPTH * PITCH(B_LINES))

// A work-group's part of A or B.
typedef struct {
  global const real* buffer;
  long at, line_step, depth_step;
  int count;  // Rows of A, or columns of B.
} Operand;

// Neighbouring items read along the depth if the operand is denser that way.
INLINE bool lies_along_depth(const Operand* operand) {
  return abs(operand->depth_step) < abs(operand->line_step);
}

// An item's place in its warp, for the matrix units.
INLINE int own_g() { return (uint)get_local_id(0) % 32 / 4; }
INLINE int own_t() { return (uint)get_local_id(0) % 4; }
