// A product as the CPU sees it. R is float or double, and a complex element is two of them.
#pragma once

#include <complex>
#include <cstdint>

namespace locum::cpu::matmul {

using Index = std::int64_t;

constexpr Index divide_up(Index total, Index each) { return (total + each - 1) / each; }
constexpr Index round_up(Index total, Index unit) { return divide_up(total, unit) * unit; }

/// Strides count reals.
template <class R>
struct Matrix {
  R* data;
  Index row;
  Index column;

  R* at(Index i, Index j) const { return data + i * row + j * column; }
  Matrix from(Index i, Index j) const { return {at(i, j), row, column}; }
  Matrix transposed() const { return {data, column, row}; }
};

/// How sums of products become elements of C.
template <class R>
struct Scale {
  Index parts;  ///< Reals in an element.
  std::complex<R> alpha;
  std::complex<R> beta;
  R sign_a;  ///< Of the imaginary parts: -1 to conjugate.
  R sign_b;

  /// A real factor scales each part alone, so that 1 leaves an infinity as it is.
  static std::complex<R> times(std::complex<R> factor, R re, R im) {
    if (factor.imag() == 0) return {factor.real() * re, factor.real() * im};
    return {factor.real() * re - factor.imag() * im, factor.real() * im + factor.imag() * re};
  }

  void put(R re, R im, R* c) const {
    std::complex<R> value = times(alpha, re, im);
    if (beta != R(0)) value += times(beta, c[0], c[parts - 1]);
    c[parts - 1] = value.imag();
    c[0] = value.real();
  }
};

template <class R>
struct Product {
  Index m;
  Index n;
  Index k;
  Matrix<const R> a;
  Matrix<const R> b;
  Matrix<R> c;
  Scale<R> scale;
};

}  // namespace locum::cpu::matmul
