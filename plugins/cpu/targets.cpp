// Asks Highway which instruction sets this processor has.
#include "targets.hpp"

#include <hwy/targets.h>

namespace locum::cpu {

std::vector<Target> supported_targets() {
  constexpr std::array<std::int64_t, portable> bits{HWY_AVX3, HWY_AVX2, HWY_SSE4};
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<Target> targets;
  for (const Target target : {avx512, avx2, sse4}) {
    if ((usable & bits[target]) != 0) targets.push_back(target);
  }
  targets.push_back(portable);
  return targets;
}

std::string_view name_of(Target target) {
  constexpr std::array<std::string_view, target_count> names{"avx512", "avx2", "sse4", "portable"};
  return names[target];
}

double speed_of(Target target) {
  constexpr std::array<double, target_count> speeds{50e9, 25e9, 8e9, 4e9};
  return speeds[target];
}

}  // namespace locum::cpu
