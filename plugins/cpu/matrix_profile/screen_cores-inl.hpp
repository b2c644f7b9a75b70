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

#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
/// Coefficients as they are multiplied. These processors take two of 16 bits in the time of a
/// float.
struct Words {
  using D = hn::ScalableTag<std::int32_t>;

  static std::int64_t count(std::int64_t depth) { return (depth + 1) / 2; }
  template <class F>
  static HWY_INLINE void pack(F f, std::int64_t depth, Table<float> values) {
    const hn::RebindToSigned<F> whole;
    const auto narrow = [&](std::int64_t t) HWY_ATTR {
      const auto value = t < depth ? hn::LoadU(f, values[t]) : hn::Zero(f);
      const auto held = hn::Min(hn::Max(value, hn::Set(f, -1)), hn::Set(f, 1));
      return hn::NearestInt(held * hn::Set(f, one));
    };
    for (std::int64_t t = 0; t < depth; t += 2) {
      const auto word =
          hn::Or(hn::And(narrow(t), hn::Set(whole, 0xFFFF)), hn::ShiftLeft<16>(narrow(t + 1)));
      hn::StoreU(hn::BitCast(f, word), f, values[t / 2]);
    }
  }
  /// For the rounding of both sides' coefficients.
  static float margin(std::int64_t depth) {
    return 1.1F * std::sqrt(static_cast<float>(depth)) / one;
  }
  static float doubt(float value) {
    return std::bit_cast<float>(scaled(std::clamp(value, -0.95F, 1.5F)));
  }
  static std::int32_t limit(float value) { return scaled(std::clamp(value, -1.99F, 1.9F)); }
  template <bool Vnni>
  static HWY_INLINE hn::Vec<D> multiply_add(hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> sum) {
#if HWY_TARGET == HWY_AVX3 && !HWY_COMPILER_MSVC
    // Highway has this only in a target of its own, which would compile every kernel once more.
    if constexpr (Vnni) {
      asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
      return sum;
    }
#endif
    const hn::ScalableTag<std::int16_t> halves;
    auto unused = hn::Zero(D());
    sum = hn::ReorderWidenMulAccumulate(D(), hn::BitCast(halves, a), hn::BitCast(halves, b), sum,
                                        unused);
    return hn::RearrangeToOddPlusEven(sum, unused);
  }

 private:
  static constexpr float one = 32767;
  static std::int32_t scaled(float value) { return static_cast<std::int32_t>(value * one * one); }
};
#else
struct Words {
  using D = hn::ScalableTag<float>;

  static std::int64_t count(std::int64_t depth) { return depth; }
  template <class F>
  static void pack(F, std::int64_t, Table<float>) {}
  static float margin(std::int64_t) { return 0; }
  static float doubt(float value) { return value; }
  static float limit(float value) { return value; }
  template <bool>
  static HWY_INLINE hn::Vec<D> multiply_add(hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> sum) {
    return hn::MulAdd(a, b, sum);
  }
};
#endif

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
  V odd = hn::Zero(d);
  for (std::int64_t k = length % 2; k < length; k += 2) {
    sum += hn::LoadU(d, samples + k) - pivot;
    odd += hn::LoadU(d, samples + k + 1) - pivot;
  }
  const V centre = pivot + (sum + odd) / all(size);

  V squares = sum = hn::Zero(d);
  V explained = hn::Zero(d);
  for (std::int64_t segment = 0, k = 0; segment < screen.segments; ++segment) {
    const auto [end, weight] = screen.cuts[segment];
    V part = hn::Zero(d);
    V part_squares = hn::Zero(d);
    for (; k < end; ++k) {
      const V x = hn::LoadU(d, samples + k) - centre;
      part += x;
      part_squares = hn::MulAdd(x, x, part_squares);
    }
    sum += part;
    squares += part_squares;
    hn::StoreU(part * all(weight), d, out.coefficients[segment]);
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
  Words::pack(d, screen.depth(), out.coefficients);
  hn::StoreU(centre + sum / all(size), d, out.centre);
  hn::StoreU(hn::IfThenElseZero(known, inverse), d, out.inverse);
  hn::StoreU(hn::IfThenElse(known, doubt, all(Screen::unknown)), d, out.doubt);
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
