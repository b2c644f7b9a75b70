// The search for a query with gaps, or by any power: direct sums in f64, with a window a lane.
#include <cmath>
#include <limits>

#include "matrix_profile/matrix_profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/general_search.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include "matrix_profile/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {

/// The windows that start in one vector's worth of samples.
class WindowLanes {
  using D = hn::ScalableTag<double>;

 public:
  WindowLanes(const GeneralSearch& task, const double* samples) : task_(task), samples_(samples) {}

  /// NaN for a window that is not finite.
  Doubles distances() const { return task_.raw ? raw() : normalised(); }

 private:
  static HWY_INLINE Doubles all(double value) { return hn::Set(D(), value); }
  HWY_INLINE Doubles sample(std::int64_t k) const { return hn::LoadU(D(), samples_ + k); }

  Doubles raw() const {
    Doubles largest = all(0);
    Doubles poison = all(0);
    for (const std::int64_t k : task_.present) {
      largest = hn::Max(largest, hn::Abs(sample(k) - all(task_.query[k])));
      poison += sample(k) - sample(k);
    }
    const Doubles unit = hn::IfThenElse(largest == all(0), all(1), largest);
    Doubles sum = all(0);
    for (const std::int64_t k : task_.present) {
      sum += raised((sample(k) - all(task_.query[k])) / unit, task_.p);
    }
    HWY_ALIGN double roots[hn::MaxLanes(D())];
    hn::Store(sum + poison, D(), roots);
    for (double& root : roots) root = std::pow(root, 1 / task_.p);
    return largest * hn::Load(D(), roots);
  }

  Doubles normalised() const {
    Doubles largest = all(0x1p-1022);
    for (const std::int64_t k : task_.present) largest = hn::Max(largest, hn::Abs(sample(k)));
    // Only the exponent's bits are kept, so the scale is a power of two.
    const Doubles scale = all(1) / hn::And(hn::Min(largest, all(0x1p1022)),
                                           all(std::numeric_limits<double>::infinity()));
    const Doubles origin = sample(task_.present.front()) * scale;
    const Doubles length = all(static_cast<double>(task_.present.size()));
    Doubles mean = all(0);
    for (const std::int64_t k : task_.present) mean += hn::MulSub(sample(k), scale, origin);
    mean /= length;
    const auto centred = [&](std::int64_t k)
                             HWY_ATTR { return hn::MulSub(sample(k), scale, origin) - mean; };
    Doubles squares = all(0);
    for (const std::int64_t k : task_.present)
      squares = hn::MulAdd(centred(k), centred(k), squares);
    const Doubles inverse = hn::IfThenZeroElse(squares == all(0), all(1) / hn::Sqrt(squares));
    Doubles sum = all(0);
    for (const std::int64_t k : task_.present) {
      const Doubles difference = hn::MulSub(centred(k), inverse, all(task_.query[k]));
      sum = hn::MulAdd(difference, difference, sum);
    }
    // What is below rounding is an exact match.
    return hn::IfThenZeroElse(sum < all(1e-27), hn::Sqrt(length * sum));
  }

  const GeneralSearch& task_;
  const double* samples_;
};

void general_search_run(const GeneralSearch& task, const double* samples,
                        std::span<double> distances) {
  const hn::ScalableTag<double> d;
  for (std::size_t first = 0; first < distances.size(); first += hn::Lanes(d)) {
    HWY_ALIGN double found[hn::MaxLanes(d)];
    hn::Store(WindowLanes(task, samples + first).distances(), d, found);
    for (std::size_t i = first; i < std::min(distances.size(), first + hn::Lanes(d)); ++i) {
      distances[i] =
          std::isnan(found[i - first]) ? std::numeric_limits<double>::infinity() : found[i - first];
    }
  }
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::mp {

void general_search(Target target, const GeneralSearch& task, const double* samples,
                    std::span<double> distances) {
  constexpr ByTarget<void(const GeneralSearch&, const double*, std::span<double>)> code =
      LOCUM_BY_TARGET(general_search_run);
  code[target](task, samples, distances);
}

}  // namespace locum::cpu::mp
#endif
