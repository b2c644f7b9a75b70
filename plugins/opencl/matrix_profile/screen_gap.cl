// A cell's gap to f64's tolerance, from pairs of floats. Each rounding here is accounted for, so
// the compiler may not fuse or reorder anything. It has no `fma`, which some devices only emulate.
#pragma OPENCL FP_CONTRACT OFF

// Some drivers limit the turns of a loop.
#define TERMS_A_TURN (UNROLLS ? 1 : 4)

// The product of two such numbers is exact.
float first_12_bits(float x) { return as_float(as_uint(x) & 0xFFFFF000u); }

// A sample of a normalised window: an exact first part, and the small rest.
float2 normalised(float high, float low, float2 mean, float inverse) {
  const float rounded = high - mean.x;
  const float mean_taken = high - rounded;
  const float lost = (high - (rounded + mean_taken)) + (mean_taken - mean.x);
  const float first = first_12_bits(rounded), first_inverse = first_12_bits(inverse);
  const float rest = (rounded - first) + (lost + (low - mean.y));
  return (float2)(first * first_inverse, first * (inverse - first_inverse) + rest * inverse);
}

// The sum of twice the gap's terms, from `start` on and `every` apart, and what rounding took from
// it.
float2 gap_terms(const Side* a, int i, const Side* b, int j, int window, int start, int every) {
  const float2 a_mean = (float2)(a->mean[i], a->mean_low[i]);
  const float2 b_mean = (float2)(b->mean[j], b->mean_low[j]);
  const float a_inverse = a->inverse[i], b_inverse = b->inverse[j];
  float sum = 0, excess = 0;
  global const float *a_high = a->high + i, *a_low = a->low + i;
  global const float *b_high = b->high + j, *b_low = b->low + j;
  UNROLL_BY(8)
  for (int first = start; first < window; first += TERMS_A_TURN * every) {
#pragma unroll
    for (int next = 0; next < TERMS_A_TURN; ++next) {
      const int k = next == 0 ? first : min(first + next * every, window - 1);
      const float2 parts = normalised(a_high[k], a_low[k], a_mean, a_inverse) -
                           normalised(b_high[k], b_low[k], b_mean, b_inverse);
      const float step = k == first + next * every ? parts.x + parts.y : 0;
      const float term = step * step - excess;
      const float total = sum + term;
      excess = (total - sum) - term;
      sum = total;
    }
  }
  return (float2)(sum, -excess);
}

float2 add_pairs(float2 a, float2 b) {
  const float sum = a.x + b.x, b_taken = sum - a.x;
  return (float2)(sum, (a.y + b.y) + ((a.x - (sum - b_taken)) + (b.x - b_taken)));
}
