// What the screen's kernels share. They need no doubles. docs/screening.md has the bounds.
#define ROUNDOFF 0x1p-24f

// Unrolling keeps several reads in flight. Some compilers take long over it, or warn.
#if UNROLLS
#define PRAGMA(words) _Pragma(#words)
#define UNROLL_BY(count) PRAGMA(unroll count)
#else
#define UNROLL_BY(count)
#endif

// Limits that every core passes and that none does, and doubts that pass any and none.
#define OPEN (-4.0f)
#define SHUT 4.0f
#define UNKNOWN 2.0f
#define UNUSED (-8.0f)
// The gap to beat of a row that needs no more cells.
#define SETTLED (-8.0f)

// The rows of a table of cores. After the doubt come the coefficients, and the norm of the rest.
#define CORE_CENTRE 0
#define CORE_INVERSE 1
#define CORE_DOUBT 2

// For the matrix units, two ones, the doubt and what follows it are 64 halves, in two planes with
// 32 of each core's. They are scaled, because the units may take a subnormal number for 0.
#define HALF_SCALE 128.0f
#define HALVES_OF(cores, stride) ((global const uint4*)((cores) + (CORE_DOUBT + 1) * (stride)))

typedef struct {
  global const float* high;
  global const float* low;
  global const float* mean;
  global const float* mean_low;
  global const float* inverse;
  int count;
} Side;

#define SIDE_ARGUMENTS(s)                                             \
  global const float *s##_samples, long s##_samples_at, long s##_low, \
      global const float *s##_windows, long s##_windows_at, long s##_stride, long s##_count
#define SIDE_SUM(s) (s##_samples_at + s##_low + s##_windows_at + s##_stride + s##_count)
#define WINDOWS(s, row) (s##_windows + s##_windows_at + row * s##_stride)
#define SIDE(s)                                                                             \
  {                                                                                         \
    s##_samples + s##_samples_at, s##_samples + s##_samples_at + s##_low, WINDOWS(s, MEAN), \
        WINDOWS(s, MEAN_LOW), WINDOWS(s, INVERSE), (int)s##_count                           \
  }

// For the kernels that take survivors. The column cores start at `first_core`, and only those from
// `begin` to before `end`, plus a run's first row, are on diagonals that count.
#define SURVIVOR_ARGUMENTS                                                                   \
  SIDE_ARGUMENTS(a), SIDE_ARGUMENTS(b), global ulong *best, long best_at,                    \
      global const float *row_cores, global float *limits, global const float *column_cores, \
      long stride, global uint *survivors, long words, long window, long rows, long ranks,   \
      long first_core, long begin, long end, RECEIPT_ARGUMENTS
#define SURVIVORS_SEALED                                                                \
  sealed(SIDE_SUM(a) + SIDE_SUM(b) + best_at + stride + words + window + rows + ranks + \
         first_core + begin + end)

uint bits_below(long count) { return count >= 32 ? ~0u : count <= 0 ? 0u : (1u << count) - 1; }

// A word's bits for the cores from `begin` to before `end`.
uint bits_within(int word, long begin, long end) {
  return bits_below(end - 32 * word) & ~bits_below(begin - 32 * word);
}

float gap_to_beat(ulong best, float inverse) {
  const float gap = as_float((uint)(best >> 32));
  return inverse > 0 && gap > as_float((uint)SLACK_BITS) ? gap : SETTLED;
}

// A cell's gap in f32 is within its row's doubt, and this times its column's |mean| * inverse.
float doubt_factor(int window) { return 2.5f * ROUNDOFF * sqrt((float)window); }

// `chain` is the most additions that a product goes through.
float row_doubt(int window, int chain, float mean, float inverse) {
  return (2.1f * chain + 40) * ROUNDOFF + doubt_factor(window) * fabs(mean) * inverse;
}

// What a row's best leaves unexplained, over its core's energy. Negative for a settled row.
float misfit_of(float gap, float inverse, float core_inverse, float core_doubt) {
  const float ratio = core_inverse / (inverse * (1 - core_doubt));
  const bool bounded = gap < 1 && core_doubt < UNKNOWN;
  return gap < 0 ? -1.0f : bounded ? gap * (2 - gap) * ratio * ratio * (1 + 0x1p-16f) : 1.0f;
}

// Given the greatest misfit of a run's rows, no column core whose correlation with the run's is at
// most this can improve any of them.
float limit_for(float misfit, float core_doubt) {
  return misfit < 0 ? SHUT : misfit < 1 ? sqrt(1 - misfit) - core_doubt : OPEN;
}
