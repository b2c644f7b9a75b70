// The arrays that a pass reads. An `Input` is a private cursor over them, with:
//   INPUT_ARGUMENTS, INPUT_SUM  the kernel's arguments, and their part of the seal
//   WHOLE_INPUT                 the cursor at the first line
//   line_of                     the cursor at another line
//   every                       the cursor at element `first`, which then takes each 2^bits-th
//   element_of, term_at         an element from the cursor on, and what the fold makes of it
// fused.cl gives the same for an expression.

#if FOLD == FOLD_DOT
#define ARRAYS(DO) DO(X, x) DO(Y, y)
#else
#define ARRAYS(DO) DO(X, x)
#endif

#define PARAMETERS(type, a) \
  global const type *restrict a, long a##_at, long a##_outer, long a##_inner, long a##_along,
#define PARAMETER_SUM(type, a) +a##_at + a##_outer + a##_inner + a##_along
#define MEMBERS(type, a) \
  global const type* a;  \
  long a##_outer, a##_inner, a##_along;
#define FIRST_LINE(type, a) a + a##_at, a##_outer, a##_inner, a##_along,
#define TO_LINE(type, a) input.a += outer * input.a##_outer + inner * input.a##_inner;
#define TO_ELEMENT(type, a)           \
  input.a += first * input.a##_along; \
  input.a##_along *= 1 << bits;

#define INPUT_ARGUMENTS ARRAYS(PARAMETERS)
#define INPUT_SUM (0 ARRAYS(PARAMETER_SUM))
#define WHOLE_INPUT \
  { ARRAYS(FIRST_LINE) }

typedef struct {
  ARRAYS(MEMBERS)
} Input;

INLINE Input line_of(Input input, uint outer, uint inner) {
  ARRAYS(TO_LINE)
  return input;
}

INLINE Input every(Input input, long first, uint bits) {
  ARRAYS(TO_ELEMENT)
  return input;
}

INLINE X element_of(const Input* input, long i) { return input->x[i * input->x_along]; }

INLINE Term term_at(const Input* input, long i, const Options* options) {
#if FOLD == FOLD_DOT
  number left = x_number(element_of(input, i));
#if PARTS == 2
  if (options->operation == OP_VDOT) left.y = -left.y;
#endif
  const Y right = input->y[i * input->y_along];
  return times(left, y_number(right));
#else
  return term_of(element_of(input, i), options);
#endif
}
