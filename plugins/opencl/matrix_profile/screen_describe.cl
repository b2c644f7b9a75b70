// Describes `count` cores, one to a work-item: those that start at the samples first + k * step.

bool in_any_window(const Side* side, int start, int run) {
  bool any = false;
  for (int j = max(start - run + 1, 0); j <= min(start, side->count - 1); ++j) {
    any |= side->inverse[j] > 0;
  }
  return any;
}

float rough_mean(global const float* samples, int length) {
  const float pivot = samples[0];
  float sum = 0;
  for (int k = 1; k < length; ++k) sum += samples[k] - pivot;
  return pivot + sum / length;
}

// `out` gets a column of the table of cores.
void describe(global const float* samples, int length, int segments, float* out) {
  float* coefficients = out + CORE_DOUBT + 1;
  const float centre = rough_mean(samples, length);
  float sum = 0, squares = 0;
  for (int segment = 0, k = 0; segment < segments; ++segment) {
    const int end = (segment + 1) * length / segments;
    const float weight = rsqrt((float)(end - k));
    float part = 0;
    for (; k < end; ++k) {
      const float x = samples[k] - centre;
      part += x;
      squares = mad(x, x, squares);
    }
    sum += part;
    coefficients[segment] = part * weight;
  }

  const float rounding = (length + 80) * ROUNDOFF;
  const float inverse = rsqrt(fmax(squares, 0x1p-110f));
  const float offset = fabs(sum) / length + fabs(centre) * ROUNDOFF;
  const float doubt = 4 * rounding + 2 * sqrt((float)length) * offset * inverse;
  const bool known = squares > 0x1p-110f && doubt < 0.125f;
  float explained = 0;
  for (int segment = 0; segment < segments; ++segment) {
    const float value = known ? coefficients[segment] * inverse : 0;
    coefficients[segment] = value;
    explained = mad(value, value, explained);
  }
  coefficients[segments] = known ? sqrt(fmax(1 - explained, 0.0f) + 4 * rounding) : 0;
  out[CORE_CENTRE] = centre + sum / length;
  out[CORE_INVERSE] = known ? inverse : 0;
  out[CORE_DOUBT] = known ? doubt : UNKNOWN;
}

kernel void run(SIDE_ARGUMENTS(a), global float* cores, long stride, long window, long rows,
                long segments, long first, long step, long count, RECEIPT_ARGUMENTS) {
  if (!sealed(SIDE_SUM(a) + stride + window + rows + segments + first + step + count)) return;
  const Side side = SIDE(a);
  const long k = get_global_id(0);
  if (k < count) {
    const int start = (int)(first + k * step);
    const int rows_kept = HALVES ? 64 : CORE_DOUBT + (int)segments + 2;
    float core[CORE_DOUBT + MOST_SEGMENTS + 2];
    for (int row = 0; row < rows_kept; ++row) core[row] = row == CORE_DOUBT ? UNUSED : 0;
    if (in_any_window(&side, start, (int)rows))
      describe(side.high + start, (int)(window - rows + 1), (int)segments, core);
    for (int row = 0; row < (HALVES ? CORE_DOUBT + 1 : rows_kept); ++row) {
      cores[row * stride + k] = core[row];
    }
#if HALVES
    core[CORE_CENTRE] = core[CORE_INVERSE] = 1;
    global half* halves = (global half*)(HALVES_OF(cores, stride) + 4 * k);
    for (int eight = 0; eight < 8; ++eight) {
      vstorea_half8_rte(HALF_SCALE * vload8(eight, core), eight / 4 * 4 * stride + eight % 4,
                        halves);
    }
#endif
  }
  sign_receipt(receipt);
}
