#include "loops.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "platform/compiler.hpp"

namespace locum::cblas {
namespace {

template <class Real>
struct Number;
template <>
struct Number<float> {
  using Vector = os::FourFloats;
};
template <>
struct Number<double> {
  using Vector = os::TwoDoubles;
};

template <class Vector, class Real>
LOCUM_ALWAYS_INLINE void add_multiple(Vector& sum, const Vector& terms, Real factor) {
  if constexpr (std::is_class_v<Vector>) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += terms[i] * factor;
  } else {
    sum += terms * factor;
  }
}

/// An element is `Parts` numbers, since std::complex's product is slow to check for NaN.
template <class Real, int Parts>
struct Loops {
  using Vector = typename Number<Real>::Vector;
  static constexpr int lanes = sizeof(Vector) / sizeof(Real);
  // A tile's sums fill eight vector registers, which every processor can spare.
  static constexpr int most_rows = 2 * lanes / Parts;
  static constexpr int most_columns = 4 / Parts;

  template <int Rows>
  using Column = std::array<Vector, (Rows * Parts + lanes - 1) / lanes>;
  /// A column of A times the real part of B's element, and times its imaginary part.
  template <int Rows>
  using Sums = std::array<Column<Rows>, Parts>;

  static Real* at(const Matrix& it, std::int64_t i, std::int64_t j) {
    return static_cast<Real*>(const_cast<void*>(it.data)) +
           (i * it.row_step + j * it.column_step) * Parts;
  }

  /// Vector `Index` of a column of `Rows`, with zeros past its end.
  template <int Rows, int Index>
  LOCUM_ALWAYS_INLINE static Vector load(const Real* column, std::int64_t step) {
    const auto lane = [&](int offset) {
      const int i = Index * lanes + offset;
      return i < Rows * Parts ? column[i / Parts * step * Parts + i % Parts] : Real{};
    };
    if constexpr (lanes == 2) {
      return Vector{lane(0), lane(1)};
    } else {
      return Vector{lane(0), lane(1), lane(2), lane(3)};
    }
  }

  template <int Rows>
  LOCUM_ALWAYS_INLINE static Column<Rows> load(const Real* column, std::int64_t step) {
    if constexpr (Rows * Parts > lanes) {
      return {load<Rows, 0>(column, step), load<Rows, 1>(column, step)};
    } else {
      return {load<Rows, 0>(column, step)};
    }
  }

  /// A real factor scales each part alone, so that beta = 1 turns no infinity into NaN.
  template <int Rows>
  LOCUM_ALWAYS_INLINE static void add_scaled(Column<Rows>& sum, const Column<Rows>& terms,
                                             std::complex<Real> factor) {
    for (std::size_t v = 0; v < sum.size(); ++v) {
      add_multiple(sum[v], terms[v], factor.real());
      if (Parts == 2 && factor.imag() != 0) add_multiple(sum[v], times_i(terms[v]), factor.imag());
    }
  }

  LOCUM_ALWAYS_INLINE static Vector times_i(const Vector& it) {
    if constexpr (lanes == 2) {
      return Vector{-it[1], it[0]};
    } else {
      return Vector{-it[1], it[0], -it[3], it[2]};
    }
  }

  LOCUM_ALWAYS_INLINE static Vector negative_zeros() {
    constexpr std::array<Real, 4> zeros{-0.0, -0.0, -0.0, -0.0};
    return load<lanes / Parts, 0>(zeros.data(), 1);
  }

  LOCUM_ALWAYS_INLINE static Vector conjugated(const Vector& it) {
    if constexpr (lanes == 2) {
      return Vector{it[0], -it[1]};
    } else {
      return Vector{it[0], -it[1], it[2], -it[3]};
    }
  }

  template <int Rows>
  LOCUM_ALWAYS_INLINE static Column<Rows> total(const Product& it, const Sums<Rows>& sums) {
    Column<Rows> sum = sums[0];
    if constexpr (Parts == 2) {
      // conj(a) b is conj(a conj(b)).
      const Real sign = it.a.conjugate == it.b.conjugate ? 1 : -1;
      for (std::size_t v = 0; v < sum.size(); ++v) {
        add_multiple(sum[v], times_i(sums[1][v]), sign);
        if (it.a.conjugate) sum[v] = conjugated(sum[v]);
      }
    }
    return sum;
  }

  template <int Rows>
  LOCUM_ALWAYS_INLINE static void store(Real* to, const Column<Rows>& sum, std::complex<Real> alpha,
                                        std::complex<Real> beta) {
    Column<Rows> result;
    result.fill(negative_zeros());  // Adding to these changes nothing, not even a zero's sign.
    if (alpha != Real{} || beta == Real{}) add_scaled<Rows>(result, sum, alpha);
    if (beta != Real{}) add_scaled<Rows>(result, load<Rows>(to, 1), beta);
    for (int i = 0; i < Rows * Parts; ++i) to[i] = result[i / lanes][i % lanes];
  }

  template <int Rows, bool Dense, std::size_t... Js>
  LOCUM_ALWAYS_INLINE static void tile(const Product& it, std::int64_t i, std::int64_t j,
                                       std::index_sequence<Js...>) {
    std::array<Sums<Rows>, sizeof...(Js)> sums{};
    const auto add = [](Sums<Rows>& sum, const Column<Rows>& a, const Real* b) {
      for (int part = 0; part < Parts; ++part) {
        for (std::size_t v = 0; v < a.size(); ++v) add_multiple(sum[part][v], a[v], b[part]);
      }
    };
    for (std::int64_t p = 0; p < it.k; ++p) {
      const Column<Rows> a = load<Rows>(at(it.a, i, p), Dense ? 1 : it.a.row_step);
      (add(sums[Js], a, at(it.b, p, j + std::int64_t{Js})), ...);
    }
    const std::complex<Real> alpha(it.alpha), beta(it.beta);
    (store<Rows>(at(it.c, i, j + std::int64_t{Js}), total<Rows>(it, sums[Js]), alpha, beta), ...);
  }

  template <int Rows, int Columns, bool Dense>
  static void columns_from(const Product& it, std::int64_t i, std::int64_t j) {
    for (; j + Columns <= it.n; j += Columns)
      tile<Rows, Dense>(it, i, j, std::make_index_sequence<Columns>());
    if constexpr (Columns > 1) {
      if (j < it.n) columns_from<Rows, Columns - 1, Dense>(it, i, j);
    }
  }

  template <int Rows, bool Dense>
  static void rows_from(const Product& it, std::int64_t i) {
    for (; i + Rows <= it.m; i += Rows) columns_from<Rows, most_columns, Dense>(it, i, 0);
    if constexpr (Rows > 1) {
      if (i < it.m) rows_from<(Rows > 4 ? 4 : Rows - 1), Dense>(it, i);
    }
  }

  static void run(const Product& it) {
    if (it.a.row_step == 1) return rows_from<most_rows, true>(it, 0);
    rows_from<most_rows, false>(it, 0);
  }

  static bool reaches_c(const Product& it, const Matrix& operand, std::int64_t rows,
                        std::int64_t columns) {
    const std::less<const void*> before;
    return before(operand.data, at(it.c, it.m - 1, it.n - 1) + Parts) &&
           before(it.c.data, at(operand, rows - 1, columns - 1) + Parts);
  }

  // Work is counted in multiply-adds. Past this much, locum_small_blas finds the runtime quicker.
  static constexpr std::int64_t store_cost = 8;
  static constexpr std::int64_t most_work = 9000 * lanes / (Parts * Parts);

  /// Leaves C as it is until A and B have been read.
  static void run_on_a_copy(const Product& it) {
    std::array<Real, most_work / (1 + store_cost) * Parts> memory;
    Product copy = it;
    copy.c = {memory.data(), 1, it.m, false};
    const auto move = [&](const Matrix& from, const Matrix& to) {
      for (std::int64_t j = 0; j < it.n; ++j)
        std::copy_n(at(from, 0, j), it.m * Parts, at(to, 0, j));
    };
    if (it.beta != 0.0) move(it.c, copy.c);
    run(copy);
    move(copy.c, it.c);
  }

  static bool run_if_small(const Product& it) {
    // Two tests, so that the product of three lengths cannot overflow.
    if (it.m * it.n > most_work || it.m * it.n * (it.k + store_cost) > most_work) return false;
    if (it.k > 0 && (reaches_c(it, it.a, it.m, it.k) || reaches_c(it, it.b, it.k, it.n))) {
      run_on_a_copy(it);
    } else {
      run(it);
    }
    return true;
  }
};

template <class Function>
auto with_loops_for(DType type, const Function& function) {
  if (type == DType::f64) return function(Loops<double, 1>());
  if (type == DType::f32) return function(Loops<float, 1>());
  if (type == DType::c64) return function(Loops<float, 2>());
  return function(Loops<double, 2>());
}

}  // namespace

bool multiply_if_small(const Product& product) {
  return with_loops_for(product.type, [&](auto loops) { return loops.run_if_small(product); });
}

void multiply_with_loops(const Product& product) {
  with_loops_for(product.type, [&](auto loops) { loops.run(product); });
}

}  // namespace locum::cblas
