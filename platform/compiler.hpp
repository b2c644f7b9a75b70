// What compilers offer beyond the standard, under one spelling.
#pragma once

#include <array>
#include <cstdint>

#ifdef __GNUC__
#define LOCUM_ALWAYS_INLINE [[gnu::always_inline]] inline
#else
#include <intrin.h>
#define LOCUM_ALWAYS_INLINE __forceinline
#endif

namespace locum::os {

/// Asks for a cache line, to be brought to the cache of level 1 or 2.
template <int Level = 1>
LOCUM_ALWAYS_INLINE void prefetch(const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, 4 - Level);
#else
  _mm_prefetch(static_cast<const char*>(address), Level == 1 ? _MM_HINT_T0 : _MM_HINT_T1);
#endif
}

/// These store the result, and return whether it overflowed.
inline bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum) {
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  return ((a ^ sum) & (b ^ sum)) < 0;
}

inline bool multiply_overflows(std::int64_t a, std::int64_t b, std::int64_t& product) {
#ifdef __GNUC__
  return __builtin_mul_overflow(a, b, &product);
#else
  std::int64_t high = 0;
  product = _mul128(a, b, &high);
  return high != product >> 63;
#endif
}

/// Sixteen bytes of numbers, in a vector register if the compiler can be told so.
#ifdef __GNUC__
using FourFloats = float __attribute__((vector_size(16)));
using TwoDoubles = double __attribute__((vector_size(16)));
#else
using FourFloats = std::array<float, 4>;
using TwoDoubles = std::array<double, 2>;
#endif

/// Whether the processor is AMD's and has AVX-512, as those since Zen 4 do.
inline bool is_amd_with_avx512() {
#if defined(__GNUC__) && defined(__x86_64__)
  return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
#elif defined(_M_X64)
  std::array<int, 4> vendor{};
  std::array<int, 4> features{};
  __cpuid(vendor.data(), 0);
  __cpuidex(features.data(), 7, 0);
  return vendor[1] == 0x68747541 && (features[1] & 1 << 16) != 0;  // "Auth", and AVX512F.
#else
  return false;
#endif
}

}  // namespace locum::os
