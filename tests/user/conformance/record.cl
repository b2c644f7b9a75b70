// Each work-item records results with their lines, for the test to compare with a driver's.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

// An item has three numbers in `in`, and SLOTS pairs in `out`. A pair's tag is four times the line,
// plus 0 for exact bits, 1 for a float that may differ a little, and 2 for such a double.
#define START                                                        \
  const size_t id = get_global_id(0);                                \
  const long a = in[3 * id], b = in[3 * id + 1], c = in[3 * id + 2]; \
  global long* next = out + 2 * SLOTS * id
#define RECORD(kind, bits) (next[1] = (bits), next[0] = 4 * __LINE__ + (kind), next += 2)
#define SAME(x) RECORD(0, (long)(x))
#define BITS(x) RECORD(0, bits_of(x))
#define NEAR(x) RECORD(sizeof(x) / 4, as_long((double)(x)))
#define SAME4(v) RECORD(0, digest(convert_long4(v)))

long digest(long4 v) {
  return as_long(as_ulong(v.x) * 1000003 ^ as_ulong(v.y) * 10007 ^ as_ulong(v.z) * 101 ^ v.w);
}

long bits_of(double x) { return isnan(x) ? -1 : as_long(x); }
