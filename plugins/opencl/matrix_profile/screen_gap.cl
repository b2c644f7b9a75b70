// A cell's gap to f64's tolerance, from pairs of floats. Each rounding here is accounted for, so
// the compiler may not fuse or reorder anything. It has no `fma`, which some devices only emulate.
#pragma OPENCL FP_CONTRACT OFF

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

float exact_gap(const Side* a, int i, const Side* b, int j, int window) {
  const float2 a_mean = (float2)(a->mean[i], a->mean_low[i]);
  const float2 b_mean = (float2)(b->mean[j], b->mean_low[j]);
  const float a_inverse = a->inverse[i], b_inverse = b->inverse[j];
  float sum = 0, excess = 0;
  for (int first = 0; first < window; first += 4) {
#pragma unroll
    for (int next = 0; next < 4; ++next) {
      const int k = min(first + next, window - 1);
      const float2 parts = normalised(a->high[i + k], a->low[i + k], a_mean, a_inverse) -
                           normalised(b->high[j + k], b->low[j + k], b_mean, b_inverse);
      const float step = k == first + next ? parts.x + parts.y : 0;
      const float term = step * step - excess;
      const float total = sum + term;
      excess = (total - sum) - term;
      sum = total;
    }
  }
  return 0.5f * sum;
}
