/* J(n, z) and H1(n, z), written in what C++ and OpenCL C have in common.
 *
 * The includer gives `real`, which is double if BESSEL_DOUBLES and otherwise float; `real2` with
 * its members x and y, its + and -, and its product with a `real`; `pair`, which makes one; and the
 * real functions of C. */
#ifndef LOCUM_BESSEL_H
#define LOCUM_BESSEL_H

#if BESSEL_DOUBLES
#define K(literal) literal
#define BESSEL_NEGLIGIBLE 1e-17
#define BESSEL_TINY 1e-300
#define BESSEL_EXP_REACH 709.0
#else
#define K(literal) literal##f
#define BESSEL_NEGLIGIBLE 1e-8f
#define BESSEL_TINY 1e-30f
#define BESSEL_EXP_REACH 88.0f
#endif

/* From here on, the smallest term of Hankel's expansion for orders 0 and 1 is below 1e-17. */
#define BESSEL_FAR 20

static real2 z_times(real2 a, real2 b) {
  return pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
static real2 z_conj(real2 z) { return pair(z.x, -z.y); }
static real2 z_times_i(real2 z) { return pair(-z.y, z.x); }
static real z_size(real2 z) { return fabs(z.x) + fabs(z.y); }

static real2 z_inverse(real2 z) {
  const real size = fmax(fabs(z.x), fabs(z.y));
  const real2 unit = pair(z.x / size, z.y / size);
  const real norm = unit.x * unit.x + unit.y * unit.y;
  return pair(unit.x / norm / size, -unit.y / norm / size);
}

/* For z that is not zero, and not below the real axis. */
static real2 z_sqrt(real2 z) {
  const real root = sqrt(K(0.5) * hypot(z.x, z.y) + K(0.5) * fabs(z.x));
  return z.x < 0 ? pair(K(0.5) * z.y / root, root) : pair(root, K(0.5) * z.y / root);
}

/* 2 / z, as a short part and the rest. Rounded to one float, it would stand for another z in every
 * step of a recurrence, and those errors would add up. */
typedef struct { /* NOLINT(modernize-use-using): OpenCL C reads it too. */
  real2 high;
  real2 low;
} TwoOverZ;

static TwoOverZ two_over(real2 z) {
  const real2 inverse = z_inverse(z);
#if BESSEL_DOUBLES
  const TwoOverZ result = {inverse * K(2.0), pair(0, 0)};
#else
  /* With 11 bits at the scale of the larger part, products and their sums are exact. */
  const real2 high_grid = (real2)(ldexp(K(1.5), ilogb(z_size(inverse)) + 14));
  const real2 z_grid = (real2)(ldexp(K(1.5), ilogb(z_size(z)) + 13));
  const volatile real2 high_sum = inverse * K(2.0) + high_grid;
  const volatile real2 z_sum = z + z_grid;
  const real2 high = high_sum - high_grid;
  const real2 z_high = z_sum - z_grid;
  const real2 rest = pair(2, 0) - z_times(high, z_high) - z_times(high, z - z_high);
  const TwoOverZ result = {high, z_times(rest, inverse)};
#endif
  return result;
}

/* J(k + 1) from J(k) and J(k - 1), or the other way round. */
static real2 next_order(TwoOverZ factor, int k, real2 at, real2 other) {
  return BESSEL_DOUBLES ? z_times(factor.high, at) * (real)k - other
                        : z_times(factor.high * (real)k + factor.low * (real)k, at) - other;
}

/* z e^x, which overflows only if it must. */
static real2 z_times_exp(real2 z, real x) {
  const real root = exp(fmin(K(0.5) * x, BESSEL_EXP_REACH));
  return z * root * root;
}

/* e^(ix - i pi (2n + 1) / 4) sqrt(2), without rounding the sum of the angles. */
static real2 hankel_phase(int n, real x) {
  return z_times(pair(cos(x), sin(x)), pair(n == 0 ? K(1.0) : -K(1.0), -K(1.0)));
}

/* The sum in Hankel's expansion, where `step` is i / z for the first kind and -i / z for the
 * second. */
static real2 hankel_expansion(int n, real2 step) {
  real2 sum = pair(0, 0);
  real2 term = pair(1, 0);
  for (int k = 1; k <= 2 * BESSEL_FAR && z_size(term) > BESSEL_NEGLIGIBLE; ++k) {
    sum = sum + term;
    term = z_times(term, step) * ((4 * n * n - (2 * k - 1) * (2 * k - 1)) / (K(8.0) * k));
  }
  return sum;
}

/* The same sum nearer the origin: the integral behind it, by trapezoids. For Im z >= 0. */
static real2 hankel_integral(int n, real2 step) {
  real2 sum = pair(n == 0 ? K(0.5) : K(0.0), 0);
  for (int k = 1; k < 27; ++k) {
    const real square = k * k / K(16.0);
    const real2 base = pair(1, 0) + step * (K(0.5) * square);
    const real2 root = z_sqrt(pair(base.x, fabs(base.y)));
    const real2 signed_root = pair(root.x, copysign(root.y, base.y));
    sum = sum + (n == 0 ? z_inverse(signed_root) : signed_root * (2 * square)) * exp(-square);
  }
  return sum * K(0.28209479177387814); /* 1 / (2 sqrt(pi)) */
}

/* 1 / sqrt(pi z) */
static real2 hankel_amplitude(real2 z) { return z_inverse(z_sqrt(z)) * K(0.5641895835477563); }

/* J(n, z) e^-y for the order 0 or 1, far out in the first quadrant. */
static real2 besselj_far(int n, real2 z) {
  const real2 step = z_times_i(z_inverse(z));
  const real2 phase = hankel_phase(n, z.x);
  const real2 first = z_times(phase, hankel_expansion(n, step)) * exp(-2 * z.y);
  const real2 second = z_times(z_conj(phase), hankel_expansion(n, step * -K(1.0)));
  return z_times(hankel_amplitude(z), first + second) * K(0.5);
}

static real2 besselj_series(int n, real2 z) {
  const real2 factor = z_times(z, z) * -K(0.25);
  real2 sum = pair(0, 0);
  real2 term = pair(1, 0);
  for (int k = 1; z_size(term) > BESSEL_NEGLIGIBLE / 10; ++k) {
    sum = sum + term;
    term = z_times(term, factor) * (K(1.0) / (k * (k + n)));
  }
  for (int k = 1; k <= n; ++k) sum = z_times(sum, z) * (K(0.5) / k);
  return sum;
}

/* The order from which a downward recurrence has forgotten its start by order n: where an upward
 * one has grown past all precision. */
static int miller_start(int n, TwoOverZ two_over_z) {
  real2 below = pair(0, 0);
  real2 at = pair(1, 0);
  int k = n;
  while (z_size(at) < 1 / BESSEL_NEGLIGIBLE) {
    const real2 above = next_order(two_over_z, ++k, at, below);
    below = at;
    at = above;
  }
  return k;
}

/* J(n, z) by Miller's downward recurrence, scaled to fit what is known: J(0) e^-y or J(1) e^-y far
 * out, and otherwise e^-iz = J(0) + 2 sum (-i)^k J(k). */
static real2 besselj_downward(int n, real2 z, int is_far, real2 zeroth, real2 first) {
  const TwoOverZ two_over_z = two_over(z);
  int shrunk = 0; /* Bits taken out since order n, so that a float does not overflow. */
  real2 above = pair(0, 0);
  real2 at = pair(1, 0);
  real2 wanted = at;
  real2 sum = at;
  for (int k = miller_start(n, two_over_z); k > 0; --k) {
    const real2 below = next_order(two_over_z, k, at, above);
    above = at;
    at = below;
    sum = at - z_times_i(sum);
    if (k - 1 == n) wanted = at;
    if (BESSEL_DOUBLES || k > n || z_size(at) < K(0x1p48)) continue;
    above = above * K(0x1p-32);
    at = at * K(0x1p-32);
    sum = sum * K(0x1p-32);
    shrunk += 32;
  }
  const int by_first = z_size(first) > z_size(zeroth);
  const real2 known = !is_far ? pair(cos(z.x), -sin(z.x)) : by_first ? first : zeroth;
  const real2 found = !is_far ? sum * K(2.0) - at : by_first ? above : at;
  const real2 half_way = z_times_exp(z_times(z_times(wanted, z_inverse(found)), known), z.y / 2);
  const real factor = ldexp(K(1.0), -shrunk / 2);
  return z_times_exp(half_way * factor, z.y / 2) * factor;
}

static real2 besselj_first_quadrant(int n, real2 z) {
  const real size = hypot(z.x, z.y);
  if (size * size <= 4 * (n + 1)) return besselj_series(n, z);
  const int is_far = size >= BESSEL_FAR;
  real2 orders[2] = {pair(0, 0), pair(0, 0)};
  for (int k = 0; k < 2; ++k) {
    if (is_far && (n > 1 || k == n)) orders[k] = besselj_far(k, z);
  }
  if (is_far && n <= 1) return z_times_exp(orders[n], z.y);
  /* Going up multiplies errors by about e^(n^2 y / |z|^2), and by far more once n passes |z|. */
  if (!is_far || n >= size || n * n * (z.y / size) > 2 * size) {
    return besselj_downward(n, z, is_far, orders[0], orders[1]);
  }
  const TwoOverZ two_over_z = two_over(z);
  for (int k = 1; k < n; ++k) {
    const real2 above = next_order(two_over_z, k, orders[1], orders[0]);
    orders[0] = orders[1];
    orders[1] = above;
  }
  return z_times_exp(orders[1], z.y);
}

static real2 bessel_j(int order, real2 z) {
  if (isinf(z.x) && z.y == 0) return pair(0, 0);
  if (!isfinite(hypot(z.x, z.y))) return pair(NAN, NAN);
  const int n = (int)abs(order);
  real2 value = besselj_first_quadrant(n, pair(fabs(z.x), fabs(z.y)));
  /* On the axes one part is exactly zero. */
  if (z.y == 0 || (z.x == 0 && n % 2 == 0)) value.y = 0;
  if (z.x == 0 && n % 2 == 1) value.x = 0;
  if (signbit(z.x) != signbit(z.y)) value = z_conj(value);
  return n % 2 == 1 && (order < 0) != (z.x < 0 || (z.x == 0 && signbit(z.x))) ? value * -K(1.0)
                                                                              : value;
}

/* J + iY from the power series of both, for |z| < 2. */
static real2 hankel_series(int n, real2 z) {
  const real2 factor = z_times(z, z) * -K(0.25);
  real2 term = n == 0 ? pair(1, 0) : z * K(0.5);
  real2 j = pair(0, 0);
  real2 y = pair(0, 0);
  real harmonic = n; /* The sum of the harmonic numbers of k and k + n. */
  for (int k = 1; k < 14; ++k) {
    j = j + term;
    y = y - term * harmonic;
    term = z_times(term, factor) * (K(1.0) / (k * (k + n)));
    harmonic += K(1.0) / k + K(1.0) / (k + n);
  }
  /* log(z / 2) and Euler's constant. The factor 2^64 keeps the digits of a subnormal z. */
  const real2 lifted = z * (z_size(z) < BESSEL_TINY ? K(0x1p64) : K(1.0));
  const real shift = z_size(z) < BESSEL_TINY ? -K(44.47735107149491) : -K(0.11593151565841245);
  y = y + z_times(pair(log(hypot(lifted.x, lifted.y)) + shift, atan2(z.y, z.x)), j) * K(2.0);
  y = y * K(0.3183098861837907); /* 1 / pi */
  if (n == 1) y = y - z_inverse(z * K(2.0)) * K(1.2732395447351628);
  return j + z_times_i(y);
}

static real2 hankel_1(int n, real2 z) {
  const real size = hypot(z.x, z.y);
  if (!isfinite(size)) return pair(NAN, NAN);
  /* NOLINTNEXTLINE(bugprone-narrowing-conversions): infinity widens exactly. */
  if (size == 0) return pair(n == 0 ? K(1.0) : K(0.0), -INFINITY);
  if (size < 2) return hankel_series(n, z);
  const real2 upper = pair(z.x, fabs(z.y));
  const real2 step = z_times_i(z_inverse(upper));
  const real2 sum = size < BESSEL_FAR ? hankel_integral(n, step) : hankel_expansion(n, step);
  const real2 wave = z_times(hankel_amplitude(upper), hankel_phase(n, z.x));
  const real2 value = z_times_exp(z_times(wave, sum), -upper.y);
  /* Below the axis, H1 = 2 J - H2, and H2 mirrors H1. */
  return signbit(z.y) ? bessel_j(n, z) * K(2.0) - z_conj(value) : value;
}

#undef K
#endif
