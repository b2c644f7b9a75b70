// The moments of each window, and the distance of each pair: direct sums, in f64.
#include <cmath>
#include <limits>

#include "matrix_profile/matrix_profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/direct.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<double>;
using Single = hn::CappedTag<double, 1>;

template <class D, class T>
HWY_INLINE hn::Vec<D> load_wide(D d, const T* from) {
  if constexpr (std::is_same_v<T, double>) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), from));
  }
}

/// The power of two that brings `largest` near 1, by negating its exponent.
template <class D>
HWY_INLINE hn::Vec<D> scale_for(D d, hn::Vec<D> largest) {
  const hn::RebindToSigned<D> bits;
  const auto held = hn::Min(hn::Max(largest, hn::Set(d, 0x1p-1022)), hn::Set(d, 0x1p1022));
  const auto exponent = hn::And(hn::BitCast(bits, held), hn::Set(bits, 0x7FF0000000000000));
  return hn::BitCast(d, hn::Sub(hn::Set(bits, 0x7FE0000000000000), exponent));
}

/// A window in each lane of `Count` vectors, whose sums are independent and so overlap.
template <std::size_t Count, class D, class T>
HWY_INLINE void prepare_lanes(D d, const Prepare<T>& task, std::int64_t first) {
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const auto sample = [&](std::size_t v, std::int64_t k) HWY_ATTR {
    return load_wide(d, task.samples + first + static_cast<std::int64_t>(v) * lanes + k);
  };
  const auto length = hn::Set(d, static_cast<double>(task.window));
  hn::Vec<D> scale[Count];
  hn::Vec<D> centre[Count];
  hn::Vec<D> sum[Count];
  hn::Vec<D> squares[Count];
  for (std::size_t v = 0; v < Count; ++v) scale[v] = sum[v] = squares[v] = hn::Zero(d);

  for (std::int64_t k = 0; k < task.window; ++k) {
    for (std::size_t v = 0; v < Count; ++v) scale[v] = hn::Max(scale[v], hn::Abs(sample(v, k)));
  }
  for (std::size_t v = 0; v < Count; ++v) {
    scale[v] = scale_for(d, scale[v]);
    centre[v] = sample(v, 0) * scale[v];
  }
  for (std::int64_t k = 0; k < task.window; ++k) {
    for (std::size_t v = 0; v < Count; ++v) sum[v] += hn::MulSub(sample(v, k), scale[v], centre[v]);
  }
  for (std::size_t v = 0; v < Count; ++v) {
    centre[v] += sum[v] / length;
    sum[v] = hn::Zero(d);
  }
  for (std::int64_t k = 0; k < task.window; ++k) {
    for (std::size_t v = 0; v < Count; ++v) {
      const auto x = hn::MulSub(sample(v, k), scale[v], centre[v]);
      sum[v] += x;
      squares[v] = hn::MulAdd(x, x, squares[v]);
    }
  }
  // An infinite sample has become NaN by now, as infinity less infinity.
  for (std::size_t v = 0; v < Count; ++v) {
    const std::int64_t at = first + static_cast<std::int64_t>(v) * lanes;
    const auto residual = sum[v] / length;
    hn::StoreU(scale[v], d, task.moments[LOCUM_MP_SCALE] + at);
    hn::StoreU(centre[v], d, task.moments[LOCUM_MP_CENTRE] + at);
    hn::StoreU(residual, d, task.moments[LOCUM_MP_RESIDUAL] + at);
    hn::StoreU(hn::Sqrt(squares[v] - residual * sum[v]), d, task.moments[LOCUM_MP_NORM] + at);
  }
}

template <class T>
void prepare_run(const Prepare<T>& task, Range windows) {
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(Wide()));
  std::int64_t i = windows.begin;
  for (; i + 4 * lanes <= windows.end; i += 4 * lanes) prepare_lanes<4>(Wide(), task, i);
  for (; i + lanes <= windows.end; i += lanes) prepare_lanes<1>(Wide(), task, i);
  for (; i < windows.end; ++i) prepare_lanes<1>(Single(), task, i);
}

/// One window, less its mean and at unit length.
template <class T>
struct Shape {
  Shape(const typename Finish<T>::Side& side, std::int64_t i)
      : samples(side.samples + i),
        scale(side.moments[LOCUM_MP_SCALE][i]),
        centre(side.moments[LOCUM_MP_CENTRE][i]),
        residual(side.moments[LOCUM_MP_RESIDUAL][i]),
        inverse(1 / side.moments[LOCUM_MP_NORM][i]) {}

  template <class D>
  HWY_INLINE hn::Vec<D> at(D d, std::int64_t k) const {
    const auto x = hn::MulSub(load_wide(d, samples + k), hn::Set(d, scale), hn::Set(d, centre));
    return (x - hn::Set(d, residual)) * hn::Set(d, inverse);
  }

  const T* samples;
  double scale;
  double centre;
  double residual;
  double inverse;
};

// Differences, not a dot product: near a match, 1 - r would cancel to nothing.
template <class T>
HWY_INLINE double squared_difference(const Shape<T>& a, const Shape<T>& b, std::int64_t window) {
  const Wide d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  auto sums = hn::Zero(d);
  std::int64_t k = 0;
  for (; k + lanes <= window; k += lanes) {
    const auto difference = a.at(d, k) - b.at(d, k);
    sums = hn::MulAdd(difference, difference, sums);
  }
  double sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; k < window; ++k) {
    const double difference = hn::GetLane(a.at(Single(), k) - b.at(Single(), k));
    sum += difference * difference;
  }
  return sum;
}

template <class T>
void finish_run(const Finish<T>& task, Range windows) {
  for (std::int64_t i = windows.begin; i < windows.end; ++i) {
    const std::int64_t j = task.neighbor[i];
    double sum = std::numeric_limits<double>::infinity();
    if (j >= 0) {
      const bool row_constant = task.rows.moments[LOCUM_MP_NORM][i] == 0;
      const bool column_constant = task.columns.moments[LOCUM_MP_NORM][j] == 0;
      sum = row_constant || column_constant
                ? static_cast<double>(row_constant != column_constant)
                : squared_difference<T>({task.rows, i}, {task.columns, j}, task.window);
    }
    task.distance[i] = std::sqrt(static_cast<double>(task.window) * sum);
  }
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::mp {

template <class T>
void prepare(Target target, const Prepare<T>& task, Range windows) {
  constexpr ByTarget<void(const Prepare<T>&, Range)> code = LOCUM_BY_TARGET(prepare_run<T>);
  code[target](task, windows);
}

template <class T>
void finish(Target target, const Finish<T>& task, Range windows) {
  constexpr ByTarget<void(const Finish<T>&, Range)> code = LOCUM_BY_TARGET(finish_run<T>);
  code[target](task, windows);
}

template void prepare(Target, const Prepare<float>&, Range);
template void prepare(Target, const Prepare<double>&, Range);
template void finish(Target, const Finish<float>&, Range);
template void finish(Target, const Finish<double>&, Range);

}  // namespace locum::cpu::mp
#endif
