// What is known of processors and cannot be asked of them. Nothing else looks at a vendor.
#pragma once

#include "platform/compiler.hpp"

namespace locum::cpu {

/// The defaults suit most processors.
struct ProcessorTraits {
  /// Whether a core reads memory faster when it prefetches several streams at once.
  bool gains_from_streams = true;
};

/// Those of the processor that this runs on.
inline ProcessorTraits processor_traits() {
  // Since Zen 4, AMD's cores read fastest in one stream, and lose a third of their speed with four.
  return {.gains_from_streams = !os::is_amd_with_avx512()};
}

}  // namespace locum::cpu
