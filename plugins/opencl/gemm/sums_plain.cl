// An item's sums, with ordinary arithmetic. It holds DOWN x ACROSS of them, in runs of LANES lines
// that are spread over the tile, so that neighbouring items read neighbouring runs.
#define PAIR_GAP 1  // Between the rows of a square, and its columns.
#define ITEMS_DOWN (A_LINES / DOWN)
#define ITEMS_ACROSS (B_LINES / ACROSS)
#define NEIGHBOURS (ITEMS_ACROSS < 8 ? ITEMS_ACROSS : 8)

typedef real2 wide2;  // The sums have the operands' type.
typedef real4 wide4;

typedef struct {
  piece a[DOWN / LANES], b[ACROSS / LANES];
} Factors;

typedef struct {
  piece rows[DOWN][ACROSS / LANES];
} Sums;

INLINE int own_a_line() { return (uint)get_local_id(0) / NEIGHBOURS % ITEMS_DOWN * LANES; }

INLINE int own_b_line() {
  const uint item = get_local_id(0);
  return (item / (NEIGHBOURS * ITEMS_DOWN) * NEIGHBOURS + item % NEIGHBOURS) * LANES;
}

INLINE real lane(piece it, int i) {
#if F64
  return i == 0 ? it.x : it.y;
#else
  return i == 0 ? it.x : i == 1 ? it.y : i == 2 ? it.z : it.w;
#endif
}

INLINE void clear(Sums* sums) {
  UNROLL for (int i = 0; i < DOWN; ++i) {
    UNROLL for (int j = 0; j < ACROSS / LANES; ++j) sums->rows[i][j] = 0;
  }
}

// `a` and `b` are the step's first rows in local memory.
INLINE void load_factors(Factors* factors, local const real* a, local const real* b) {
  UNROLL for (int i = 0; i < DOWN / LANES; ++i) {
    factors->a[i] = ((local const piece*)(a + own_a_line()))[i * ITEMS_DOWN];
  }
  UNROLL for (int j = 0; j < ACROSS / LANES; ++j) {
    factors->b[j] = ((local const piece*)(b + own_b_line()))[j * ITEMS_ACROSS];
  }
}

INLINE void multiply(const Factors* factors, Sums* sums) {
  UNROLL for (int i = 0; i < DOWN; ++i) {
    UNROLL for (int j = 0; j < ACROSS / LANES; ++j) {
      sums->rows[i][j] += lane(factors->a[i / LANES], i % LANES) * factors->b[j];
    }
  }
}

// While one stage is multiplied, the other is stored, and the tile after that is on its way.
INLINE void sum_up(const Operand* a, const Operand* b, int depth, local real* memory, Sums* sums) {
  Reader from_a, from_b;
  start_reader(&from_a, A_LINES, a);
  start_reader(&from_b, B_LINES, b);
  piece a_pieces[PIECES(A_LINES)], b_pieces[PIECES(B_LINES)];
  UNROLL for (int i = 0; i < PIECES(A_LINES); ++i) a_pieces[i] = 0;
  UNROLL for (int i = 0; i < PIECES(B_LINES); ++i) b_pieces[i] = 0;
  Factors factors[2];
  clear(sums);
  int left = depth;  // To fetch. The first two turns only fill the pipeline.
  int stage = 0;
  do {
    local real* const now = memory + stage;
    local real* const next = memory + (STAGE - stage);
    const bool filled = left <= depth - 2 * DEPTH;
    stash(&from_a, A_LINES, a_pieces, next);
    stash(&from_b, B_LINES, b_pieces, next + A_REALS);
    fetch(&from_a, A_LINES, left, a_pieces);
    fetch(&from_b, B_LINES, left, b_pieces);
    if (filled) {
      UNROLL for (int step = 1; step < DEPTH; ++step) {
        load_factors(&factors[step % 2], now + step * PITCH(A_LINES),
                     now + A_REALS + step * PITCH(B_LINES));
        multiply(&factors[1 - step % 2], sums);
      }
    }
    // The last step comes after the barrier, to hide the wait for the next stage's first.
    barrier(CLK_LOCAL_MEM_FENCE);
    load_factors(&factors[0], next, next + A_REALS);
    if (filled) multiply(&factors[1], sums);
    left -= DEPTH;
    stage = STAGE - stage;
  } while (left > -2 * DEPTH);
}

// The item's sums as squares of 2 x 2: where square (i, j) lies in the tile, and what it holds.
INLINE int square_a_line(int i) {
  return own_a_line() + 2 * i / LANES * LANES * ITEMS_DOWN + 2 * i % LANES;
}

INLINE int square_b_line(int j) {
  return own_b_line() + 2 * j / LANES * LANES * ITEMS_ACROSS + 2 * j % LANES;
}

INLINE wide4 square(const Sums* sums, int i, int j) {
  const piece upper = sums->rows[2 * i][2 * j / LANES];
  const piece lower = sums->rows[2 * i + 1][2 * j / LANES];
  const int at = 2 * j % LANES;
  return (wide4)(lane(upper, at), lane(upper, at + 1), lane(lower, at), lane(lower, at + 1));
}
