// The loop round a generated `evaluate`.
//
// OPERANDS(X) and INPUTS(X) apply X to each operand's number and type; the output is number 0.
// The table has each operand's offset; then, for each axis from the innermost, its length and each
// operand's stride; then the expression's numbers. A rank of 0 means that all are dense.

#define PARAMETER(k, type) global const type *restrict from##k,
#define SKIP_OFFSET(k, type) from##k += table[k];
#define DECLARE_ELEMENTS(k, type) type element##k[WIDTH];
#define READ_DENSE(k, type) element##k[w] = from##k[index];
#define DECLARE_PLACE(k, type) long place##k = 0;
#define ADD_STRIDE(k, type) place##k += along * axis[1 + k];
#define READ_PLACE(k, type) element##k[w] = from##k[place##k];
#define ELEMENT(k, type) element##k[w],

kernel void run(global RESULT* restrict output, INPUTS(PARAMETER) global const long* restrict table,
                long count, long rank, long rounds, RECEIPT_ARGUMENTS) {
  output += table[0];
  INPUTS(SKIP_OFFSET)
  if (!sealed(count + rank + rounds)) return;
  global const long* const axes = table + OPERAND_COUNT;
  global const long* const numbers = axes + rank * (1 + OPERAND_COUNT);
  const long items = get_local_size(0);
  long first = get_group_id(0) * items * WIDTH * rounds + get_local_id(0);

  for (int round = 0; round < (int)rounds && first < count; ++round, first += items * WIDTH) {
    // All loads come first, so that they are in flight together.
    INPUTS(DECLARE_ELEMENTS)
    long target[WIDTH];
    if (rank == 0) {
#pragma unroll
      for (int w = 0; w < WIDTH; ++w) {
        const long index = target[w] = min(first + w * items, count - 1);
        INPUTS(READ_DENSE)
      }
    } else {
#pragma unroll
      for (int w = 0; w < WIDTH; ++w) {
        ulong rest = min(first + w * items, count - 1);
        OPERANDS(DECLARE_PLACE)
        global const long* axis = axes;
        for (int left = (int)rank; left > 0; --left, axis += 1 + OPERAND_COUNT) {
          const ulong outer = left == 1 ? 0 : rest / (ulong)axis[0];
          const long along = rest - outer * axis[0];
          OPERANDS(ADD_STRIDE)
          rest = outer;
        }
        target[w] = place0;
        INPUTS(READ_PLACE)
      }
    }
#pragma unroll
    for (int w = 0; w < WIDTH; ++w) {
      if (first + w * items < count) output[target[w]] = evaluate(INPUTS(ELEMENT) numbers);
    }
  }
  sign_receipt(receipt);
}
