// The instruction sets that kernels are compiled for. Each is a variant.
#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace locum::cpu {

enum Target { avx512, avx2, sse4, portable, target_count };

/// A function as compiled for each target; null where it is not.
template <class Function>
using ByTarget = std::array<Function*, target_count>;

/// The `ByTarget` of a function in HWY_NAMESPACE. For a file that includes hwy/foreach_target.h.
#define LOCUM_BY_TARGET(function)                                                    \
  {                                                                                  \
    HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
        &HWY_STATIC_DISPATCH(function)                                               \
  }

/// Those that this processor can run, best first.
std::vector<Target> supported_targets();

std::string_view name_of(Target target);

/// A guess at one thread's f64 operations a second.
double speed_of(Target target);

}  // namespace locum::cpu
