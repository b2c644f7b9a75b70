// The distance from a query to each window, by direct sums: a window for each work-item.
// `real` is the widest type that the device has.
#if F64_SAMPLES
typedef double sample_t;
#else
typedef float sample_t;
#endif

#if F64
#define WIDEST 1022
#define narrow(bits) as_double(bits)
#define widen(value, exponent) as_ulong(ldexp(value, exponent))
#define add(sum, lost, term) sum += term
#else
#define WIDEST 126
// Without doubles, the operands' bits are converted by hand.
float narrow(ulong bits) {
  const float size =
      ldexp((float)(uint)((bits >> 29 & 0x7FFFFF) | 0x800000), (int)(bits >> 52 & 0x7FF) - 1046);
  return bits >> 63 ? -size : size;
}
ulong widen(float value, int exponent) {
  const ulong bits = ((ulong)as_uint(value) << 29) + ((ulong)(1023 - 127 + exponent) << 52);
  return value == 0.0f ? 0 : bits;
}
// Kahan's sum, so that long windows stay accurate.
#define add(sum, lost, term)          \
  {                                   \
    const float addend = (term)-lost; \
    const float total = sum + addend; \
    lost = (total - sum) - addend;    \
    sum = total;                      \
  }
#endif

#define NO_DISTANCE 0x7FF0000000000000UL

// Loops over the samples that the query has.
#if GENERAL
#define EACH_SAMPLE(k)              \
  for (long k = 0; k < window; ++k) \
    if ((query[k] & NO_DISTANCE) != NO_DISTANCE)
#else
#define EACH_SAMPLE(k) for (long k = 0; k < window; ++k)
#endif

int exponent_of(real largest) { return largest == 0 ? 0 : clamp(ilogb(largest), -WIDEST, WIDEST); }

ulong raw_distance(global const sample_t* x, global const ulong* query, long window, long p_bits) {
  real largest = 0;
  EACH_SAMPLE(k) {
    if (!isfinite(x[k])) return NO_DISTANCE;
    largest = fmax(largest, fabs(x[k] - narrow(query[k])));
  }
#if GENERAL && F64_SAMPLES
  const real p = as_double(p_bits);
  if (p != 2 && largest > 0) {
    if (isinf(largest)) return NO_DISTANCE;
    real powers = 0;
    EACH_SAMPLE(k) powers += pow(fabs(x[k] - narrow(query[k])) / largest, p);
    return as_ulong(largest * pow(powers, 1 / p));
  }
#endif
  // A difference that overflows is taken between halves.
  const bool halved = isinf(largest);
  const int exponent = halved ? WIDEST : exponent_of(largest);
  const real before = halved ? 0.5f : 1.0f, after = ldexp((real)1, -exponent);
  real sum = 0, lost = 0;
  EACH_SAMPLE(k) {
    const real difference = (x[k] * before - narrow(query[k]) * before) * after;
    add(sum, lost, difference * difference);
  }
  return widen(sqrt(sum), exponent + (halved ? 1 : 0));
}

ulong normalised_distance(global const sample_t* x, global const ulong* query, long window) {
  real largest = 0, last = 0;
  long count = 0;
  EACH_SAMPLE(k) {
    if (!isfinite(x[k])) return NO_DISTANCE;
    largest = fmax(largest, (real)fabs(x[k]));
    last = x[k];
    ++count;
  }
  const real scale = ldexp((real)1, -exponent_of(largest));
  const real length = count;
  real centre = last * scale, sum = 0, lost = 0;
  EACH_SAMPLE(k) add(sum, lost, x[k] * scale - centre);
  centre += sum / length;

  real squares = 0, squares_lost = 0;
  sum = lost = 0;
  EACH_SAMPLE(k) {
    const real centred = x[k] * scale - centre;
    add(sum, lost, centred);
    add(squares, squares_lost, centred * centred);
  }
  const real residual = sum / length;
  const real inverse = squares == 0 ? 0 : 1 / sqrt(squares - residual * sum);

  sum = lost = 0;
  EACH_SAMPLE(k) {
    const real difference = (x[k] * scale - centre - residual) * inverse - narrow(query[k]);
    add(sum, lost, difference * difference);
  }
  // What is below rounding is an exact match.
  return sum < (F64 ? 1e-27f : 1e-12f) ? 0 : widen(sqrt(length * sum), 0);
}

kernel void run(global const sample_t* samples, long samples_at, global const ulong* query,
                long query_at, global ulong* distances, long distances_at, long windows,
                long window, long raw, long p, RECEIPT_ARGUMENTS) {
  if (!sealed(samples_at + query_at + distances_at + windows + window + raw + p)) return;
  const long i = get_global_id(0);
  if (i < windows) {
    global const sample_t* x = samples + samples_at + i;
    distances[distances_at + i] = raw ? raw_distance(x, query + query_at, window, p)
                                      : normalised_distance(x, query + query_at, window);
  }
  sign_receipt(receipt);
}
