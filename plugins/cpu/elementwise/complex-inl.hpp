// Complex functions of x + iy, with the parts in separate vectors. Included once for each target.
#if defined(LOCUM_EW_COMPLEX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_EW_COMPLEX_INL
#undef LOCUM_EW_COMPLEX_INL
#else
#define LOCUM_EW_COMPLEX_INL
#endif

#include "elementwise/real-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::ew::HWY_NAMESPACE {

template <class T>
struct ComplexMath {
  using R = RealMath<T>;
  using V = typename R::V;
  using Mask = typename R::Mask;
  using Result = typename R::Result;

  static HWY_INLINE V all(double number) { return R::all(number); }
  static HWY_INLINE V norm(V x, V y) { return hn::MulAdd(x, x, y * y); }
  static HWY_INLINE Mask is_zero(V x, V y) { return hn::Or(x, y) == all(0); }

  /// Not fused, so that it commutes and z conj(z) is real.
  static HWY_INLINE Result multiply(V x, V y, V u, V v) {
    const V real = x * u - y * v;
    const V imag = x * v + y * u;
    return {real, imag, hn::Abs(real + imag) <= all(std::numeric_limits<T>::max())};
  }

  static HWY_INLINE Result divide(V x, V y, V u, V v) {
    const V divisor = u * u + v * v;
    const Mask valid = hn::And(R::is_safe(divisor), hn::Or(R::is_safe(norm(x, y)), is_zero(x, y)));
    return {(x * u + y * v) / divisor, (y * u - x * v) / divisor, valid};
  }

  static HWY_INLINE Result abs(V x, V y) {
    const V square = norm(x, y);
    return R::real_result(hn::Sqrt(square), hn::Or(R::is_safe(square), is_zero(x, y)));
  }

  static HWY_INLINE Result arg(V x, V y) {
    return R::real_result(R::atan2(y, x), hn::Or(R::is_safe(norm(x, y)), is_zero(x, y)));
  }

  static HWY_INLINE Result sqrt(V x, V y) {
    const V square = norm(x, y);
    const V larger = hn::Sqrt((hn::Sqrt(square) + hn::Abs(x)) * all(0.5));
    const V smaller = hn::Abs(y) / (larger + larger);
    return {R::by_sign(x, smaller, larger), hn::CopySign(R::by_sign(x, larger, smaller), y),
            R::is_safe(square)};
  }

  static HWY_INLINE Result exp(V x, V y) {
    const Result size = R::exp(x);
    const auto [cosine, sine, valid] = R::cis(y);
    return {size.real * cosine, size.real * sine, hn::And(valid, size.valid)};
  }

  /// |z|^2 - 1 to its own last place, for a point near the unit circle. Nearly all digits may
  /// cancel, so what rounding took from each square is added back.
  static HWY_INLINE V norm_minus_one(V larger, V smaller) {
    const V first = larger * larger - all(1);
    const V second = smaller * smaller;
    return ((first + second) + R::square_error(larger, first + all(1))) +
           R::square_error(smaller, second);
  }

  static HWY_INLINE Result log(V x, V y) {
    const V square = norm(x, y);
    const auto [k, inverse] = R::octave_of(square);
    const V larger = hn::Max(hn::Abs(x), hn::Abs(y));
    const V smaller = hn::Min(hn::Abs(x), hn::Abs(y));
    const V f = hn::IfThenElse(k == all(0), norm_minus_one(larger, smaller),
                               hn::MulSub(square, inverse, all(1)));
    return {R::logarithm(k, f) * all(0.5), R::atan2(y, x, larger, smaller), R::is_safe(square)};
  }

  static HWY_INLINE Result power(V x, V y, V u, V v) {
    const Result logged = log(x, y);
    const Result product = multiply(logged.real, logged.imag, u, v);
    const Result result = exp(product.real, product.imag);
    const Mask valid = hn::And(hn::And(logged.valid, product.valid), result.valid);
    return {result.real, result.imag, hn::AndNot(is_zero(u, v), valid)};
  }

  static HWY_INLINE Result sinh_or_cosh(V x, V y, std::int32_t operation) {
    const auto [cosh, sinh, in_reach] = R::hyperbolic(x);
    const auto [cosine, sine, valid] = R::cis(y);
    const bool odd = operation == LOCUM_EW_SINH;
    return {(odd ? sinh : cosh) * cosine, (odd ? cosh : sinh) * sine, hn::And(in_reach, valid)};
  }

  /// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), with both scaled by 4 e^-2|x|.
  static HWY_INLINE Result tanh(V x, V y) {
    const auto [decayed, less_one, is_number] = R::decay(x);
    const auto [cosine, sine, valid] = R::cis(y);
    const V scaled_cosine = all(4) * decayed * cosine;
    const V divisor = hn::MulAdd(scaled_cosine, cosine, less_one * less_one);
    return {hn::CopySign(hn::MulAdd(less_one, decayed, less_one) / divisor, x),
            scaled_cosine * sine / divisor, hn::And(is_number, valid)};
  }

  /// asin, acos and acosh, from the distances to the branch points, arranged so that nothing
  /// cancels (after Hull, Fairgrieve and Tang).
  static HWY_INLINE Result inverse_sine(V x, V y, std::int32_t operation) {
    const V size = hn::Abs(x);
    const V square = y * y;
    const V far_side = size + all(1);
    const V near_side = hn::Abs(size - all(1));
    const V far = hn::Sqrt(hn::MulAdd(far_side, far_side, square));
    const V near = hn::Sqrt(hn::MulAdd(near_side, near_side, square));
    const V mean = (far + near) * all(0.5);
    const V far_excess = square / (far + far_side);
    const V small = (far_excess + square / (near + near_side)) * all(0.5);
    const V large = (far_excess + (near + near_side)) * all(0.5);
    const Mask inside = size < all(1);
    const V over_one = hn::IfThenElse(inside, small, large);
    const V side = hn::Sqrt(hn::IfThenElse(inside, large, small) * (mean + size));
    const V height = R::log1p(over_one + hn::Sqrt(over_one * (mean + all(1))));
    const bool is_asin = operation == LOCUM_EW_ASIN;
    const V angle = R::atan2(is_asin ? x : side, is_asin ? side : x);
    const Mask valid = hn::And(hn::And(R::is_safe(mean * mean), near > all(0)),
                               hn::Or(R::is_safe(square), y == all(0)));
    if (operation == LOCUM_EW_ACOSH) return {height, hn::CopySign(angle, y), valid};
    return {angle, hn::CopySign(height, is_asin ? y : hn::Neg(y)), valid};
  }

  static HWY_INLINE Result atanh(V x, V y) {
    const V size = hn::Abs(x);
    const V gap = all(1) - size;
    const V distance = norm(gap, y);
    const V real = R::log1p(all(4) * size / distance) * all(0.25);
    const V imag = R::atan2(y + y, hn::NegMulAdd(y, y, gap * (all(1) + size))) * all(0.5);
    return {hn::CopySign(real, x), imag, R::is_safe(distance)};
  }
};

}  // namespace locum::cpu::ew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
