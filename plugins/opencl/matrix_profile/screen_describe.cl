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

void describe(global const float* samples, int length, int segments, global float* out,
              long stride) {
  global float* coefficients = out + (CORE_DOUBT + 1) * stride;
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
    coefficients[segment * stride] = part * weight;
  }

  const float rounding = (length + 80) * ROUNDOFF;
  const float inverse = rsqrt(fmax(squares, 0x1p-110f));
  const float offset = fabs(sum) / length + fabs(centre) * ROUNDOFF;
  const float doubt = 4 * rounding + 2 * sqrt((float)length) * offset * inverse;
  const bool known = squares > 0x1p-110f && doubt < 0.125f;
  float explained = 0;
  for (int segment = 0; segment < segments; ++segment) {
    const float value = known ? coefficients[segment * stride] * inverse : 0;
    coefficients[segment * stride] = value;
    explained = mad(value, value, explained);
  }
  coefficients[segments * stride] = known ? sqrt(fmax(1 - explained, 0.0f) + 4 * rounding) : 0;
  out[CORE_CENTRE * stride] = centre + sum / length;
  out[CORE_INVERSE * stride] = known ? inverse : 0;
  out[CORE_DOUBT * stride] = known ? doubt : UNKNOWN;
}

kernel void run(SIDE_ARGUMENTS(a), global float* cores, long stride, long window, long rows,
                long segments, long first, long step, long count, RECEIPT_ARGUMENTS) {
  if (!sealed(SIDE_SUM(a) + stride + window + rows + segments + first + step + count)) return;
  const Side side = SIDE(a);
  const long k = get_global_id(0);
  if (k < count) {
    const int start = (int)(first + k * step);
    if (in_any_window(&side, start, (int)rows)) {
      describe(side.high + start, (int)(window - rows + 1), (int)segments, cores + k, stride);
    } else {
      for (int row = 0; row <= CORE_DOUBT + segments + 1; ++row) {
        cores[row * stride + k] = row == CORE_DOUBT ? UNUSED : 0;
      }
    }
  }
  sign_receipt(receipt);
}
