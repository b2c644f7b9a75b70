// Recomputes single elements of a product, and compares a result with them.
#include "gemm/reference.hpp"

#include <cmath>
#include <limits>

#include "locum/text.hpp"
#include "random.hpp"

namespace locum::matmul {
namespace {

using Complex = std::complex<double>;
using detail::concat;

template <class T>
Complex load(const ArrayView& view, const Place& place) {
  const Dims& strides = view.strides();
  return static_cast<const T*>(
      view.data())[place.matrix * strides[0] + place.row * strides[1] + place.column * strides[2]];
}

double magnitude(Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }

template <class T>
Expected reference_as(const Product& product, const Place& place) {
  const auto [alpha, beta, conjugate_a, conjugate_b] = product.factors;
  const std::int64_t depth = product.a.shape()[2];
  Complex sum = 0;
  double terms = 0;     // The sum of the terms' magnitudes,
  double operands = 0;  // and that of their factors'.
  for (std::int64_t p = 0; p < depth; ++p) {
    const Complex a = load<T>(product.a, {place.matrix, place.row, p});
    const Complex b = load<T>(product.b, {place.matrix, p, place.column});
    sum += (conjugate_a ? std::conj(a) : a) * (conjugate_b ? std::conj(b) : b);
    terms += magnitude(a) * magnitude(b);
    operands += magnitude(a) + magnitude(b);
  }
  const Complex old = beta == 0.0 ? 0 : load<T>(product.old_c.value_or(product.c), place);

  // A device may add in any order, apply alpha at any point, and flush any subnormal to zero.
  using Limits = std::numeric_limits<decltype(std::real(T{}))>;
  const auto steps = static_cast<double>(depth + 8);
  const double scaled_old = magnitude(beta) * magnitude(old);
  const double largest = (1 + magnitude(alpha)) * (terms + operands) + scaled_old;
  const double rounding =
      std::expm1(2 * steps * Limits::epsilon()) * (magnitude(alpha) * terms + scaled_old);
  const double flushed =
      ((1 + magnitude(alpha)) * (operands + steps) + terms + magnitude(beta) + magnitude(old)) *
      Limits::min() * 8;
  const bool finite = largest + rounding < Limits::max() / 4;
  return {alpha * sum + beta * old,
          finite ? rounding + flushed : std::numeric_limits<double>::infinity()};
}

std::string text_of(Complex value, DType type) {
  return is_complex(type) ? concat('(', value.real(), ", ", value.imag(), ')')
                          : concat(value.real());
}

/// Small results are checked whole. Larger ones are checked at their corners, and then at random.
Place place_to_check(std::int64_t turn, bool whole, const Dims& shape, detail::Random& random) {
  if (whole) return {turn / shape[2] / shape[1], turn / shape[2] % shape[1], turn % shape[2]};
  const bool corner = turn < 8 && turn % 2 == 1;
  if (!corner) return {random.below(shape[0]), random.below(shape[1]), random.below(shape[2])};
  const std::int64_t low = turn / 2 % 2;
  const std::int64_t left = turn / 4;
  return {(1 - left) * (shape[0] - 1), (1 - low) * (shape[1] - 1), (1 - left) * (shape[2] - 1)};
}

}  // namespace

Expected reference(const Product& product, const Place& place) {
  return with_floating_type(product.c.dtype(),
                            [&]<class T>(T) { return reference_as<T>(product, place); });
}

Complex element(const ArrayView& view, const Place& place) {
  return with_floating_type(view.dtype(), [&]<class T>(T) { return load<T>(view, place); });
}

Fault compare(const ArrayView& result, const Place& place, const Expected& expected) {
  const Complex found = element(result, place);
  if (std::isinf(expected.tolerance) || magnitude(found - expected.value) <= expected.tolerance) {
    return std::nullopt;
  }
  return concat("element (", place.row, ", ", place.column, ") of matrix ", place.matrix, " is ",
                text_of(found, result.dtype()), ", not ", text_of(expected.value, result.dtype()));
}

Fault spot_check(const Product& product, const ArrayView& result, const Sample& sample) {
  constexpr double least_effort = 20'000;
  // A column's elements each miss the cache and, in a large matrix, the address translation too.
  const double effort_per_term = product.a.size() + product.b.size() > (1 << 24) ? 100 : 16;
  const double each = effort_per_term * static_cast<double>(product.a.shape()[2] + 8);
  detail::Random random(sample.seed);
  // Rounded up or down at random, so that even an element that costs more than the effort is
  // sometimes checked.
  const double afforded = (least_effort + sample.effort) / each + (random.signed_unit() + 1) / 2;
  const bool whole = afforded >= static_cast<double>(result.size());
  const std::int64_t count = whole ? result.size() : static_cast<std::int64_t>(afforded);
  for (std::int64_t turn = 0; turn < count; ++turn) {
    const Place place = place_to_check(turn, whole, result.shape(), random);
    if (Fault fault = compare(result, place, reference(product, place))) return fault;
  }
  return std::nullopt;
}

}  // namespace locum::matmul
