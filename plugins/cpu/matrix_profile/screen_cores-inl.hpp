// Describes cores by their coefficients. Included once for each target.
#if defined(LOCUM_SCREEN_CORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_SCREEN_CORES_INL
#undef LOCUM_SCREEN_CORES_INL
#else
#define LOCUM_SCREEN_CORES_INL
#endif

#include "matrix_profile/screen.hpp"
#include "vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

/// Where the description of a vector of cores goes.
struct CoreTables {
  float* centre;
  float* inverse;
  float* doubt;
  Table<float> coefficients;
};

/// Describes the cores that start at each lane's sample.
template <class D>
HWY_INLINE void describe_cores(D d, const Screen& screen, const float* samples,
                               const CoreTables& out) {
  using V = hn::Vec<D>;
  const std::int64_t length = screen.core_length();
  const auto size = static_cast<float>(length);
  const auto all = [&](float value) HWY_ATTR { return hn::Set(d, value); };
  const V pivot = hn::LoadU(d, samples);
  V sum = hn::Zero(d);
  for (std::int64_t k = 1; k < length; ++k) sum += hn::LoadU(d, samples + k) - pivot;
  const V centre = pivot + sum / all(size);

  V squares = sum = hn::Zero(d);
  V explained = hn::Zero(d);
  for (std::int64_t segment = 0, k = 0; segment < screen.segments; ++segment) {
    const std::int64_t end = (segment + 1) * length / screen.segments;
    const V weight = all(1 / std::sqrt(static_cast<float>(end - k)));
    V part = hn::Zero(d);
    V part_squares = hn::Zero(d);
    for (; k < end; ++k) {
      const V x = hn::LoadU(d, samples + k) - centre;
      part += x;
      part_squares = hn::MulAdd(x, x, part_squares);
    }
    sum += part;
    squares += part_squares;
    hn::StoreU(part * weight, d, out.coefficients[segment]);
  }

  const float rounding = (size + 80) * unit_roundoff;
  const V inverse = all(1) / hn::Sqrt(hn::Max(squares, all(0x1p-110F)));
  const V offset = hn::Abs(sum) / all(size) + hn::Abs(centre) * all(unit_roundoff);
  const V doubt = all(4 * rounding) + all(2 * std::sqrt(size)) * offset * inverse;
  const auto known = hn::And(squares > all(0x1p-110F), doubt < all(0.125F));
  for (std::int64_t segment = 0; segment < screen.segments; ++segment) {
    const V value = hn::IfThenElseZero(known, hn::LoadU(d, out.coefficients[segment]) * inverse);
    hn::StoreU(value, d, out.coefficients[segment]);
    explained = hn::MulAdd(value, value, explained);
  }
  const V rest = hn::Sqrt(hn::Max(all(1) - explained, hn::Zero(d)) + all(4 * rounding));
  hn::StoreU(hn::IfThenElseZero(known, rest), d, out.coefficients[screen.segments]);
  hn::StoreU(centre + sum / all(size), d, out.centre);
  hn::StoreU(hn::IfThenElseZero(known, inverse), d, out.inverse);
  hn::StoreU(hn::IfThenElse(known, doubt, all(Screen::unknown)), d, out.doubt);
}


}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
