// Real functions of vectors, over the range where they need no special care. Included once for each
// target. Each polynomial interpolates at Chebyshev's nodes, and errs by less than a rounding.
#if defined(LOCUM_EW_REAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_EW_REAL_INL
#undef LOCUM_EW_REAL_INL
#else
#define LOCUM_EW_REAL_INL
#endif

#include "vectors-inl.hpp"

#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::ew::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

template <class T>
struct RealMath {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Mask = hn::Mask<D>;
  using Bits = hn::RebindToUnsigned<D>;
  using Word = hn::TFromD<Bits>;

  static constexpr bool wide = sizeof(T) == 8;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr Word bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr double pi = std::numbers::pi;
  /// Adding this leaves the nearest integer in a sum's lowest bits.
  static constexpr double rounder = wide ? 0x1.8p52 : 0x1.8p23;
  /// e^x is a normal number within this of zero, and rounds to zero below the second.
  static constexpr double exp_reach = wide ? 708 : 87;
  static constexpr double exp_vanishes = wide ? -746 : -104;
  /// Sums of squares between its inverse and it have lost nothing, and leave room for more work.
  static constexpr double safe = wide ? 0x1p900 : 0x1p90;

  /// A value, which is right in the lanes that are `valid`.
  struct Result {
    V real;
    V imag;
    Mask valid;
  };

  static HWY_INLINE V all(double number) { return hn::Set(D(), static_cast<T>(number)); }
  static HWY_INLINE Result real_result(V value, Mask valid) { return {value, value, valid}; }
  static HWY_INLINE Mask everywhere() { return all(0) < all(1); }
  static HWY_INLINE Mask is_safe(V square) {
    return hn::And(square > all(1 / safe), square < all(safe));
  }
  static HWY_INLINE V sign_of(V x) { return hn::And(x, all(-0.0)); }
  /// `yes` where the sign bit is set. Highway's emulation would compare, and so miss -0.
  static HWY_INLINE V by_sign(V x, V yes, V no) {
    return hn::IfNegativeThenElse(HWY_TARGET >= HWY_EMU128 ? hn::CopySign(all(1), x) : x, yes, no);
  }
  template <int Count>
  static HWY_INLINE V shifted_left(V x) {
    return hn::BitCast(D(), hn::ShiftLeft<Count>(hn::BitCast(Bits(), x)));
  }

  /// x^2 - `rounded` exactly, where `rounded` is within a unit in the last place of x^2.
  static HWY_INLINE V square_error(V x, V rounded) {
#if HWY_NATIVE_FMA
    return hn::MulSub(x, x, rounded);
#else
    // Dekker's product: the halves of x multiply exactly.
    const V spread = x * all(wide ? 0x1p27 + 1 : 0x1p12 + 1);
    const V high = spread - (spread - x);
    const V low = x - high;
    return ((high * high - rounded) + (high + high) * low) + low * low;
#endif
  }

  /// Coefficients from the highest power down. Even and odd powers make two chains, which overlap.
  template <std::size_t Count>
  static HWY_INLINE V polynomial(V x, const double (&coefficients)[Count]) {
    const V square = x * x;
    const V step = Count > 5 ? square : x;
    constexpr std::size_t chains = Count > 5 ? 2 : 1;
    V sums[2] = {all(coefficients[0]), all(coefficients[1])};
#pragma GCC unroll 16
    for (std::size_t k = chains; k < Count; ++k) {
      sums[k % chains] = hn::MulAdd(sums[k % chains], step, all(coefficients[k]));
    }
    return chains == 1 ? sums[0] : hn::MulAdd(sums[Count % 2], x, sums[(Count - 1) % 2]);
  }

  /// e^x is `scale` (1 + `rest`).
  struct Exponential {
    V scale;
    V rest;

    HWY_INLINE V value() const { return hn::MulAdd(scale, rest, scale); }
    HWY_INLINE V minus_one() const { return hn::MulAdd(scale, rest, scale - all(1)); }
  };

  static HWY_INLINE Exponential exponential(V x) {
    const V shifted = hn::MulAdd(x, all(std::numbers::log2e), all(rounder + bias));
    const V k = shifted - all(rounder + bias);
    V r = hn::NegMulAdd(k, all(wide ? 0x1.62e42ffp-1 : 0x1.62e4p-1), x);
    r = hn::NegMulAdd(k, all(wide ? -0x1.718432a1b0e26p-35 : 0x1.7f7d1cp-20), r);
    const V tail =
        wide ? polynomial(r, {2.5100472505694996e-08, 2.7620201591031547e-07,
                              2.7557268276905696e-06, 2.4801521057868204e-05,
                              0.00019841269863171557, 0.0013888888917367081, 0.008333333333330039,
                              0.041666666666623824, 0.16666666666666669, 0.5000000000000001})
             : polynomial(r, {0.00139262508, 0.00836323288, 0.0416665542, 0.166665767, 0.5});
    return {shifted_left<fraction_bits>(shifted), hn::MulAdd(r * r, tail, r)};
  }

  /// The cosine and the sine, each to its own last place.
  static HWY_INLINE Result cis(V angle) {
    const V x = hn::Abs(angle);
    const V shifted = hn::MulAdd(x, all(2 / pi), all(rounder));
    const V k = shifted - all(rounder);
#if HWY_NATIVE_FMA
    V r = hn::NegMulAdd(k, all(wide ? 0x1.921fb54442d18p0 : 0x1.921fb6p0), x);
    r = hn::NegMulAdd(k, all(wide ? 0x1.1a62633145c07p-54 : -0x1.777a5cp-25), r);
    r = hn::NegMulAdd(k, all(wide ? -0x1.f1976b7ed8fbcp-110 : -0x1.ee59dap-50), r);
    const Mask valid = x < all(wide ? 0x1p40 : 0x1p16);
#else
    // Products are exact only with short parts of pi / 2, and those run out close to a zero.
    V r = hn::NegMulAdd(k, all(wide ? 0x1.921fb544p0 : 0x1.922p0), x);
    r = hn::NegMulAdd(k, all(wide ? 0x1.0b4611a6p-34 : -0x1.2aep-18), r);
    r = hn::NegMulAdd(k, all(wide ? 0x1.3198a2e037073p-69 : -0x1.de973ep-31), r);
    const Mask valid =
        hn::And(x < all(wide ? 0x1p20 : 0x1p12), hn::Abs(r) >= k * all(wide ? 0x1p-64 : 0x1p-27));
#endif
    const V z = r * r;
    const V odd =
        wide ? polynomial(z, {1.5915309183057952e-10, -2.5051092308431318e-08, 2.7557315910939e-06,
                              -0.00019841269836385435, 0.0083333333333307, -0.16666666666666666})
             : polynomial(z, {-0.000195828307, 0.00833272461, -0.166666645});
    const V even = wide ? polynomial(z, {-1.1380868171449914e-11, 2.0876121534608454e-09,
                                         -2.7557317151858866e-07, 2.480158729853226e-05,
                                         -0.0013888888888887241, 0.041666666666666664, -0.5})
                        : polynomial(z, {2.45428711e-05, -0.00138882793, 0.0416666645, -0.5});
    const V sine = hn::MulAdd(r * z, odd, r);
    const V cosine = hn::MulAdd(z, even, all(1));
    // The two lowest bits of k, each moved to the sign, give the quadrant.
    const V quarter = shifted_left<8 * sizeof(T) - 1>(shifted);
    const V half = sign_of(shifted_left<8 * sizeof(T) - 2>(shifted));
    return {hn::Xor(by_sign(quarter, sine, cosine), hn::Xor(half, quarter)),
            hn::Xor(by_sign(quarter, cosine, sine), hn::Xor(half, sign_of(angle))), valid};
  }

  /// 2^-k, where x is within a factor of sqrt(2) of 2^k.
  struct Octave {
    V k;
    V inverse;
  };

  static HWY_INLINE Octave octave_of(V x) {
    constexpr auto lift = static_cast<Word>((2 - std::numbers::sqrt2) * (Word{1} << fraction_bits));
    const auto exponent =
        hn::ShiftRight<fraction_bits>(hn::BitCast(Bits(), x) + hn::Set(Bits(), lift));
    const auto negated = hn::Set(Bits(), 2 * bias) - exponent;
    return {hn::Or(hn::BitCast(D(), exponent), all(rounder)) - all(rounder + bias),
            hn::BitCast(D(), hn::ShiftLeft<fraction_bits>(negated))};
  }

  /// log(2^k (1 + f))
  static HWY_INLINE V logarithm(V k, V f) {
    const V s = f / (all(2) + f);
    const V z = s * s;
    const V series =
        wide ? polynomial(z, {0.14617807153417325, 0.15331611722055008, 0.1818289243253687,
                              0.22222211089379496, 0.28571428626253836, 0.3999999999989889,
                              0.666666666666667})
             : polynomial(z, {0.295809859, 0.399887577, 0.666666851});
    return hn::MulAdd(k, all(std::numbers::ln2), hn::NegMulAdd(s, hn::NegMulAdd(z, series, f), f));
  }

  /// For x from near -1 to `safe`.
  static HWY_INLINE V log1p(V x) {
    const auto [k, inverse] = octave_of(all(1) + x);
    return logarithm(k, hn::MulAdd(x, inverse, inverse - all(1)));
  }

  /// For x and y whose sum does not overflow.
  static HWY_INLINE V atan2(V y, V x) {
    const Mask steep = hn::Abs(y) > hn::Abs(x);
    // Not by Max and Min, which may drop a NaN.
    return atan2(y, x, hn::Abs(hn::IfThenElse(steep, y, x)), hn::Abs(hn::IfThenElse(steep, x, y)));
  }

  /// The same, given the larger and the smaller of |x| and |y|.
  static HWY_INLINE V atan2(V y, V x, V larger, V smaller) {
    const Mask steep = hn::Abs(y) > hn::Abs(x);
    // Past 22.5 degrees, the angle is measured from the diagonal.
    const Mask diagonal = smaller > larger * all(std::numbers::sqrt2 - 1);
    const V run = larger + hn::IfThenElseZero(diagonal, smaller);
    const V t = (smaller - hn::IfThenElseZero(diagonal, larger)) /
                hn::IfThenElse(run == all(0), all(1), run);
    const V z = t * t;
    const V series =
        wide ? polynomial(z, {-0.019162068915902577, 0.03921955253255129, -0.05085030492810941,
                              0.058580687568615106, -0.06664502215671447, 0.07692182535116648,
                              -0.09090904549884611, 0.11111111014561013, -0.14285714284657894,
                              0.1999999999999548, -0.3333333333333333})
             : polynomial(z, {-0.0644983522, 0.107430997, -0.142638971, 0.199995388, -0.333333318});
    V angle = hn::MulAdd(t * z, series, t) + hn::IfThenElseZero(diagonal, all(pi / 4));
    angle = hn::IfThenElse(steep, all(pi / 2) - angle, angle);
    return hn::CopySign(by_sign(x, all(pi) - angle, angle), y);
  }

  static HWY_INLINE Result exp(V x) {
    const Mask vanishes = x < all(exp_vanishes);
    return real_result(hn::IfThenZeroElse(vanishes, exponential(x).value()),
                       hn::Or(vanishes, hn::Abs(x) < all(exp_reach)));
  }

  static HWY_INLINE Result log(V x) {
    const auto [k, inverse] = octave_of(x);
    const Mask valid = hn::And(x >= all(std::numeric_limits<T>::min()),
                               x < all(std::numeric_limits<T>::max() / 8));
    return real_result(logarithm(k, hn::MulSub(x, inverse, all(1))), valid);
  }

  /// Near a whole number it is left to the C library, so that log10(1000) is 3.
  static HWY_INLINE Result log_in_base(V x, std::int32_t operation) {
    const Result natural = log(x);
    const V value =
        natural.real * all(operation == LOCUM_EW_LOG2 ? std::numbers::log2e : std::numbers::log10e);
    const V fraction = hn::Abs(value - (value + all(rounder) - all(rounder)));
    const V rounding = hn::Abs(value) * all(8 * std::numeric_limits<T>::epsilon());
    return real_result(value, hn::And(natural.valid, fraction >= rounding));
  }

  static HWY_INLINE Result log_of_one_plus(V x) {
    return real_result(hn::CopySign(log1p(x), x), hn::And(x > all(-0.99), x < all(safe)));
  }

  static HWY_INLINE Result expm1(V x) {
    return real_result(hn::CopySign(exponential(x).minus_one(), x), hn::Abs(x) < all(exp_reach));
  }

  /// cosh x and sinh x.
  static HWY_INLINE Result hyperbolic(V x) {
    const Exponential growth = exponential(hn::Abs(x));
    const V less_one = growth.minus_one();
    const V fraction = less_one / growth.value();
    return {hn::MulAdd(less_one * all(0.5), fraction, all(1)),
            hn::CopySign((less_one + fraction) * all(0.5), x), hn::Abs(x) < all(exp_reach)};
  }

  /// e^-2|x|, and that less one. Right for all but NaN.
  static HWY_INLINE Result decay(V x) {
    const V power = hn::Abs(x) * all(-2);
    const Mask vanishes = power < all(-exp_reach);
    const Exponential decayed = exponential(hn::IfThenElse(vanishes, all(-exp_reach), power));
    return {hn::IfThenZeroElse(vanishes, decayed.value()), decayed.minus_one(),
            hn::Not(hn::IsNaN(x))};
  }

  static HWY_INLINE Result circular(V x, std::int32_t operation) {
    const auto [cosine, sine, valid] = cis(x);
    if (operation == LOCUM_EW_TAN) return real_result(sine / cosine, valid);
    return real_result(operation == LOCUM_EW_SIN ? sine : cosine, valid);
  }

  static HWY_INLINE Result sinh_or_cosh(V x, std::int32_t operation) {
    const auto [cosh, sinh, valid] = hyperbolic(x);
    return real_result(operation == LOCUM_EW_SINH ? sinh : cosh, valid);
  }

  static HWY_INLINE Result tanh(V x) {
    const auto [decayed, less_one, valid] = decay(x);
    return real_result(hn::CopySign(less_one / (all(1) + decayed), x), valid);
  }

  static HWY_INLINE Result inverse_circular(V x, std::int32_t operation) {
    const bool is_atan = operation == LOCUM_EW_ATAN;
    const bool is_acos = operation == LOCUM_EW_ACOS;
    const V side = is_atan ? all(1) : hn::Sqrt((all(1) - x) * (all(1) + x));
    return real_result(atan2(is_acos ? side : x, is_acos ? x : side), hn::Abs(x) < all(safe));
  }

  static HWY_INLINE Result inverse_hyperbolic(V x, std::int32_t operation) {
    const V size = hn::Abs(x);
    V excess = (size + size) / (all(1) - size);
    Mask valid = size < all(1);
    if (operation == LOCUM_EW_ASINH) {
      excess = size + x * x / (all(1) + hn::Sqrt(hn::MulAdd(x, x, all(1))));
      valid = x * x < all(safe);
    } else if (operation == LOCUM_EW_ACOSH) {
      excess = x - all(1) + hn::Sqrt((x - all(1)) * (x + all(1)));
      valid = hn::And(x >= all(1), x * x < all(safe));
    }
    const V value = log1p(excess) * all(operation == LOCUM_EW_ATANH ? 0.5 : 1);
    return real_result(hn::CopySign(value, x), valid);
  }
};

}  // namespace locum::cpu::ew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
