// The instruction sets that kernels are compiled for. Each is a variant.
#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace locum::cpu {

/// `baseline` is what the whole plugin is compiled for: on ARM64 that is NEON.
enum Target { avx512, avx2, sse4, sve256, baseline, target_count };

/// A function as compiled for each target; null where it is not.
template <class Function>
using ByTarget = std::array<Function*, target_count>;

/// The `ByTarget` of a function in HWY_NAMESPACE. For a file that includes hwy/foreach_target.h.
#define LOCUM_BY_TARGET(function)                                                    \
  {                                                                                  \
    HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
        HWY_CHOOSE_SVE_256(function), &HWY_STATIC_DISPATCH(function)                 \
  }

/// Whether the next target has vectors of half the width.
constexpr bool has_half_width_after(Target target) {
  return target == avx512 || target == avx2 || target == sve256;
}

/// Those that this processor can run, best first.
std::vector<Target> supported_targets();

/// Whether `avx512` can multiply pairs of 16-bit integers and add them in one instruction.
bool has_vnni();

std::string_view name_of(Target target);

/// A guess at one thread's f64 operations a second.
double speed_of(Target target);

}  // namespace locum::cpu
