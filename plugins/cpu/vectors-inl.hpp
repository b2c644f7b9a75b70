// Highway's operations as `hn`, with vectors that can lie in arrays and structs. Included once for
// each target.
#if defined(LOCUM_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_VECTORS_INL
#undef LOCUM_VECTORS_INL
#else
#define LOCUM_VECTORS_INL
#endif

#include <hwy/highway.h>

#if HWY_TARGET == HWY_SVE_256
#include "sized_sve.hpp"
#endif

// A kernel's namespace for a target says `using namespace vectors::HWY_NAMESPACE`.
namespace locum::cpu::vectors::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SVE_256
namespace hn = sized_sve;
#else
namespace hn = hwy::HWY_NAMESPACE;
#endif

constexpr int vector_registers = HWY_ARCH_ARM_A64 || HWY_TARGET <= HWY_AVX3 ? 32 : 16;

}  // namespace locum::cpu::vectors::HWY_NAMESPACE

#endif
