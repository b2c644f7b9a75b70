// Reads, merges and finishes the states of pieces.
#include "reduce/state.hpp"

#include <cmath>
#include <cstring>
#include <utility>

namespace locum::reduction {
namespace {

using Complex = std::complex<double>;

constexpr double scale = LOCUM_REDUCE_SCALE;

template <class T>
T first_bytes(std::uint64_t word) {
  T value;
  std::memcpy(&value, &word, sizeof value);
  return value;
}

double squared(Complex z) { return z.real() * z.real() + z.imag() * z.imag(); }

Complex times_power_of_two(Complex z, std::int64_t exponent) {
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
  left.value = times_power_of_two(product, -exponent);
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

/// Adds one part of two sums in T, and scales it down if it would overflow.
template <class T>
double add_part(double a, bool& scaled, double b, bool b_scaled) {
  const T sum = static_cast<T>(a) + static_cast<T>(b);
  if (!scaled && !b_scaled && std::isfinite(sum)) return sum;
  const auto down = [](double value, bool already) {
    return static_cast<T>(already ? value : value / scale);
  };
  return down(a, std::exchange(scaled, true)) + down(b, b_scaled);
}

void merge_sums(const Problem& problem, State& left, const State& right) {
  const auto add = is_single(problem.work) ? add_part<float> : add_part<double>;
  left.whole += right.whole;
  left.bits += right.bits;
  left.value = {add(left.value.real(), left.scaled[0], right.value.real(), right.scaled[0]),
                add(left.value.imag(), left.scaled[1], right.value.imag(), right.scaled[1])};
}

State scaled_moments(State state) {
  if (std::exchange(state.scaled[0], true)) return state;
  state.value /= scale;
  state.rest /= scale;
  state.squares = state.squares / scale / scale;
  return state;
}

/// Chan's update. The mean stays in two parts, so an offset costs no digits.
State joined_moments(State left, const State& right) {
  const Complex step = (right.value - left.value) + (right.rest - left.rest);
  const double share =
      static_cast<double>(right.whole) / static_cast<double>(left.whole + right.whole);
  left.squares += right.squares + squared(step) * share * static_cast<double>(left.whole);
  left.rest += step * share;
  left.whole += right.whole;
  return left;
}

State merged_moments(const State& left, const State& right) {
  if (left.whole == 0 || right.whole == 0) return left.whole == 0 ? right : left;
  if (!left.scaled[0] && !right.scaled[0]) {
    const State plain = joined_moments(left, right);
    if (std::isfinite(plain.squares)) return plain;
  }
  return joined_moments(scaled_moments(left), scaled_moments(right));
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
  if (problem.fold == Fold::sum || problem.fold == Fold::dot || problem.fold == Fold::moments) {
    state.scaled = {(state.whole & LOCUM_REDUCE_SCALED) != 0,
                    (state.whole & LOCUM_REDUCE_SCALED_IMAG) != 0};
    state.whole &= ~(LOCUM_REDUCE_SCALED | LOCUM_REDUCE_SCALED_IMAG);
  }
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
      return merge_sums(problem, left, right);
    case Fold::prod:
      left.bits *= right.bits;
      if (!is_integer(problem.work)) merge_products(problem, left, right);
      return;
    case Fold::extreme:
      if (beats(problem, right, left)) left = {length + right.whole, right.bits, right.value};
      return;
    case Fold::moments:
      left = merged_moments(left, right);
      return;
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
    result = times_power_of_two(result, state.whole);
  } else if (problem.fold == Fold::moments) {
    result = state.squares / std::max(count - static_cast<double>(problem.ddof), 0.0);
  } else if (problem.fold == Fold::squares) {
    result = result.real() * std::sqrt(state.squares);
  }
  if (problem.reduction == Reduction::std) result = std::sqrt(result.real());
  const double unit = problem.reduction == Reduction::var ? scale * scale : scale;
  result = {result.real() * (state.scaled[0] ? unit : 1),
            result.imag() * (state.scaled[1] ? unit : 1)};
  return scalar_of(problem.result, result);
}

}  // namespace locum::reduction
