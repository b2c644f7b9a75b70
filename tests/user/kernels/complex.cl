// Complex arithmetic on arrays: a * b + a / b + exp(a).
#include <locum/complex.cl>

kernel void complex_mix(global const float2* a, global const float2* b, global float2* out) {
  const size_t i = get_global_id(0);
  const float2 sum = locum_caddf(locum_cmulf(a[i], b[i]), locum_cdivf(a[i], b[i]));
  out[i] = locum_caddf(sum, locum_cexpf(a[i]));
}
