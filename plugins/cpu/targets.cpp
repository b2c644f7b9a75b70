// Asks Highway which instruction sets this processor has.
#include "targets.hpp"

#include <hwy/targets.h>

#include "platform/processor.hpp"

namespace locum::cpu {

std::vector<Target> supported_targets() {
  std::int64_t supported = hwy::SupportedTargets() & ~HWY_SVE_256;
  // Older versions of Highway never report this one, and newer ones only if they were built for it.
  if (os::sve_vector_bytes() == 32) supported |= HWY_SVE_256;
  constexpr std::array<std::int64_t, baseline> bits{HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_SVE_256};
  std::vector<Target> targets;
  for (const Target target : {avx512, avx2, sse4, sve256}) {
    if ((supported & HWY_TARGETS & bits[target]) != 0) targets.push_back(target);
  }
  targets.push_back(baseline);
  return targets;
}

bool has_vnni() {
  static const bool has = (hwy::SupportedTargets() & HWY_AVX3_DL) != 0;
  return has;
}

std::string_view name_of(Target target) {
  constexpr std::array<std::string_view, target_count> names{
      "avx512", "avx2", "sse4", "sve256", HWY_ARCH_ARM_A64 ? "neon" : "portable"};
  return names[target];
}

double speed_of(Target target) {
  constexpr std::array<double, target_count> speeds{50e9, 25e9, 8e9, 25e9,
                                                    HWY_ARCH_ARM_A64 ? 16e9 : 4e9};
  return speeds[target];
}

}  // namespace locum::cpu
