// OpenCL C's geometric functions, which take whole vectors.
#pragma once

#include "locum/opencl_c/math.hpp"

namespace locum::opencl_c {

template <class T>
LOCUM_CL_INLINE T dot(T a, T b) {
  return a * b;
}
template <class T, int N>
LOCUM_CL_INLINE T dot(Vec<T, N> a, Vec<T, N> b) {
  T sum = a.lane[0] * b.lane[0];
  for (int i = 1; i < N; ++i) sum += a.lane[i] * b.lane[i];
  return sum;
}

template <class T, int N>
LOCUM_CL_INLINE Vec<T, N> cross(Vec<T, N> a, Vec<T, N> b) {
  return {{a.lane[1] * b.lane[2] - a.lane[2] * b.lane[1],
           a.lane[2] * b.lane[0] - a.lane[0] * b.lane[2],
           a.lane[0] * b.lane[1] - a.lane[1] * b.lane[0]}};
}

/// A power of two that brings a vector to where its squares neither overflow nor vanish.
template <class T>
LOCUM_CL_INLINE T safe_scale(T square) {
  constexpr T large = static_cast<T>(sizeof(T) == 4 ? 0x1p90 : 0x1p600);
  constexpr T small = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();
  return square < small ? large : square == infinity<T> ? 1 / large : T(1);
}

template <class T>
LOCUM_CL_INLINE T length(T x) {
  return fabs(x);
}
template <class T, int N>
LOCUM_CL_INLINE T length(Vec<T, N> x) {
  const T scale = safe_scale(dot(x, x));
  if (scale == 1) return sqrt(dot(x, x));
  x = each<N, multiply<T>>(x, scale);
  return sqrt(dot(x, x)) / scale;
}

template <class T>
LOCUM_CL_INLINE T distance(T a, T b) {
  return fabs(a - b);
}
template <class T, int N>
LOCUM_CL_INLINE T distance(Vec<T, N> a, Vec<T, N> b) {
  return length(each<N, subtract<T>>(a, b));
}

/// Beside an infinite lane, a finite one counts for nothing.
template <class T>
LOCUM_CL_INLINE T direction_at_infinity(T x) {
  return isinf(x) ? copysign(T(1), x) : 0 * x;
}

template <class T>
LOCUM_CL_INLINE T normalize(T x) {
  return isnan(x) ? x : sign(x);
}
template <class T, int N>
LOCUM_CL_INLINE Vec<T, N> normalize(Vec<T, N> x) {
  if (const T scale = safe_scale(dot(x, x)); scale != 1) {
    x = each<N, multiply<T>>(x, scale);
    if (dot(x, x) == 0) return x;
    if (isinf(dot(x, x))) x = each<N, direction_at_infinity<T>>(x);
  }
  return each<N, divide<T>>(x, sqrt(dot(x, x)));
}

}  // namespace locum::opencl_c
