// The type that elements are converted to. locum/tasks/reduce.h gives the meaning of the operands.
//
// X and Y are the types of one part of an element, and X_PARTS and Y_PARTS count its parts.
#if F64
typedef long real_bits;
#define as_real(bits) as_double(bits)
#define bits_of(value) as_long(value)
#define FRACTION_BITS 52
#define BIAS 1023
#else
typedef int real_bits;
#define as_real(bits) as_float(bits)
#define bits_of(value) as_int(value)
#define FRACTION_BITS 23
#define BIAS 127
#endif

#if INTEGER
typedef ulong number;
#define real_number(value) ((ulong)(value))
#define has_nan(z) false
#define times(a, b) ((a) * (b))
#elif PARTS == 1
typedef real number;
#define real_number(value) ((real)(value))
#define has_nan(z) isnan(z)
#define times(a, b) ((a) * (b))
#define largest_part(z) fabs(z)
#define squared(z) ((z) * (z))
#else
typedef real2 number;
#define real_number(value) ((real2)((real)(value), (real)0))
#define has_nan(z) (isnan((z).x) || isnan((z).y))
#define largest_part(z) fmax(fabs((z).x), fabs((z).y))
#define squared(z) ((z).x * (z).x + (z).y * (z).y)
number times(number a, number b) { return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#endif

#if X_PARTS == 2
number x_number(X value) { return (real2)((real)value.x, (real)value.y); }
#else
#define x_number real_number
#endif
#if Y_PARTS == 2
#define y_number(value) ((real2)((real)(value).x, (real)(value).y))
#else
#define y_number real_number
#endif

typedef struct {
  int operation;
  bool skip_nan;
  long ddof;
} Options;

#if INTEGER
void save_number(global ulong* words, int real_word, int imaginary_word, number z) {
  words[real_word] = z;
}
#else
void save_real(global ulong* words, int word, real value) { words[word] = (ulong)bits_of(value); }

void save_number(global ulong* words, int real_word, int imaginary_word, number z) {
#if PARTS == 1
  save_real(words, real_word, z);
#else
  save_real(words, real_word, z.x);
  save_real(words, imaginary_word, z.y);
#endif
}

#define SCALE ((real)0x1p64f)  // LOCUM_REDUCE_SCALE

// A set of parts has bit 0 for the real one, and bit 1 for the imaginary one. `unbounded_parts` are
// those that are not finite. `in_parts` has `factor` in the parts of a set, and 1 in the others.
#if PARTS == 1
int unbounded_parts(number z) { return isfinite(z) ? 0 : 1; }
number in_parts(int parts, real factor) { return parts != 0 ? factor : 1; }
#else
int unbounded_parts(number z) { return (isfinite(z.x) ? 0 : 1) | (isfinite(z.y) ? 0 : 2); }
number in_parts(int parts, real factor) {
  return (real2)((parts & 1) != 0 ? factor : 1, (parts & 2) != 0 ? factor : 1);
}
#endif

// The exponent of `size`, held to those whose power of two has a normal inverse.
int exponent_of(real size) {
  return clamp((int)(bits_of(size) >> FRACTION_BITS & (2 * BIAS + 1)) - BIAS, 1 - BIAS, BIAS - 1);
}
real power_of_two(int exponent) { return as_real((real_bits)(exponent + BIAS) << FRACTION_BITS); }

// OpenCL lets these err by several units in f32. One Newton step makes exact results exact.
real quotient(real a, real b) {
  const real first = a / b;
  const real better = first + fma(-first, b, a) / b;
  return F64 || !isnormal(better) ? first : better;
}
real root(real a) {
  const real first = sqrt(a);
  const real better = first + fma(-first, first, a) / (first + first);
  return F64 || !isnormal(better) ? first : better;
}
#endif
