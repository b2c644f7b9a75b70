// Random matrices for GEMM's benchmarks, and a check of their product.
#pragma once

#include <complex>
#include <random>

#include "locum/gemm.hpp"

namespace locum::bench {

struct GemmProblem {
  DType type;
  std::int64_t m, n, k;
  std::int64_t batch = 1;
  bool trans_a = false;
  bool trans_b = false;

  double operations() const {
    const double terms = static_cast<double>(batch * m * n) * static_cast<double>(k);
    return (type >= DType::c64 ? 8 : 2) * terms;
  }
  GemmOptions options() const {
    return {trans_a ? Transpose::transpose : Transpose::none,
            trans_b ? Transpose::transpose : Transpose::none};
  }
  Array make_a() const { return random(trans_a ? Dims{batch, k, m} : Dims{batch, m, k}, 1); }
  Array make_b() const { return random(trans_b ? Dims{batch, n, k} : Dims{batch, k, n}, 2); }

  /// Whether the last element, and some at random, are right.
  bool is_product(const ArrayView& a, const ArrayView& b, const ArrayView& c) const {
    std::mt19937_64 engine(3);
    const double tolerance = (single() ? 1e-6 : 2e-15) * static_cast<double>(k);
    const std::int64_t samples = std::clamp<std::int64_t>((1 << 20) / k, 2, 256);
    for (std::int64_t sample = 0, at = c.size() - 1; sample < samples; ++sample) {
      const std::int64_t z = at / (m * n), i = at / n % m, j = at % n;
      std::complex<double> sum = 0;
      for (std::int64_t p = 0; p < k; ++p) {
        sum += element(a, z * m * k + (trans_a ? p * m + i : i * k + p)) *
               element(b, z * n * k + (trans_b ? j * k + p : p * n + j));
      }
      if (!(std::abs(sum - element(c, at)) <= tolerance)) return false;
      at = static_cast<std::int64_t>(engine() % c.size());
    }
    return true;
  }

 private:
  bool single() const { return type == DType::f32 || type == DType::c64; }

  Array random(const Dims& shape, unsigned seed) const {
    Array array(type, shape);
    std::mt19937_64 engine(seed);
    const auto draw = [&] {
      return static_cast<double>(static_cast<std::int64_t>(engine())) * 0x1p-63;
    };
    const std::int64_t reals = array.size() * (type >= DType::c64 ? 2 : 1);
    void* data = array.view().data();
    if (single()) std::generate_n(static_cast<float*>(data), reals, draw);
    if (!single()) std::generate_n(static_cast<double*>(data), reals, draw);
    return array;
  }

  std::complex<double> element(const ArrayView& view, std::int64_t at) const {
    if (type == DType::f32) return view.data<float>()[at];
    if (type == DType::f64) return view.data<double>()[at];
    if (type == DType::c64) return view.data<std::complex<float>>()[at];
    return view.data<std::complex<double>>()[at];
  }
};

}  // namespace locum::bench
