// Running sums across the lanes of vectors of doubles. Included once for each target.
#if defined(LOCUM_MP_RUNNING_SUM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_MP_RUNNING_SUM_INL
#undef LOCUM_MP_RUNNING_SUM_INL
#else
#define LOCUM_MP_RUNNING_SUM_INL
#endif

#include "vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

/// Sums the lanes of successive vectors, rising or falling. No lane's sum meets a later one's
/// value.
template <class D, bool Rising>
class RunningSum {
  using V = hn::Vec<D>;
  static constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(D()));

 public:
  HWY_INLINE explicit RunningSum(double start) : total_(hn::Set(D(), start)) {}

  /// Returns the sum up to and with each lane.
  HWY_INLINE V add(V x) {
    if constexpr (lanes == 1) {
      return total_ = total_ + x;
    } else {
      const D d;
      const hn::RebindToSigned<D> bits;
      const auto lookup = [&](auto places) HWY_ATTR {
        return hn::TableLookupLanes(
            x, hn::IndicesFromVec(d, hn::And(places, hn::Set(bits, lanes - 1))));
      };
#pragma GCC unroll 4
      for (std::int64_t by = 1; by < lanes; by *= 2) {
        x += Rising ? hn::IfThenZeroElse(hn::FirstN(d, by), lookup(hn::Iota(bits, lanes - by)))
                    : hn::IfThenElseZero(hn::FirstN(d, lanes - by), lookup(hn::Iota(bits, by)));
      }
      const V sums = total_ + x;
      total_ += lookup(hn::Set(bits, Rising ? lanes - 1 : 0));
      return sums;
    }
  }

  HWY_INLINE double total() const { return hn::GetLane(total_); }

 private:
  V total_;
};

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
