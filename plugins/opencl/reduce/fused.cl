// An expression as the `Input` of input.cl. INPUTS(X) applies X to each array's number and type.
//
// The table has each array's offset and its strides for the outer and inner lines; then, for each
// axis of a line from the innermost, its length and each array's stride; then the expression's
// numbers. A line is its elements from `skipped` on. It has one axis unless SCATTERED.

#define ARRAY_COUNT (OPERAND_COUNT - 1)
#define ARRAY_PARAMETER(k, type) global const type *restrict from##k,
#define MEMBERS(k, type)      \
  global const type* from##k; \
  long along##k;
#define FIRST_LINE(k, type) from##k + table[3 * k - 3], table[3 * ARRAY_COUNT + k],
#define TO_LINE(k, type) \
  input.from##k += outer * input.table[3 * k - 2] + inner * input.table[3 * k - 1];

#define INPUT_ARGUMENTS \
  INPUTS(ARRAY_PARAMETER) global const long *restrict table, long rank, long skipped,
#define INPUT_SUM (rank + skipped)
#define WHOLE_INPUT \
  { INPUTS(FIRST_LINE) table, rank, skipped, 0 }

typedef struct {
  INPUTS(MEMBERS)
  global const long* table;
  long rank, skipped;
  uint step_bits;
} Input;

INLINE Input line_of(Input input, uint outer, uint inner) {
  INPUTS(TO_LINE)
  return input;
}

#if SCATTERED
#define MOVE_ALONG(k, type) at.from##k += along * axis[k];
#define FIRST_ELEMENT(k, type) *at.from##k,

INLINE Input every(Input input, long first, uint bits) {
  input.skipped += first << input.step_bits;
  input.step_bits += bits;
  return input;
}

X element_of(const Input* input, long i) {
  Input at = *input;
  ulong index = at.skipped + (i << at.step_bits);
  global const long* axis = at.table + 3 * ARRAY_COUNT;
  for (int rank = at.rank; rank > 0; --rank, axis += 1 + ARRAY_COUNT) {
    const ulong outer = rank == 1 ? 0 : index / (ulong)axis[0];
    const long along = index - outer * axis[0];
    INPUTS(MOVE_ALONG)
    index = outer;
  }
  return evaluate(INPUTS(FIRST_ELEMENT) axis);
}

#else
#define TO_ELEMENT(k, type)                \
  input.from##k += first * input.along##k; \
  input.along##k *= 1 << bits;
#define ELEMENT_AT(k, type) input->from##k[i * input->along##k],

INLINE Input every(Input input, long first, uint bits) {
  INPUTS(TO_ELEMENT)
  return input;
}

INLINE X element_of(const Input* input, long i) {
  return (X)evaluate(INPUTS(ELEMENT_AT) input->table + 4 * ARRAY_COUNT + 1);
}
#endif

INLINE Term term_at(const Input* input, long i, const Options* options) {
  return term_of(element_of(input, i), options);
}
