// What every program starts with. Write no floating-point literal without a suffix or a cast: a
// compiler without doubles may refuse it.
#if F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
typedef double4 real4;
#else
typedef float real;
typedef float2 real2;
typedef float4 real4;
#endif

// A launch can report success and do nothing, lose its by-value arguments, or (on llvmpipe) have
// its loops cut short. So every kernel ends its arguments with RECEIPT_ARGUMENTS, returns at once
// unless sealed(), and signs when it is done. The host then counts the signatures.
#define RECEIPT_ARGUMENTS global uint *receipt, ulong seal

// `sum` is that of the other by-value arguments.
#define sealed(sum) (seal == (ulong)(sum) + 0x5EA1UL)

// Counts the group as done. A driver that has begun to cut loops short will cut this one too.
void sign_receipt(global uint* receipt) {
  const uint laps = receipt[2];  // 3, which the compiler must not know.
  uint value = 1;
  for (uint lap = 0; lap < laps; ++lap) value = value * value + 1;
  if (value != 26) atomic_inc(receipt + 1);
  if (get_local_id(0) == 0) atomic_inc(receipt);
}
