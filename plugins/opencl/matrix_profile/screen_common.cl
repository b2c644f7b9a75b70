// What the screen's three kernels share. They need no doubles. docs/screening.md has the bounds.
#define ROUNDOFF 0x1p-24f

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
#define SIDE(s)                                                                               \
  {                                                                                           \
    s##_samples + s##_samples_at, s##_samples + s##_samples_at + s##_low, WINDOWS(s, MEAN),   \
        WINDOWS(s, MEAN_LOW), WINDOWS(s, INVERSE), (int)s##_count                             \
  }
