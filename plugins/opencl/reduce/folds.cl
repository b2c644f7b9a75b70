// The folds: what each kind of reduction accumulates, and how. Each gives:
//   Term, ABSENT  what an element becomes, and what stands in for one past the end
//   leaf          the state of DEPTH terms, of which `count` are present, at `index`, + `step`, ...
//   merge         the state of two others
//   save          writes a state's words
//   finish        writes its result
// One that scales down where it would overflow, in `merge`, defines RESCALES and also gives:
//   quick_merge   a merge that does not
//   overflowed    whether a state from `leaf` and `quick_merge` must be made again, by merging
//   singleton     the state of one term. That of none is all zeros.
// `winner` is the element that an extreme's state points at.
#if SIMULATOR
// Oclgrind cannot run what is left of an inlined function that returns a struct.
#define INLINE __attribute__((noinline))
#else
#define INLINE __attribute__((always_inline)) static inline
#endif
#define ROLLED _Pragma("unroll 1")
#define EACH(i) UNROLLED for (int i = 0; i < DEPTH; ++i)

#if FOLD == FOLD_EXTREME
// Integer keys order numbers of every type, either way round, with NaN first or last. They are
// exact even where subnormals are flushed.
typedef KEY Term;
#define ABSENT KEY_MAX
typedef struct {
  Term key;
  uint index;
} State;

Term term_of(X value, const Options* options) {
  const bool largest = options->operation == OP_MAX || options->operation == OP_ARGMAX;
#if INTEGER
  const bool wraps = (X)-1 > (X)0 ? sizeof(X) == sizeof(Term) : false;
  return (Term)value ^ ((wraps ? ~KEY_MAX : 0) ^ (largest ? -1 : 0));
#else
  const Term magnitude = bits_of(value) & KEY_MAX;
  const Term key = (bits_of(value) < 0) != largest ? -magnitude : magnitude;
  return !isnan(value) ? key : options->skip_nan ? KEY_MAX : ~KEY_MAX;
#endif
}

State leaf(Term* terms, int count, uint index, uint step, const Options* options) {
  Term best = KEY_MAX;
  uint best_at = 0;
  EACH(i) {
    best_at = terms[i] < best ? i : best_at;
    best = min(best, terms[i]);
  }
  const State state = {best, count > 0 ? index + best_at * step : UINT_MAX};
  return state;
}

State merge(State a, State b) {
  const bool wins = b.key < a.key || (b.key == a.key && b.index < a.index);
  const State state = {wins ? b.key : a.key, wins ? b.index : a.index};
  return state;
}

// A key has lost the sign of a zero and the payload of a NaN, so the element is read again.
void save(State state, global ulong* words, X winner) {
  words[WHOLE] = state.index;
#if INTEGER
  words[VALUE] = (ulong)winner;
#else
  save_real(words, VALUE, winner);
#endif
}

// A macro, so that the winner is read only if it is wanted.
#define finish(state, out, at, winner, options)                                                  \
  if ((options)->operation == OP_MIN || (options)->operation == OP_MAX) {                        \
    ((global X*)(out))[at] = winner;                                                             \
  } else {                                                                                       \
    ((global long*)(out))[at] = (options)->skip_nan && state.key == KEY_MAX ? -1L : state.index; \
  }

#else
typedef number Term;
#define term_of(value, options) x_number(value)

void replace_nan(Term* terms, Term stand_in) {
  EACH(i) terms[i] = has_nan(terms[i]) ? stand_in : terms[i];
}
#endif

#if FOLD == FOLD_SUM || FOLD == FOLD_DOT
#define ABSENT real_number(0)
typedef number Result;
typedef struct {
  number total;
  int count;
#if !INTEGER
  int scaled;  // Bit 0 if the real part is divided by SCALE, and bit 1 if the imaginary part is.
#endif
} State;

State leaf(Term* terms, int count, uint index, uint step, const Options* options) {
  State state = {ABSENT, count};
  if (options->skip_nan) {  // In one loop, to stay within a driver's limit on loop turns.
    EACH(i) {
      state.count -= has_nan(terms[i]) ? 1 : 0;
      state.total += has_nan(terms[i]) ? ABSENT : terms[i];
    }
  } else {
    EACH(i) state.total += terms[i];
  }
  return state;
}

#if INTEGER
State merge(State a, State b) {
  const State state = {a.total + b.total, a.count + b.count};
  return state;
}

void save_words(State state, global ulong* words) {
  words[WHOLE] = state.count;
  save_number(words, VALUE, VALUE_IMAG, state.total);
}

Result result_of(State state, const Options* options) { return state.total; }

#else
#define RESCALES
#define overflowed(state) (unbounded_parts((state).total) != 0)

State singleton(Term term, const Options* options) {
  const bool skipped = options->skip_nan && has_nan(term);
  const State state = {skipped ? ABSENT : term, skipped ? 0 : 1, 0};
  return state;
}

State quick_merge(State a, State b) {
  const State state = {a.total + b.total, a.count + b.count, 0};
  return state;
}

State merge(State a, State b) {
  State state = {a.total + b.total, a.count + b.count, a.scaled | b.scaled};
  state.scaled |= unbounded_parts(state.total);
  if (state.scaled != 0) {
    state.total = a.total * in_parts(state.scaled & ~a.scaled, 1 / SCALE) +
                  b.total * in_parts(state.scaled & ~b.scaled, 1 / SCALE);
  }
  return state;
}

void save_words(State state, global ulong* words) {
  words[WHOLE] = state.count + (state.scaled & ~unbounded_parts(state.total)) * (ulong)SCALED;
  save_number(words, VALUE, VALUE_IMAG, state.total);
}

Result result_of(State state, const Options* options) {
  if (options->operation == OP_MEAN) {
#if PARTS == 1
    state.total = quotient(state.total, state.count);
#else
    state.total =
        (real2)(quotient(state.total.x, state.count), quotient(state.total.y, state.count));
#endif
  }
  return state.scaled == 0 ? state.total : state.total * in_parts(state.scaled, SCALE);
}
#endif

#elif FOLD == FOLD_PROD
#define ABSENT real_number(1)
typedef number Result;
typedef struct {
  number product;
  long exponent;
} State;

number normalised(number z, int* exponent) {
#if !INTEGER
  const int own = exponent_of(largest_part(z));
  *exponent += own;
  z *= power_of_two(-own);
#endif
  return z;
}

State leaf(Term* terms, int count, uint index, uint step, const Options* options) {
  if (options->skip_nan) replace_nan(terms, ABSENT);
  number product = ABSENT;
  int exponent = 0;
  EACH(i) {
    const number factor = normalised(terms[i], &exponent);
    product = times(product, factor);
    // A factor may be as small as 2^-23, so four are safe.
    if (i % 4 == 3) product = normalised(product, &exponent);
  }
  const State state = {product, exponent};
  return state;
}

State merge(State a, State b) {
  int exponent = 0;
  const number product = normalised(times(a.product, b.product), &exponent);
  const State state = {product, a.exponent + b.exponent + exponent};
  return state;
}

void save_words(State state, global ulong* words) {
  words[WHOLE] = state.exponent;
  save_number(words, VALUE, VALUE_IMAG, state.product);
}

Result result_of(State state, const Options* options) {
#if INTEGER
  return state.product;
#else
  const int exponent = (int)clamp(state.exponent, 2L - 2 * BIAS, 2L * BIAS);
  return state.product * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
#endif
}

#elif FOLD == FOLD_MOMENTS
// Two passes over each leaf, and Chan's update between them. The mean is kept in two parts, so an
// offset costs no digits.
#define ABSENT real_number(NAN)
typedef real Result;
typedef struct {
  number mean;
  number rest;
  real squares;
  int count;
  int scaled;  // 1 if it describes the elements divided by SCALE.
} State;

State state_of(number pivot, number rest, real squares, int count) {
  const number mean = pivot + rest;
  const State state = {mean, rest - (mean - pivot), squares, count, 0};
  return state;
}

State leaf(Term* terms, int count, uint index, uint step, const Options* options) {
  number pivot = terms[0];
  uint kept = (1u << count) - 1;
  if (options->skip_nan) {
    EACH(i) {
      kept &= has_nan(terms[i]) ? ~(1u << i) : ~0u;
      pivot = has_nan(terms[i]) ? pivot : terms[i];
    }
    count = popcount(kept);
  }
  number rest = real_number(0);
  EACH(i) {
    terms[i] -= pivot;
    if (kept >> i & 1) rest += terms[i];
  }
  rest /= (real)max(count, 1);
  real squares = 0;
  EACH(i) {
    const number distance = terms[i] - rest;
    if (kept >> i & 1) squares += squared(distance);
  }
  return state_of(pivot, rest, squares, count);
}

#define RESCALES
#define overflowed(state) (!isfinite((state).squares))

State singleton(Term term, const Options* options) {
  if (options->skip_nan && has_nan(term)) return state_of(real_number(0), real_number(0), 0, 0);
  return state_of(term, real_number(0), unbounded_parts(term) != 0 ? NAN : 0, 1);
}

State scaled_down(State state) {
  const real factor = state.scaled ? 1 : 1 / SCALE;
  const State scaled = {state.mean * factor, state.rest * factor, state.squares * factor * factor,
                        state.count, 1};
  return scaled;
}

State joined(State a, State b) {
  const number step = (b.mean - a.mean) + (b.rest - a.rest);
  const real share = (real)b.count / (real)(a.count + b.count);
  const real between = squared(step) * (share * (real)a.count);
  return state_of(a.mean, a.rest + step * share, a.squares + b.squares + between,
                  a.count + b.count);
}

State quick_merge(State a, State b) { return b.count == 0 ? a : a.count == 0 ? b : joined(a, b); }

State merge(State a, State b) {
  if (b.count == 0) return a;
  if (a.count == 0) return b;
  State state = joined(a, b);
  if (a.scaled || b.scaled || overflowed(state)) {
    state = joined(scaled_down(a), scaled_down(b));
    state.scaled = 1;
  }
  return state;
}

void save_words(State state, global ulong* words) {
  words[WHOLE] = state.count + (state.scaled && !isnan(state.squares) ? (ulong)SCALED : 0);
  save_real(words, SQUARES, state.squares);
  save_number(words, VALUE, VALUE_IMAG, state.mean);
  save_number(words, REST, REST_IMAG, state.rest);
}

Result result_of(State state, const Options* options) {
  const real variance = quotient(state.squares, (real)(int)max(state.count - options->ddof, 0L));
  if (options->operation == OP_STD) return root(variance) * (state.scaled ? SCALE : 1);
  return state.scaled ? variance * SCALE * SCALE : variance;
}

#elif FOLD == FOLD_SQUARES
// Squares are summed in units of the largest element, so they neither overflow nor vanish.
#define ABSENT real_number(0)
typedef real Result;
typedef struct {
  real squares;
  int exponent;
} State;

State leaf(Term* terms, int count, uint index, uint step, const Options* options) {
  if (options->skip_nan) replace_nan(terms, ABSENT);
  real largest = 0;
  EACH(i) largest = fmax(largest, largest_part(terms[i]));
  State state = {0, exponent_of(largest)};
  EACH(i) {
    const number scaled = terms[i] * power_of_two(-state.exponent);
    state.squares += squared(scaled);
  }
  return state;
}

State merge(State a, State b) {
  const int exponent = max(a.exponent, b.exponent);
  const real ratio = power_of_two(max(2 * (min(a.exponent, b.exponent) - exponent), 1 - BIAS));
  const bool first = a.exponent == exponent;
  const State state = {(first ? a.squares : b.squares) + (first ? b.squares : a.squares) * ratio,
                       exponent};
  return state;
}

void save_words(State state, global ulong* words) {
  save_real(words, SQUARES, state.squares);
  save_real(words, VALUE, power_of_two(state.exponent));
}

Result result_of(State state, const Options* options) {
  return power_of_two(state.exponent) * root(state.squares);
}
#endif

#if FOLD != FOLD_EXTREME
#define save(state, words, winner) save_words(state, words)
#define finish(state, out, at, winner, options) \
  (((global Result*)(out))[at] = result_of(state, options))
#endif
