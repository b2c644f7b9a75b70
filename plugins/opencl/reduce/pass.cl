// One pass: each run of a line's elements, or of the last pass's states, becomes one state.
//
// A run is a binary tree of leaves. A team of work-items shares it, each taking a subtree, and then
// halves in local memory. Leaves are numbered with their lane's bits reversed and leading, and
// members likewise, so the order of the additions is the same whatever the team's size.

// The fields of `form`, four bits each.
#define field(which) ((uint)(form >> 4 * (which)) & 15)

typedef struct {
  global uchar* out;
  long at, outer, inner;
} Results;

// Up to 8 bits. The first product spreads copies of them, and the second gathers one of each.
uint reversed(uint value, uint bits) {
  return (uint)((value * 0x80200802UL & 0x0884422110UL) * 0x0101010101UL >> 32 & 0xFF) >>
         (8 - bits);
}

// The quotient and the remainder. Most are plain to see, and division is slow on a GPU.
INLINE uint2 split(uint value, uint size) {
  if (value < size) return (uint2)(0, value);
  if (size == 1) return (uint2)(value, 0);
  return (uint2)(value / size, value % size);
}

INLINE void write_result(State state, const Input* line, const Results* results, uint2 place,
                         const Options* options) {
  const long at = results->at + place.x * results->outer + place.y * results->inner;
  finish(state, results->out, at, element_of(line, state.index), options);
}

INLINE State empty_state(const Options* options) {
  Term terms[DEPTH];
  EACH(i) terms[i] = ABSENT;
  return leaf(terms, 0, 0, 0, options);
}

#ifdef RESCALES
// The state of a leaf whose sums may overflow.
INLINE State by_elements(const Input* leaf, int count, const Options* options) {
  State state = {0};
  ROLLED for (int i = 0; i < count; ++i) {
    state = merge(state, singleton(term_at(leaf, i, options), options));
  }
  return state;
}
#else
#define overflowed(state) false
#define quick_merge merge
#define by_elements(leaf, count, options) empty_state(options)
#endif

// An item takes a leaf's worth of lines of up to 2^bits elements, which lie `step` lines apart. All
// loads come first, so that they are in flight together. Returns the set of those that overflowed.
INLINE uint short_lines(uint bits, Input input, const Results* results, uint first, uint step,
                        uint lines, uint inner, int length, const Options* options) {
  Term all[DEPTH];
  UNROLLED for (uint k = 0; k < DEPTH >> bits; ++k) {
    const uint2 place = split(min(first + k * step, lines - 1), inner);
    const Input line = line_of(input, place.x, place.y);
    UNROLLED for (int i = 0; i < 1 << bits; ++i) {
      all[(k << bits) + i] = i < length ? term_at(&line, i, options) : ABSENT;
    }
  }
  uint left = 0;
  UNROLLED for (uint k = 0; k < DEPTH >> bits; ++k) {
    Term terms[DEPTH];
    EACH(i) terms[i] = i < 1 << bits ? all[((k << bits) + i) % DEPTH] : ABSENT;
    const State state = leaf(terms, length, 0, 1, options);
    const uint2 place = split(min(first + k * step, lines - 1), inner);
    const Input line = line_of(input, place.x, place.y);
    if (first + k * step < lines) {
      write_result(state, &line, results, place, options);
      left |= overflowed(state) ? 1u << k : 0;
    }
  }
  return left;
}

INLINE void reduce_short_lines(Input input, const Results* results, uint batch, long form,
                               uint lines, uint inner, int length, const Options* options) {
  const uint bits = field(DEPTH_BITS), step = 1u << field(ITEM_BITS);
  const uint first = batch * step * (DEPTH >> bits) + (uint)get_local_id(0);
#define SHORT_LINES(bits) \
  short_lines(bits, input, results, first, step, lines, inner, length, options)
#if UNROLLS
  uint left = bits == 2 ? SHORT_LINES(2) : SHORT_LINES(3);
#else
  uint left = SHORT_LINES(bits);
#endif
  ROLLED for (uint at = first; left != 0; left >>= 1, at += step) {
    if ((left & 1) == 0) continue;
    const uint2 place = split(at, inner);
    const Input line = line_of(input, place.x, place.y);
    write_result(by_elements(&line, length, options), &line, results, place, options);
  }
}

// The first element of a run's leaf, and how many of the run's `present` elements it has.
INLINE int2 leaf_at(uint position, int present, long form) {
  const uint lane_bits = field(LANE_BITS), depth_bits = field(DEPTH_BITS);
  const uint block_bits = field(TEAM_BITS) + field(LEAF_BITS) - lane_bits;
  const int first = ((position & ((1u << block_bits) - 1)) << (depth_bits + lane_bits)) +
                    reversed(position >> block_bits, lane_bits);
  return (int2)(first,
                min(max(present - first + (1 << lane_bits) - 1, 0) >> lane_bits, 1 << depth_bits));
}

// As in adding to a binary counter, each carry joins two subtrees of one size.
#define CARRY(join)                                                                     \
  uint level = 0;                                                                       \
  ROLLED for (; (turn >> level & 1) != 0; ++level) state = join(pending[level], state); \
  if (level < LEVELS) pending[level] = state;

// The same for one level. Only indices that are constant in the source keep `pending` in registers,
// and in memory it slows a sum by a sixth.
#define CARRY_AT(level)           \
  if ((turn >> level & 1) == 0) { \
    pending[level] = state;       \
    continue;                     \
  }                               \
  state = quick_merge(pending[level], state)

// An item's subtree, taking no care over overflow. `index` is that of the run's first element.
INLINE State quick_subtree(Input run, uint index, uint first_leaf, int present, long form,
                           const Options* options) {
  State pending[LEVELS];
  State state;
  ROLLED for (uint turn = 0; turn < 1u << field(LEAF_BITS); ++turn) {
    const int2 place = leaf_at(first_leaf + turn, present, form);
    const Input own = every(run, place.x, field(LANE_BITS));
    Term terms[DEPTH];
    if (UNROLLS && place.y == DEPTH) {
      EACH(i) terms[i] = term_at(&own, i, options);
    } else {
      EACH(i) terms[i] = i < place.y ? term_at(&own, i, options) : ABSENT;
    }
    state = leaf(terms, place.y, index + place.x, 1u << field(LANE_BITS), options);
#if UNROLLS && LEVELS == 4
    CARRY_AT(0);
    CARRY_AT(1);
    CARRY_AT(2);
    CARRY_AT(3);
#else
    CARRY(quick_merge)
#endif
  }
  return state;
}

// The same with care, from elements or from `states` that lie `step` apart. It is seldom on the
// critical path, so it is kept small, and leaves the registers to the quick one.
INLINE State careful_subtree(Input run, global const State* states, uint step, uint first_leaf,
                             int present, long form, const Options* options) {
  State pending[LEVELS];
  State state;
  ROLLED for (uint turn = 0; turn < 1u << field(LEAF_BITS); ++turn) {
    const int2 place = leaf_at(first_leaf + turn, present, form);
    const Input own = every(run, place.x, field(LANE_BITS));
    if (field(FROM_STATES) != 0 && place.y > 0) {
      state = states[(long)place.x * step];
    } else {
      state = by_elements(&own, place.y, options);
    }
    CARRY(merge)
  }
  return state;
}

kernel void run(INPUT_ARGUMENTS global const State* states, global uchar* restrict out, long out_at,
                long out_outer, long out_inner, long lines, long inner, long length, long span,
                long ddof, long form, RECEIPT_ARGUMENTS) {
  if (!sealed(INPUT_SUM + out_at + out_outer + out_inner + lines + inner + length + span + ddof +
              form)) {
    return;
  }
  const Options options = {field(OPERATION), field(SKIP_NAN) != 0, ddof};
  const Input input = WHOLE_INPUT;
  const Results results = {out, out_at, out_outer, out_inner};
  const uint team_bits = field(TEAM_BITS);
  const uint run_bits = team_bits + field(LEAF_BITS) + field(DEPTH_BITS);

  // A slot is one run of one line. Neighbouring items read neighbouring memory: they are members of
  // one team, or if the lines are columns, like members of neighbouring teams.
  const bool columnar = field(COLUMNAR) != 0;
  const uint item = get_local_id(0);
  const uint slot_bits = field(ITEM_BITS) - team_bits;
  const uint member = columnar ? item >> slot_bits : item & ((1u << team_bits) - 1);
  const uint slot = ((uint)get_group_id(0) << slot_bits) +
                    (columnar ? item & ((1u << slot_bits) - 1) : item >> team_bits);
  const uint abreast = columnar ? (uint)inner : 1;
  uint line = lines, piece = 0;
  State state = {0};
  if (field(WRITES) == WRITES_SHORT_LINES) {
    ROLLED for (uint turn = 0; turn < 1u << field(LEAF_BITS); ++turn) {
      const uint batch = ((uint)get_group_id(0) << field(LEAF_BITS)) + turn;
      reduce_short_lines(input, &results, batch, form, lines, inner, length, &options);
    }
  } else {
    const uint2 column = split(slot, abreast);
    const uint2 band = split(column.x, (uint)(max(length - 1, 0L) >> run_bits) + 1);
    line = band.x * abreast + column.y;
    piece = band.y;
    if (line < lines) {
      const uint2 place = split(line, inner);
      const long start = (long)piece << run_bits;
      const int present = (int)min(length - start, 1L << run_bits);
      const Input run = every(line_of(input, place.x, place.y), start, 0);
      const uint first_leaf = reversed(member, team_bits) << field(LEAF_BITS);
      if (field(FROM_STATES) == 0)
        state = quick_subtree(run, start & (span - 1), first_leaf, present, form, &options);
      if (field(FROM_STATES) != 0 || overflowed(state)) {
        state = careful_subtree(run, states + (band.x * length + start) * abreast + column.y,
                                abreast, first_leaf, present, form, &options);
      }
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
    const uint2 place = split(line, inner);
    const Input own = line_of(input, place.x, place.y);
    if (field(WRITES) == WRITES_STATES) {
      ((global State*)out)[slot] = state;
    } else if (field(WRITES) == WRITES_WORDS) {
      global ulong* words = (global ulong*)out + out_at + place.x * out_outer +
                            place.y * out_inner + (long)piece * WORDS;
      save(state, words, element_of(&own, piece * span + state.index));
    } else {
      write_result(state, &own, &results, place, &options);
    }
  }
  sign_receipt(receipt);
}
