// Powers of vectors of doubles, for Minkowski distances. Included once for each target.
#if defined(LOCUM_MP_POWER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_MP_POWER_INL
#undef LOCUM_MP_POWER_INL
#else
#define LOCUM_MP_POWER_INL
#endif

#include "locum/tasks/elementwise.h"
// This comes after it.
#include "elementwise/real-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

using Doubles = hn::Vec<hn::ScalableTag<double>>;

/// |x|^p, where x and the result are below 2^1020. What would be subnormal is 0, and NaN stays.
HWY_INLINE Doubles raised(Doubles x, double p) {
  using Math = ew::HWY_NAMESPACE::RealMath<double>;
  const Doubles size = hn::Abs(x);
  if (p == 1) return size;
  if (p == 2) return size * size;
  if (p == 3) return size * size * size;
  const Doubles exponent = Math::log(size).real * Math::all(p);
  const auto vanishes = hn::Or(size < Math::all(0x1p-1022), exponent < Math::all(-Math::exp_reach));
  return hn::IfThenZeroElse(vanishes, Math::exponential(exponent).value()) + (size - size);
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
