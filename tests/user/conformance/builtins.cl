// OpenCL's functions on numbers, at the edges of their types and at random.
#include "record.cl"

#define INTEGER_FUNCTIONS(T)              \
  {                                       \
    const T x = a, y = b, z = c;          \
    SAME(abs(x));                         \
    SAME(abs_diff(x, y));                 \
    SAME(add_sat(x, y));                  \
    SAME(sub_sat(x, y));                  \
    SAME(hadd(x, y));                     \
    SAME(rhadd(x, y));                    \
    SAME(clz(x));                         \
    SAME(popcount(x));                    \
    SAME(rotate(x, y));                   \
    SAME(mul_hi(x, y));                   \
    SAME(mad_hi(x, y, z));                \
    SAME(mad_sat(x, y, z));               \
    SAME(clamp(x, min(y, z), max(y, z))); \
    SAME(convert_char_sat(x));            \
    SAME(convert_uint_sat(x));            \
    SAME(convert_long_sat(x));            \
    BITS(convert_float_rtz(x));           \
    BITS(convert_float_rtp(x));           \
    BITS(convert_double_rtn(x));          \
  }

kernel void integers(global const long* in, global long* out) {
  START;
  INTEGER_FUNCTIONS(char)
  INTEGER_FUNCTIONS(ushort)
  INTEGER_FUNCTIONS(int)
  INTEGER_FUNCTIONS(uint)
  INTEGER_FUNCTIONS(long)
  INTEGER_FUNCTIONS(ulong)
  SAME(upsample((char)a, (uchar)b));
  SAME(upsample((int)a, (uint)b));
  SAME(mul24((int)a >> 20, (int)b >> 20));
  SAME(mad24((uint)a >> 8, (uint)b >> 8, (uint)c));
  SAME4(abs(as_short4(a)));
  SAME4(add_sat(as_ushort4(a), as_ushort4(b)));
  SAME4(min(as_short4(a), (short)c));
}

constant double edges[] = {0.0, -0.0,  1,     -1,  0.5,   -1.5,     2.5,      3,
                           -4,  1e-30, 65520, 3e9, -1e19, INFINITY, -INFINITY};

// The first work-items have every pair of edges.
double number(size_t id, size_t edge, long random) {
  if (id >= 256) return (int)(random >> 20) * 0x1p-28;
  return edge % 16 == 15 ? NAN : edges[edge % 16];
}

#define T float
#define NAME floats
#include "maths.cl"
#undef T
#undef NAME
#define T double
#define NAME doubles
#include "maths.cl"

kernel void geometry(global const long* in, global long* out) {
  START;
  const float4 v = convert_float4(as_short4(a)) / 64, w = convert_float4(as_char4((int)b));
  float4 whole;
  int4 exponents;
  BITS(dot(w, w.yzwx));
  BITS(dot(w.xyz, w.yzw));
  SAME4(cross(w, w.wzyx));
  NEAR(length(v.xyz));
  NEAR(distance(v, w));
  NEAR(normalize(v).y);
  NEAR(length(v * 1e30f));
  NEAR(normalize(v.xy * 1e-30f).x);
  NEAR(fast_length(v.xy));
  NEAR(native_sqrt(fabs(v)).z);
  NEAR(half_divide(v, 3.0f).w);
  SAME4(64 * fract(v, &whole));
  SAME4(whole);
  SAME4(1024 * frexp(v, &exponents));
  SAME4(exponents);
  SAME4(step(0.0f, v));
  SAME4(mix(v, w, 0.5f));
  SAME4(clamp(v, -1.0f, 9.0f));
  SAME4(fmax(v, 2.0f));
  SAME4(ldexp(v, 3));
  SAME4(isless(v, w));
  SAME4(signbit(v));
  SAME4(isnan(convert_double4(v / w)));
  SAME4(convert_uchar4_sat_rte(v));
  SAME(isnan(nan(1U)));
  float row[12] = {0};
  vstore4(v, 1, row + 1);
  vstore3(w.xyz, 1, row);
  SAME4(vload4(1, row));
  BITS(vload3(2, row).z);
  ushort halves[8] = {0};
  vstore_half4(v, 0, (half*)halves);
  vstorea_half3_rtz(w.xyz, 1, (half*)halves);
  SAME4(vload4(0, halves));
  SAME4(vload_half4(0, (half*)halves));
  BITS(vloada_half3(1, (half*)halves).z);
}
