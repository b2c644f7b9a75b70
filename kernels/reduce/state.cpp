#include "reduce/state.hpp"

#include <cmath>
#include <cstring>

namespace locum::reduction {
namespace {

using Complex = std::complex<double>;

template <class T>
T first_bytes(std::uint64_t word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

double squared(Complex z) { return z.real() * z.real() + z.imag() * z.imag(); }

Complex scaled(Complex z, std::int64_t exponent) {
  const auto held = static_cast<int>(std::clamp<std::int64_t>(exponent, -9999, 9999));
  return {std::ldexp(z.real(), held), std::ldexp(z.imag(), held)};
}

void merge_products(const Problem& problem, State& left, const State& right) {
  const Complex a = left.value;
  const Complex b = right.value;
  const Complex product = is_complex(problem.work)
                              ? Complex(a.real() * b.real() - a.imag() * b.imag(),
                                        a.real() * b.imag() + a.imag() * b.real())
                              : a.real() * b.real();
  const double size = std::max(std::abs(product.real()), std::abs(product.imag()));
  const int exponent = std::isnormal(size) ? std::ilogb(size) : 0;
  left.value = scaled(product, -exponent);
  left.whole += right.whole + exponent;
}

bool beats(const Problem& problem, const State& right, const State& left) {
  const bool right_nan = std::isnan(right.value.real());
  const bool left_nan = std::isnan(left.value.real());
  if (right_nan || left_nan) return problem.skip_nan ? !right_nan : !left_nan;
  return with_type(problem.work, [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      const T a = first_bytes<T>(left.bits);
      const T b = first_bytes<T>(right.bits);
      return problem.wants_largest() ? b > a : b < a;
    }
    return false;
  });
}

/// Chan's update. The mean stays in two parts, so an offset costs no digits.
void merge_moments(State& left, const State& right) {
  if (right.whole == 0) return;
  if (left.whole == 0) {
    left = right;
    return;
  }
  const Complex step = (right.value - left.value) + (right.rest - left.rest);
  const double share =
      static_cast<double>(right.whole) / static_cast<double>(left.whole + right.whole);
  left.squares += right.squares + squared(step) * share * static_cast<double>(left.whole);
  left.rest += step * share;
  left.whole += right.whole;
}

void merge_squares(State& left, const State& right) {
  const double unit = std::max(left.value.real(), right.value.real());
  const double a = left.value.real() / unit;
  const double b = right.value.real() / unit;
  left.squares = left.squares * a * a + right.squares * b * b;
  left.value = unit;
}

}  // namespace

State read_state(const Problem& problem, const std::uint64_t* words) {
  State state{static_cast<std::int64_t>(words[LOCUM_REDUCE_WHOLE]), words[LOCUM_REDUCE_VALUE]};
  if (is_integer(problem.work)) return state;
  const auto real = [&](int word) -> double {
    return is_single(problem.work) ? first_bytes<float>(words[word])
                                   : first_bytes<double>(words[word]);
  };
  const bool pair = is_complex(problem.work) && problem.fold != Fold::squares;
  state.value = {real(LOCUM_REDUCE_VALUE), pair ? real(LOCUM_REDUCE_VALUE_IMAG) : 0};
  if (problem.fold == Fold::moments) {
    state.rest = {real(LOCUM_REDUCE_REST), pair ? real(LOCUM_REDUCE_REST_IMAG) : 0};
  }
  if (problem.fold == Fold::moments || problem.fold == Fold::squares) {
    state.squares = real(LOCUM_REDUCE_SQUARES);
  }
  return state;
}

void merge(const Problem& problem, State& left, std::int64_t length, const State& right) {
  switch (problem.fold) {
    case Fold::sum:
    case Fold::dot:
      left.whole += right.whole;
      left.bits += right.bits;
      left.value = is_single(problem.work)
                       ? Complex(std::complex<float>(left.value) + std::complex<float>(right.value))
                       : left.value + right.value;
      return;
    case Fold::prod:
      left.bits *= right.bits;
      if (!is_integer(problem.work)) merge_products(problem, left, right);
      return;
    case Fold::extreme:
      if (beats(problem, right, left)) left = {length + right.whole, right.bits, right.value};
      return;
    case Fold::moments:
      return merge_moments(left, right);
    case Fold::squares:
      return merge_squares(left, right);
  }
}

Scalar finish(const Problem& problem, const State& state) {
  if (problem.wants_index()) {
    const bool none = problem.skip_nan && std::isnan(state.value.real());
    return scalar_of(static_cast<std::uint64_t>(none ? -1 : state.whole));
  }
  if (is_integer(problem.result) || problem.fold == Fold::extreme) return scalar_of(state.bits);
  const auto count = static_cast<double>(state.whole);
  Complex result = state.value;
  if (problem.reduction == Reduction::mean) {
    if (is_integer(problem.work))
      result = static_cast<double>(first_bytes<std::int64_t>(state.bits));
    result = {result.real() / count, result.imag() / count};
  } else if (problem.fold == Fold::prod) {
    result = scaled(result, state.whole);
  } else if (problem.fold == Fold::moments) {
    result = state.squares / std::max(count - static_cast<double>(problem.ddof), 0.0);
  } else if (problem.fold == Fold::squares) {
    result = result.real() * std::sqrt(state.squares);
  }
  return scalar_of(problem.result, result);
}

}  // namespace locum::reduction
