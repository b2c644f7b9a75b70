// The loop round a generated `evaluate`.
//
// OPERANDS(X) and INPUTS(X) apply X to each operand's number and type; the output is number 0.
// The table has each operand's offset; then, for each axis from the innermost, its length, that
// length's reciprocal and each operand's stride; then the expression's numbers. A rank of 0 means
// that all are dense. If `narrow`, every index and place fits in an int.

#define AXIS_WORDS (2 + OPERAND_COUNT)
#define EACH_ELEMENT _Pragma("unroll") for (int w = 0; w < WIDTH; ++w)
#define PARAMETER(k, type) global const type *restrict from##k,
#define SKIP_OFFSET(k, type) from##k += table[k];

#define DECLARE_PLACE(k, type) long place##k = rank == 0 ? index : 0;
#define ADD_STRIDE(k, type) place##k += along * axis[2 + k];
#define READ_PLACE(k, type) from##k[place##k],

#define DECLARE_PLACES(k, type) int places##k[WIDTH];
#define FIRST_PLACES(k, type) places##k[w] = rank == 0 ? rest[w] : 0;
#define ADD_STRIDES(k, type) places##k[w] += along * (int)axis[2 + k];
#define DECLARE_ELEMENTS(k, type) type element##k[WIDTH];
#define READ_ELEMENT(k, type) element##k[w] = from##k[places##k[w]];
#define ELEMENT(k, type) element##k[w],

// The reciprocal is (2^64 - 1) / length. For an index below 2^31, the product with its upper half
// is short of the quotient by under 1.
static uint axis_quotient(uint index, global const long* axis) {
  const uint length = axis[0];
  const uint nearly = mul_hi(index, (uint)((ulong)axis[1] >> 32));
  return nearly + (index - nearly * length >= length ? 1 : 0);
}

kernel void run(global RESULT* restrict output, INPUTS(PARAMETER) global const long* restrict table,
                long count, long rank, long rounds, long narrow, RECEIPT_ARGUMENTS) {
  output += table[0];
  INPUTS(SKIP_OFFSET)
  if (!sealed(count + rank + rounds + narrow)) return;
  global const long* const axes = table + OPERAND_COUNT;
  global const long* const numbers = axes + rank * AXIS_WORDS;
  const int items = get_local_size(0);
  long index = get_group_id(0) * (items * WIDTH * rounds) + get_local_id(0);
  const long end = min(count, index + items * WIDTH * rounds);

#if WIDTH > 1
  // Narrow places take few registers, so that a GPU can keep many items at work.
  for (; narrow != 0 && index + (WIDTH - 1) * items < end; index += items * WIDTH) {
    OPERANDS(DECLARE_PLACES)
    uint rest[WIDTH];
    EACH_ELEMENT {
      rest[w] = (uint)index + w * items;
      OPERANDS(FIRST_PLACES)
    }
    global const long* axis = axes;
#pragma unroll 1
    for (int left = (int)rank; left > 0; --left, axis += AXIS_WORDS) {
      EACH_ELEMENT {
        const uint outer = axis_quotient(rest[w], axis);
        const int along = rest[w] - outer * (uint)axis[0];
        OPERANDS(ADD_STRIDES)
        rest[w] = outer;
      }
    }
    // All loads come first, so that they are in flight together.
    INPUTS(DECLARE_ELEMENTS)
    EACH_ELEMENT{INPUTS(READ_ELEMENT)} EACH_ELEMENT output[places0[w]] =
        evaluate(INPUTS(ELEMENT) numbers);
  }
#endif

#pragma unroll 1
  for (; index < end; index += items) {
    OPERANDS(DECLARE_PLACE)
    ulong rest = index;
    global const long* axis = axes;
#pragma unroll 1
    for (int left = (int)rank; left > 0; --left, axis += AXIS_WORDS) {
      const ulong outer = left == 1 ? 0 : rest / (ulong)axis[0];
      const long along = rest - outer * axis[0];
      OPERANDS(ADD_STRIDE)
      rest = outer;
    }
    output[place0] = evaluate(INPUTS(READ_PLACE) numbers);
  }
  sign_receipt(receipt);
}
