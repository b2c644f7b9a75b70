/* J(n, z) and H1(n, z) in doubles, written in what C++ and OpenCL C have in common.
 *
 * The includer gives `double2` with its members x and y, its + and -, and its product with a
 * double; `pair`, which makes one; and the real functions of C. */
#ifndef LOCUM_BESSEL_H
#define LOCUM_BESSEL_H

/* From here on, the smallest term of Hankel's expansion for orders 0 and 1 is below 1e-17. */
#define BESSEL_FAR 20

static double2 z_times(double2 a, double2 b) {
  return pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
static double2 z_conj(double2 z) { return pair(z.x, -z.y); }
static double2 z_times_i(double2 z) { return pair(-z.y, z.x); }
static double z_size(double2 z) { return fabs(z.x) + fabs(z.y); }

static double2 z_inverse(double2 z) {
  const double size = fmax(fabs(z.x), fabs(z.y));
  const double2 unit = pair(z.x / size, z.y / size);
  const double norm = unit.x * unit.x + unit.y * unit.y;
  return pair(unit.x / norm / size, -unit.y / norm / size);
}

/* For z that is not zero, and not below the real axis. */
static double2 z_sqrt(double2 z) {
  const double root = sqrt(0.5 * hypot(z.x, z.y) + 0.5 * fabs(z.x));
  return z.x < 0 ? pair(0.5 * z.y / root, root) : pair(root, 0.5 * z.y / root);
}

/* z e^x, which overflows only if it must. */
static double2 z_times_exp(double2 z, double x) {
  const double root = exp(fmin(0.5 * x, 709.0));
  return z * root * root;
}

/* e^(ix - i pi (2n + 1) / 4) sqrt(2), without rounding the sum of the angles. */
static double2 hankel_phase(int n, double x) {
  return z_times(pair(cos(x), sin(x)), pair(n == 0 ? 1.0 : -1.0, -1.0));
}

/* The sum in Hankel's expansion, where `step` is i / z for the first kind and -i / z for the
 * second. */
static double2 hankel_expansion(int n, double2 step) {
  double2 sum = pair(0, 0);
  double2 term = pair(1, 0);
  for (int k = 1; k <= 2 * BESSEL_FAR && z_size(term) > 1e-17; ++k) {
    sum = sum + term;
    term = z_times(term, step) * ((4 * n * n - (2 * k - 1) * (2 * k - 1)) / (8.0 * k));
  }
  return sum;
}

/* The same sum nearer the origin: the integral behind it, by trapezoids. For Im z >= 0. */
static double2 hankel_integral(int n, double2 step) {
  double2 sum = pair(n == 0 ? 0.5 : 0.0, 0);
  for (int k = 1; k < 27; ++k) {
    const double square = k * k / 16.0;
    const double2 base = pair(1, 0) + step * (0.5 * square);
    const double2 root = z_sqrt(pair(base.x, fabs(base.y)));
    const double2 signed_root = pair(root.x, copysign(root.y, base.y));
    sum = sum + (n == 0 ? z_inverse(signed_root) : signed_root * (2 * square)) * exp(-square);
  }
  return sum * 0.28209479177387814; /* 1 / (2 sqrt(pi)) */
}

/* 1 / sqrt(pi z) */
static double2 hankel_amplitude(double2 z) { return z_inverse(z_sqrt(z)) * 0.5641895835477563; }

/* J(n, z) e^-y for the order 0 or 1, far out in the first quadrant. */
static double2 besselj_far(int n, double2 z) {
  const double2 step = z_times_i(z_inverse(z));
  const double2 phase = hankel_phase(n, z.x);
  const double2 first = z_times(phase, hankel_expansion(n, step)) * exp(-2 * z.y);
  const double2 second = z_times(z_conj(phase), hankel_expansion(n, step * -1.0));
  return z_times(hankel_amplitude(z), first + second) * 0.5;
}

static double2 besselj_series(int n, double2 z) {
  const double2 factor = z_times(z, z) * -0.25;
  double2 sum = pair(0, 0);
  double2 term = pair(1, 0);
  for (int k = 1; z_size(term) > 1e-18; ++k) {
    sum = sum + term;
    term = z_times(term, factor) * (1.0 / (k * (k + n)));
  }
  for (int k = 1; k <= n; ++k) sum = z_times(sum, z) * (0.5 / k);
  return sum;
}

/* The order from which a downward recurrence has forgotten its start by order n: where an upward
 * one has grown past all precision. */
static int miller_start(int n, double2 two_over_z) {
  double2 below = pair(0, 0);
  double2 at = pair(1, 0);
  int k = n;
  while (z_size(at) < 1e17) {
    const double2 above = z_times(two_over_z, at) * (double)(++k) - below;
    below = at;
    at = above;
  }
  return k;
}

/* J(n, z) e^-y by Miller's downward recurrence, scaled to fit what is known: J(0) or J(1) far out,
 * and otherwise e^-iz = J(0) + 2 sum (-i)^k J(k). */
static double2 besselj_downward(int n, double2 z, int is_far, double2 zeroth, double2 first) {
  const double2 two_over_z = z_inverse(z) * 2.0;
  double2 above = pair(0, 0);
  double2 at = pair(1, 0);
  double2 wanted = at;
  double2 sum = at;
  for (int k = miller_start(n, two_over_z); k > 0; --k) {
    const double2 below = z_times(two_over_z, at) * (double)k - above;
    above = at;
    at = below;
    sum = at - z_times_i(sum);
    if (k - 1 == n) wanted = at;
  }
  const int by_first = z_size(first) > z_size(zeroth);
  const double2 known = !is_far ? pair(cos(z.x), -sin(z.x)) : by_first ? first : zeroth;
  const double2 found = !is_far ? sum * 2.0 - at : by_first ? above : at;
  return z_times(z_times(wanted, z_inverse(found)), known);
}

static double2 besselj_first_quadrant(int n, double2 z) {
  const double size = hypot(z.x, z.y);
  if (size * size <= 4 * (n + 1)) return besselj_series(n, z);
  const int is_far = size >= BESSEL_FAR;
  double2 orders[2] = {pair(0, 0), pair(0, 0)};
  for (int k = 0; k < 2; ++k) {
    if (is_far && (n > 1 || k == n)) orders[k] = besselj_far(k, z);
  }
  if (is_far && n <= 1) return z_times_exp(orders[n], z.y);
  /* Going up multiplies errors by about e^(n^2 y / |z|^2), and by far more once n passes |z|. */
  if (!is_far || n >= size || n * n * (z.y / size) > 2 * size) {
    return z_times_exp(besselj_downward(n, z, is_far, orders[0], orders[1]), z.y);
  }
  const double2 two_over_z = z_inverse(z) * 2.0;
  for (int k = 1; k < n; ++k) {
    const double2 above = z_times(two_over_z, orders[1]) * (double)k - orders[0];
    orders[0] = orders[1];
    orders[1] = above;
  }
  return z_times_exp(orders[1], z.y);
}

static double2 bessel_j(int order, double2 z) {
  if (isinf(z.x) && z.y == 0) return pair(0, 0);
  if (!isfinite(hypot(z.x, z.y))) return pair(NAN, NAN);
  const int n = (int)abs(order);
  double2 value = besselj_first_quadrant(n, pair(fabs(z.x), fabs(z.y)));
  /* On the axes one part is exactly zero. */
  if (z.y == 0 || (z.x == 0 && n % 2 == 0)) value.y = 0;
  if (z.x == 0 && n % 2 == 1) value.x = 0;
  if (signbit(z.x) != signbit(z.y)) value = z_conj(value);
  return n % 2 == 1 && (order < 0) != (z.x < 0 || (z.x == 0 && signbit(z.x))) ? value * -1.0
                                                                              : value;
}

/* J + iY from the power series of both, for |z| < 2. */
static double2 hankel_series(int n, double2 z) {
  const double2 factor = z_times(z, z) * -0.25;
  double2 term = n == 0 ? pair(1, 0) : z * 0.5;
  double2 j = pair(0, 0);
  double2 y = pair(0, 0);
  double harmonic = n; /* The sum of the harmonic numbers of k and k + n. */
  for (int k = 1; k < 14; ++k) {
    j = j + term;
    y = y - term * harmonic;
    term = z_times(term, factor) * (1.0 / (k * (k + n)));
    harmonic += 1.0 / k + 1.0 / (k + n);
  }
  /* log(z / 2) and Euler's constant. The factor 2^64 keeps the digits of a subnormal z. */
  const double2 lifted = z * (z_size(z) < 1e-300 ? 0x1p64 : 1.0);
  const double shift = z_size(z) < 1e-300 ? -44.47735107149491 : -0.11593151565841245;
  y = y + z_times(pair(log(hypot(lifted.x, lifted.y)) + shift, atan2(z.y, z.x)), j) * 2.0;
  y = y * 0.3183098861837907; /* 1 / pi */
  if (n == 1) y = y - z_inverse(z * 2.0) * 1.2732395447351628;
  return j + z_times_i(y);
}

static double2 hankel_1(int n, double2 z) {
  const double size = hypot(z.x, z.y);
  if (!isfinite(size)) return pair(NAN, NAN);
  /* NOLINTNEXTLINE(bugprone-narrowing-conversions): infinity widens exactly. */
  if (size == 0) return pair(n == 0 ? 1.0 : 0.0, -INFINITY);
  if (size < 2) return hankel_series(n, z);
  const double2 upper = pair(z.x, fabs(z.y));
  const double2 step = z_times_i(z_inverse(upper));
  const double2 sum = size < BESSEL_FAR ? hankel_integral(n, step) : hankel_expansion(n, step);
  const double2 wave = z_times(hankel_amplitude(upper), hankel_phase(n, z.x));
  const double2 value = z_times_exp(z_times(wave, sum), -upper.y);
  /* Below the axis, H1 = 2 J - H2, and H2 mirrors H1. */
  return signbit(z.y) ? bessel_j(n, z) * 2.0 - z_conj(value) : value;
}

#endif
