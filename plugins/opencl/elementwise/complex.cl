// Complex functions with the special values of C's Annex G. A program has this text once for each
// precision that it uses, which BITS names; the functions' names end in that number.
#if BITS == 64
#define T double
#define T2 double2
#define N(name) name##64
#define K(literal) literal
#define EPSILON 0x1p-52
// Numbers between LOW and HIGH can be squared and summed. SHIFT brings any other between them.
#define LOW 0x1p-480
#define HIGH 0x1p480
#define SHIFT 0x1p600
#define SHIFT_ROOT 0x1p300
#define SHIFT_LOG 415.88830833596718565
#define HALF_RANGE 0x1p513  // Just over the root of the largest number.
#define EXP_REACH 709.0
#define EXP_OF_REACH 8.2184074615549721892e307
#else
#define T float
#define T2 float2
#define N(name) name##32
#define K(literal) literal##f
#define EPSILON 0x1p-23f
#define LOW 0x1p-50f
#define HIGH 0x1p50f
#define SHIFT 0x1p90f
#define SHIFT_ROOT 0x1p45f
#define SHIFT_LOG 62.383246250395f
#define HALF_RANGE 0x1p65f
#define EXP_REACH 88.0f
#define EXP_OF_REACH 1.6516362549940019e38f
#endif

// OpenCL lets a quotient or root of floats err by three units. NVIDIA's can be asked not to.
static T N(r_div)(T a, T b) {
#if NVIDIA && BITS == 32
  float quotient;
  asm("div.rn.f32 %0, %1, %2;" : "=f"(quotient) : "f"(a), "f"(b));
  return quotient;
#else
  return a / b;
#endif
}

static T N(r_sqrt)(T x) {
#if NVIDIA && BITS == 32
  float root;
  asm("sqrt.rn.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
#else
  return sqrt(x);
#endif
}

// Some drivers' exp gives zero in place of a subnormal number.
static T N(r_exp)(T x) {
  const bool low = x < 2 - EXP_REACH;
  return exp(low ? x + 44 : x) * (low ? K(7.7811322411337965157e-20) : 1);
}

static bool N(is_finite)(T2 z) { return isfinite(z.x) && isfinite(z.y); }
static bool N(is_infinite)(T2 z) { return isinf(z.x) || isinf(z.y); }
static T N(larger_part)(T2 z) { return fmax(fabs(z.x), fabs(z.y)); }
static T N(norm)(T2 z) { return z.x * z.x + z.y * z.y; }
static T N(signed_zero)(T x) { return copysign(K(0.0), x); }
static T2 N(c_conj)(T2 z) { return (T2)(z.x, -z.y); }
static T2 N(product)(T2 a, T2 b) { return (T2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
static T2 N(divided)(T2 z, T x) { return (T2)(N(r_div)(z.x, x), N(r_div)(z.y, x)); }

static T2 N(cis)(T angle) {
  T cosine;
  const T sine = sincos(angle, &cosine);
  return (T2)(cosine, sine);
}

// The factor that makes z safe to square.
static T N(scale_for)(T2 z) {
  const T size = N(larger_part)(z);
  return size > HIGH ? 1 / SHIFT : size < LOW ? SHIFT : 1;
}

// For an infinity, its direction; otherwise z, with zero for NaN.
static T2 N(boxed)(T2 z) {
  const bool infinite = N(is_infinite)(z);
  const T x = infinite ? (isinf(z.x) ? 1 : 0) : isnan(z.x) ? 0 : z.x;
  const T y = infinite ? (isinf(z.y) ? 1 : 0) : isnan(z.y) ? 0 : z.y;
  return (T2)(copysign(x, z.x), copysign(y, z.y));
}

// Not fused, so that it commutes and z conj(z) is real.
static T2 N(c_mul)(T2 a, T2 b) {
  const T2 plain = N(product)(a, b);
  if (isfinite(plain.x + plain.y)) return plain;
  if (N(is_finite)(a) && N(is_finite)(b)) {  // The overflow may have been early.
    const T2 again =
        N(product)(a * (1 / HALF_RANGE), b * (1 / HALF_RANGE)) * HALF_RANGE * HALF_RANGE;
    return (T2)(isfinite(plain.x) ? plain.x : again.x, isfinite(plain.y) ? plain.y : again.y);
  }
  const bool lost = isnan(plain.x) && isnan(plain.y) && (N(is_infinite)(a) || N(is_infinite)(b));
  return lost ? N(product)(N(boxed)(a), N(boxed)(b)) * (T)INFINITY : plain;
}

static T2 N(c_div)(T2 a, T2 b) {
  const T a_scale = N(scale_for)(a);
  const T b_scale = N(scale_for)(b);
  const T2 divisor = b * b_scale;
  T2 result = N(divided)(N(product)(a * a_scale, N(c_conj)(divisor)), N(norm)(divisor));
  if (a_scale != b_scale) result = result * b_scale * (1 / a_scale);
  if (!isnan(result.x) || !isnan(result.y)) return result;
  if (b.x == 0 && b.y == 0) return a * copysign((T)INFINITY, b.x);
  const T2 direction = N(product)(N(boxed)(a), N(c_conj)(N(boxed)(b)));
  if (N(is_infinite)(a) && N(is_finite)(b)) return direction * (T)INFINITY;
  if (N(is_finite)(a) && N(is_infinite)(b))
    return (T2)(N(signed_zero)(direction.x), N(signed_zero)(direction.y));
  return result;
}

static T N(c_abs)(T2 z) {
  const T scale = N(scale_for)(z);
  const T inverse = scale == 1 ? 1 : scale < 1 ? SHIFT : 1 / SHIFT;
  return N(is_infinite)(z) ? (T)INFINITY : N(r_sqrt)(N(norm)(z * scale)) * inverse;
}

static T N(c_arg)(T2 z) { return atan2(z.y, z.x); }

static T2 N(c_sqrt)(T2 z) {
  if (isinf(z.y)) return (T2)(INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return (T2)(0, z.y);
  const T scale = N(scale_for)(z);
  const T2 scaled = z * scale;
  const T size = isinf(z.x) ? fabs(z.x) : N(r_sqrt)(N(norm)(scaled));
  const T inverse = scale == 1 ? 1 : scale < 1 ? SHIFT_ROOT : 1 / SHIFT_ROOT;
  const T larger = N(r_sqrt)((size + fabs(scaled.x)) * K(0.5)) * inverse;
  const T smaller = N(r_div)(fabs(z.y), 2 * larger);
  return z.x < 0 ? (T2)(smaller, copysign(larger, z.y)) : (T2)(larger, copysign(smaller, z.y));
}

// z e^x `factor`, where a small part of z may keep in range what e^x alone would not.
static T2 N(times_exp)(T2 z, T x, T factor) {
  if (x > EXP_REACH) {
    z *= EXP_OF_REACH * factor;
    x -= EXP_REACH;
    factor = 1;
  }
  if (x > EXP_REACH) {
    z *= EXP_OF_REACH;
    x -= EXP_REACH;
  }
  return z * (N(r_exp)(x) * factor);
}

static T2 N(c_exp)(T2 z) {
  if (isinf(z.x) && !isfinite(z.y)) return z.x < 0 ? (T2)(0, N(signed_zero)(z.y)) : (T2)(z.x, NAN);
  const T2 result = N(times_exp)(N(cis)(z.y), z.x, 1);
  return (T2)(result.x, z.y == 0 ? z.y : result.y);
}

// |z|^2 - 1 to its own last place, for a point near the unit circle. Nearly all digits may cancel,
// so what rounding took from each square is added back.
static T N(norm_minus_one)(T2 z) {
  const T larger = N(larger_part)(z);
  const T smaller = fmin(fabs(z.x), fabs(z.y));
  const T first = larger * larger - 1;
  const T second = smaller * smaller;
  return ((first + second) + fma(larger, larger, -(first + 1))) + fma(smaller, smaller, -second);
}

static T N(log_abs)(T2 z) {
  if (N(is_infinite)(z)) return INFINITY;
  const T scale = N(scale_for)(z);
  const T square = N(norm)(z * scale);
  if (scale == 1 && square > K(0.5) && square < 2) return K(0.5) * log1p(N(norm_minus_one)(z));
  return K(0.5) * log(square) + (scale == 1 ? 0 : scale < 1 ? SHIFT_LOG : -SHIFT_LOG);
}

static T2 N(c_log)(T2 z) { return (T2)(N(log_abs)(z), N(c_arg)(z)); }

static T2 N(c_pow)(T2 z, T2 w) {
  if (w.x == 0 && w.y == 0) return (T2)(1, 0);
  if (z.x == 0 && z.y == 0 && w.x > 0) return (T2)(0, 0);
  return N(c_exp)(N(c_mul)(w, N(c_log)(z)));
}

// sinh z if `odd`, and otherwise cosh z.
static T2 N(hyperbolic)(T2 z, bool odd) {
  if (isinf(z.x) && !isfinite(z.y)) return (T2)(INFINITY, NAN);
  const T2 turn = N(cis)(z.y);
  const T size = fabs(z.x);
  T2 result;
  if (size < 20) {
    const T less_one = expm1(size);
    const T fraction = N(r_div)(less_one, less_one + 1);
    const T2 both = (T2)(K(0.5) * less_one * fraction + 1, K(0.5) * (less_one + fraction));
    result = (odd ? both.yx : both) * turn;
  } else {
    result = N(times_exp)(turn, size, K(0.5));
  }
  if (z.y == 0) result.y = z.y;
  if (z.x == 0 && isnan(turn.x)) result = odd ? (T2)(0, NAN) : (T2)(NAN, 0);
  const T sign = copysign(K(1.0), z.x);
  return result * (odd ? (T2)(sign, 1) : (T2)(1, sign));
}

static T2 N(c_sinh)(T2 z) { return N(hyperbolic)(z, true); }
static T2 N(c_cosh)(T2 z) { return N(hyperbolic)(z, false); }

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), with both scaled by 4 e^-2|x|.
static T2 N(c_tanh)(T2 z) {
  if (isinf(z.x) && !isfinite(z.y)) return (T2)(copysign(K(1.0), z.x), N(signed_zero)(z.y));
  const T2 turn = N(cis)(z.y);
  const T power = -2 * fabs(z.x);
  const bool near = power > K(-0.7);
  const T either = near ? expm1(power) : exp(power);
  const T less_one = near ? either : either - 1;
  const T decayed = near ? either + 1 : either;
  const T scaled_cosine = 4 * decayed * turn.x;
  const T2 result = N(divided)((T2)(less_one * decayed + less_one, scaled_cosine * turn.y),
                               scaled_cosine * turn.x + less_one * less_one);
  return (T2)(z.x == 0 ? z.x : copysign(result.x, z.x), z.y == 0 ? z.y : result.y);
}

// For asin z = a + ib: x / tan a, and |b|. They come from the distances to the branch points,
// arranged so that nothing cancels (after Hull, Fairgrieve and Tang).
static T2 N(side_and_height)(T2 z) {
  const T x = fabs(z.x);
  const T y = fabs(z.y);
  if (N(larger_part)(z) > 1 / EPSILON) return (T2)(y, N(log_abs)(z) + K(0.69314718055994530942));
  if (x == 1 && y < EPSILON * EPSILON) return (T2)(N(r_sqrt)(y));
  const T far = N(r_sqrt)(N(norm)((T2)(x + 1, y)));
  const T near = N(r_sqrt)(N(norm)((T2)(x - 1, y)));
  const T mean = K(0.5) * (far + near);
  const T far_part = N(r_div)(K(0.5), far + (x + 1));
  // The mean exceeds the lesser of x and 1 by `large`, and the greater by y^2 `small`.
  const T small = far_part + N(r_div)(K(0.5), near + fabs(x - 1));
  const T large = y * y * far_part + K(0.5) * (near + fabs(x - 1));
  const bool inside = x < 1;
  const T side = N(r_sqrt)((inside ? large : small) * (mean + x)) * (inside ? 1 : y);
  const T root = N(r_sqrt)((inside ? small : large) * (mean + 1)) * (inside ? y : 1);
  return (T2)(x == 0 ? 1 : side, log1p((inside ? y * y * small : large) + root));
}

static T2 N(c_asin)(T2 z) {
  const T2 parts = N(side_and_height)(z);
  return (T2)(atan2(z.x, parts.x), copysign(parts.y, z.y));
}

static T2 N(c_acos)(T2 z) {
  const T2 parts = N(side_and_height)(z);
  return (T2)(atan2(parts.x, z.x), copysign(parts.y, -z.y));
}

static T2 N(c_acosh)(T2 z) {
  const T2 parts = N(side_and_height)(z);
  return (T2)(parts.y, copysign(atan2(parts.x, z.x), z.y));
}

static T2 N(c_atanh)(T2 z) {
  const T x = fabs(z.x);
  const T y = fabs(z.y);
  T2 result;
  if (N(larger_part)(z) > 1 / EPSILON) {
    const T scale = N(scale_for)(z);
    result.x = N(is_infinite)(z) ? 0 : N(r_div)(x * scale, N(norm)(z * scale)) * scale;
    result.y = isnan(y) || (isnan(x) && !isinf(y)) ? NAN : K(1.5707963267948966192);
    result.y -= result.x == 0 ? 0 : N(r_div)(y * scale, N(norm)(z * scale)) * scale;
  } else {
    const bool at_pole = x == 1 && y < EPSILON;
    result.x = at_pole ? K(0.5) * (K(0.69314718055994530942) - log(y))
                       : K(0.25) * log1p(N(r_div)(4 * x, N(norm)((T2)(1 - x, y))));
    result.y = K(0.5) * atan2(2 * y, (1 - x) * (1 + x) - y * y);
  }
  return (T2)(copysign(x == 0 ? 0 : result.x, z.x), copysign(result.y, z.y));
}

// Swapping the parts is i conj(z), which turns each circular function into a hyperbolic one.
static T2 N(c_sin)(T2 z) { return N(c_sinh)(z.yx).yx; }
static T2 N(c_cos)(T2 z) { return N(c_conj)(N(c_cosh)(z.yx)); }
static T2 N(c_tan)(T2 z) { return N(c_tanh)(z.yx).yx; }
static T2 N(c_atan)(T2 z) { return N(c_atanh)(z.yx).yx; }
static T2 N(c_asinh)(T2 z) { return N(c_asin)(z.yx).yx; }

#undef BITS
#undef T
#undef T2
#undef N
#undef K
#undef EPSILON
#undef LOW
#undef HIGH
#undef SHIFT
#undef SHIFT_ROOT
#undef SHIFT_LOG
#undef HALF_RANGE
#undef EXP_REACH
#undef EXP_OF_REACH
