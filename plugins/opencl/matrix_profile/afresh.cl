// The direct dot products with which the tiled and matrix-unit sweeps start their diagonals.
#define EACH(d) _Pragma("unroll") for (int d = 0; d < SPAN; ++d)

// The dot products of row i with SPAN columns from j, whose samples pass through registers.
void start_afresh(const Side* rows, int i, const Side* columns, int j, long window, real if_absent,
                  real* cov) {
  const real row_scale = step_of(rows, SCALE, i), row_centre = step_of(rows, CENTRE, i);
  const real row_residual = step_of(rows, RESIDUAL, i);
  const long last = columns->count + window - 2;
  real scale[SPAN], centre[SPAN], y[SPAN], sum[SPAN];
  EACH(d) {
    const int inside = clamp(j + d, 0, columns->count - 1);
    scale[d] = step_of(columns, SCALE, inside);
    centre[d] = step_of(columns, CENTRE, inside);
    y[d] = columns->samples[clamp((long)j + d - 1, 0L, last)];
    cov[d] = 0;
  }
  for (long start = 0; start < window; start += PARTIAL_SUM) {
    EACH(d) sum[d] = 0;
    for (long k = start; k < min(window, start + PARTIAL_SUM); ++k) {
      const real x = rows->samples[i + k] * row_scale - row_centre - row_residual;
      const real entering = columns->samples[clamp(j + k + SPAN - 1, 0L, last)];
      EACH(d) {
        y[d] = d + 1 < SPAN ? y[(d + 1) % SPAN] : entering;
        const real theirs = y[d] * scale[d] - (RAW ? x : centre[d]);
        sum[d] += theirs * (RAW ? theirs : x);
      }
    }
    EACH(d) cov[d] += sum[d];
  }
  EACH(d) cov[d] = state_of(columns, j + d) == ABSENT ? if_absent : cov[d];
}
