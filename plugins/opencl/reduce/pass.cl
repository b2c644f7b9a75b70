// One pass: each run of a line's elements, or of the last pass's states, becomes one state.
//
// A run is a binary tree of leaves. A team of work-items shares it, each taking a subtree, and then
// halves in local memory. Leaves are numbered with their lane's bits reversed and leading, and
// members likewise, so the order of the additions is the same whatever the team's size.

// The fields of `form`, four bits each.
#define field(which) ((uint)(form >> 4 * (which)) & 15)

// Up to 8 bits. The first product spreads copies of them, and the second gathers one of each.
uint reversed(uint value, uint bits) {
  return (uint)((value * 0x80200802UL & 0x0884422110UL) * 0x0101010101UL >> 32 & 0xFF) >>
         (8 - bits);
}

#if !FUSED
#define X_ARGUMENTS global const X *x, long x_at, long x_outer, long x_inner, long x_along,
#define X_SUM (x_at + x_outer + x_inner + x_along)
#define START_LINE x += x_at + outer_index * x_outer + inner_index * x_inner;
#define ELEMENT(position) x[(position)*x_along]
#endif

#if FOLD == FOLD_DOT
#define Y_ARGUMENTS global const Y *y, long y_at, long y_outer, long y_inner, long y_along,
#define Y_SUM (y_at + y_outer + y_inner + y_along)
#define TERM(i) product_of(x_leaf[(i)*x_step], y_leaf[(i)*y_step], &options)

number product_of(X x, Y y, const Options* options) {
  number left = x_number(x);
#if PARTS == 2
  if (options->operation == OP_VDOT) left.y = -left.y;
#endif
  return times(left, y_number(y));
}
#else
#define Y_ARGUMENTS
#define Y_SUM 0
#if FUSED
#define TERM(i) term_of(ELEMENT(start + first + ((i) << lane_bits)), &options)
#else
#define TERM(i) term_of(x_leaf[(i)*x_step], &options)
#endif
#endif

kernel void run(X_ARGUMENTS Y_ARGUMENTS global const State* states, global uchar* out, long out_at,
                long out_outer, long out_inner, long lines, long inner, long length, long span,
                long ddof, long form, RECEIPT_ARGUMENTS) {
  if (!sealed(X_SUM + Y_SUM + out_at + out_outer + out_inner + lines + inner + length + span +
              ddof + form)) {
    return;
  }
  const Options options = {field(OPERATION), field(SKIP_NAN) != 0, ddof};
  const uint team_bits = field(TEAM_BITS), leaf_bits = field(LEAF_BITS);
  const uint lane_bits = field(LANE_BITS), depth_bits = field(DEPTH_BITS);
  const uint run_bits = team_bits + leaf_bits + depth_bits;
  const uint block_bits = team_bits + leaf_bits - lane_bits;

  // A slot is one run of one line. Neighbouring items read neighbouring memory: they are members of
  // one team, or if the lines are columns, like members of neighbouring teams.
  const bool columnar = field(COLUMNAR) != 0;
  const uint item = get_local_id(0);
  const uint slot_bits = field(ITEM_BITS) - team_bits;
  const uint member = columnar ? item >> slot_bits : item & ((1u << team_bits) - 1);
  const uint slot = ((uint)get_group_id(0) << slot_bits) +
                    (columnar ? item & ((1u << slot_bits) - 1) : item >> team_bits);
  const uint runs = (uint)(max(length - 1, 0L) >> run_bits) + 1;
  const uint abreast = columnar ? (uint)inner : 1;
  const uint column = slot % abreast, piece = slot / abreast % runs, band = slot / abreast / runs;
  const uint line = band * abreast + column;
  const uint outer_index = line / (uint)inner, inner_index = line % (uint)inner;
  const long start = (long)piece << run_bits;
  const int present = line < lines ? (int)min(length - start, 1L << run_bits) : 0;
  START_LINE

  State pending[LEVELS];
  State state;
  const uint first_leaf = reversed(member, team_bits) << leaf_bits;
  const uint turns = line < lines ? 1u << leaf_bits : 1;
  for (uint turn = 0; turn < turns; ++turn) {
    const uint position = first_leaf + turn;
    const int first = ((position & ((1u << block_bits) - 1)) << (depth_bits + lane_bits)) +
                      reversed(position >> block_bits, lane_bits);
    const int count =
        min(max(present - first + (1 << lane_bits) - 1, 0) >> lane_bits, 1 << depth_bits);
    if (field(FROM_STATES) != 0 && count > 0) {
      state = states[(band * length + start + first) * abreast + column];
    } else {
#if !FUSED
      global const X* x_leaf = x + (start + first) * x_along;
      const long x_step = x_along << lane_bits;
#endif
#if FOLD == FOLD_DOT
      global const Y* y_leaf =
          y + y_at + outer_index * y_outer + inner_index * y_inner + (start + first) * y_along;
      const long y_step = y_along << lane_bits;
#endif
      Term terms[DEPTH];
      if (UNROLLS && count == DEPTH) {
        EACH(i) terms[i] = TERM(i);
      } else {
        EACH(i) terms[i] = i < count ? TERM(i) : ABSENT;
      }
      state = leaf(terms, count, (uint)((start + first) & (span - 1)), 1u << lane_bits, &options);
#ifdef RESCALES
      // The terms are read again, so that the common path need not keep them in registers.
      if (count > 0 && overflowed(state)) {
        state = singleton(TERM(0), &options);
#pragma unroll 1
        for (int i = 1; i < count; ++i) state = merge(state, singleton(TERM(i), &options));
      }
#endif
    }
    // As in adding to a binary counter, each carry joins two subtrees of one size.
    UNROLLED for (uint level = 0; level < LEVELS; ++level) {
      if ((turn >> level & 1) == 0) {
        pending[level] = state;
        break;
      }
      state = merge(pending[level], state);
    }
  }

#if ITEMS > 0
  local State shared[ITEMS];
  for (uint reach = (1u << team_bits) / 2; reach > 0; reach /= 2) {
    if (member >= reach && member < 2 * reach) shared[item] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < reach) state = merge(state, shared[item + (reach << (columnar ? slot_bits : 0))]);
  }
#endif

  if (member == 0 && line < lines) {
    const long at = out_at + outer_index * out_outer + inner_index * out_inner;
    if (field(WRITES) == WRITES_STATES) {
      ((global State*)out)[slot] = state;
    } else if (field(WRITES) == WRITES_WORDS) {
      global ulong* words = (global ulong*)out + at + (long)piece * WORDS;
      save(state, words, ELEMENT(piece * span + state.index));
    } else {
      finish(state, out, at, ELEMENT(state.index), &options);
    }
  }
  sign_receipt(receipt);
}
