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

// The rows of a table of cores. After the doubt come the coefficients, and the norm of the rest.
#define CORE_CENTRE 0
#define CORE_INVERSE 1
#define CORE_DOUBT 2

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

// It is negative for a row that needs no more cells.
float gap_to_beat(ulong best, float inverse) {
  const float gap = as_float((uint)(best >> 32));
  return inverse > 0 && gap > as_float((uint)SLACK_BITS) ? gap : -8.0f;
}

// A cell's gap in f32 is within its row's doubt, and this times its column's |mean| * inverse.
float doubt_factor(int window) { return 2.5f * ROUNDOFF * sqrt((float)window); }

float row_doubt(int window, float mean, float inverse) {
  return (2.1f * window + 40) * ROUNDOFF + doubt_factor(window) * fabs(mean) * inverse;
}
