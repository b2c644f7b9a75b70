// An expression in place of the operand. INPUTS(X) applies X to each array's number and type.
//
// The table has each array's offset and its strides for the outer and inner lines; then, for each
// axis of a line from the innermost, its length and each array's stride; then the expression's
// numbers. A line is its elements from `skipped` on. It has one axis unless SCATTERED.

#define ARRAY_COUNT (OPERAND_COUNT - 1)
#define ARRAY_PARAMETER(k, type) global const type *restrict from##k,
#define TO_LINE(k, type) \
  from##k += table[3 * k - 3] + outer_index * table[3 * k - 2] + inner_index * table[3 * k - 1];

#define X_ARGUMENTS \
  INPUTS(ARRAY_PARAMETER) global const long *restrict table, long rank, long skipped,
#define X_SUM (rank + skipped)

#if SCATTERED
#define ARRAY_NAME(k, type) from##k,
#define MOVE_ALONG(k, type) from##k += along * axis[k];
#define FIRST_ELEMENT(k, type) *from##k,

X element_of(INPUTS(ARRAY_PARAMETER) global const long* axis, int rank, ulong index) {
  for (; rank > 0; --rank, axis += 1 + ARRAY_COUNT) {
    const ulong outer = rank == 1 ? 0 : index / (ulong)axis[0];
    const long along = index - outer * axis[0];
    INPUTS(MOVE_ALONG)
    index = outer;
  }
  return evaluate(INPUTS(FIRST_ELEMENT) axis);
}

#define START_LINE INPUTS(TO_LINE)
#define ELEMENT(position) \
  element_of(INPUTS(ARRAY_NAME) table + 3 * ARRAY_COUNT, rank, skipped + (position))

#else
#define DECLARE_STRIDE(k, type) const long along##k = table[3 * ARRAY_COUNT + k];
#define ELEMENT_AT(k, type) from##k[element_index * along##k],

#define START_LINE INPUTS(TO_LINE) INPUTS(DECLARE_STRIDE) long element_index;
#define ELEMENT(position) \
  (element_index = (position), (X)evaluate(INPUTS(ELEMENT_AT) table + 4 * ARRAY_COUNT + 1))
#endif
