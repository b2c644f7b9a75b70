// Tries single diagonals against one run of rows. Included once for each target.
//
// A cell's gap is known in f32 to within a doubt. Each row keeps its likeliest cell unmeasured, so
// a gap is measured in f64 only at the end, or when two cells are too close to call.
#if defined(LOCUM_SCREEN_RUN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_SCREEN_RUN_INL
#undef LOCUM_SCREEN_RUN_INL
#else
#define LOCUM_SCREEN_RUN_INL
#endif

#include "matrix_profile/screen.hpp"
#include "vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

/// The gap of one cell, in f64.
class ExactGap {
 public:
  ExactGap(const Screen& screen, std::int64_t i, std::int64_t j)
      : window_(screen.window), row_(screen.rows, i), column_(screen.columns, j) {}

  float value() const {
    const hn::ScalableTag<double> d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    std::int64_t k = 0;
    for (; k + 2 * lanes <= window_; k += 2 * lanes) {
      even = add_square(d, k, even);
      odd = add_square(d, k + lanes, odd);
    }
    const hn::CappedTag<double, 1> one;
    auto sum = hn::Set(one, hn::GetLane(hn::SumOfLanes(d, even + odd)));
    for (; k < window_; ++k) sum = add_square(one, k, sum);
    return static_cast<float>(hn::GetLane(sum) / 2);
  }

 private:
  struct Window {
    Window(const Screen::Side& side, std::int64_t at)
        : high(side.samples[0] + at),
          low(side.samples[1] + at),
          inverse(side.windows[LOCUM_MP_SCREEN_INVERSE][at]),
          offset((double{side.windows[LOCUM_MP_SCREEN_MEAN][at]} +
                  side.windows[LOCUM_MP_SCREEN_MEAN_LOW][at]) *
                 inverse) {}

    template <class D>
    HWY_INLINE hn::Vec<D> samples(D d, std::int64_t k) const {
      const hn::Rebind<float, D> narrow;
      return hn::PromoteTo(d, hn::LoadU(narrow, high + k)) +
             hn::PromoteTo(d, hn::LoadU(narrow, low + k));
    }

    const float* high;
    const float* low;
    double inverse;
    double offset;
  };

  template <class D>
  HWY_INLINE hn::Vec<D> add_square(D d, std::int64_t k, hn::Vec<D> sum) const {
    const auto ours = hn::MulAdd(row_.samples(d, k), hn::Set(d, row_.inverse),
                                 hn::Set(d, column_.offset - row_.offset));
    const auto step = hn::NegMulAdd(column_.samples(d, k), hn::Set(d, column_.inverse), ours);
    return hn::MulAdd(step, step, sum);
  }

  std::int64_t window_;
  Window row_;
  Window column_;
};

/// Measures a cell, if the least that its gap may be is low enough.
HWY_NOINLINE void measure_cell(Screen& screen, std::int64_t i, Screen::Cell cell) {
  if (!(cell.floor < load_shared(screen.ceilings[i]))) return;
  const float gap = ExactGap(screen, i, cell.column).value();
  if (!(gap < screen.gap_to_beat(i))) return;
  const Ranks ranks{screen.rows.best + i, screen.rows.count, screen.ranks};
  ranks.offer(std::bit_cast<std::uint32_t>(gap), cell.column);
  screen.lower_ceiling(i, screen.gap_to_beat(i));
}

/// The columns of one diagonal, from its first window on.
struct Diagonal {
  std::int64_t column;
  const float* samples;
  const float* means;
  const float* inverses;
  float centre;  ///< Its core's.
};

/// A private copy of a run, with a row in each lane. It must end with `publish`.
class RunInHand {
  using D = hn::ScalableTag<float>;
  using V = hn::Vec<D>;
  static constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(D()));
  static constexpr float infinity = std::numeric_limits<float>::infinity();

 public:
  explicit RunInHand(Screen& screen)
      : screen_(screen),
        padded_((screen.run + lanes - 1) / lanes * lanes),
        // The most additions that any product goes through decides the error of a sum.
        arithmetic_((2.1F * (static_cast<float>(screen.window + screen.run) / lanes + 16) + 40) *
                    unit_roundoff),
        doubt_factor_(2.5F * unit_roundoff * std::sqrt(static_cast<float>(screen.window))) {}

  void load(std::int64_t index) {
    core_ = screen_.runs[index].core;
    first_ = screen_.runs[index].first;
    count_ = std::min(screen_.run, screen_.rows.count - first_);
    const float* samples = screen_.rows.samples[0] + first_;
    const float* means = screen_.rows.windows[LOCUM_MP_SCREEN_MEAN] + first_;
    const float* inverses = screen_.rows.windows[LOCUM_MP_SCREEN_INVERSE] + first_;
    const float centre = core_.centre;
    const auto centred = [centre](float value) { return value - centre; };
    const auto pad = [&](float* values, std::int64_t from, float with) {
      std::fill(values + from, values + padded_, with);
    };
    std::transform(samples, samples + screen_.run - 1, before_, centred);
    pad(before_, screen_.run - 1, 0);
    after_[0] = 0;
    std::transform(samples + screen_.window, samples + screen_.window + count_ - 1, after_ + 1,
                   centred);
    pad(after_, count_, 0);
    const auto window = static_cast<float>(screen_.window);
    for (std::int64_t k = 0; k < count_; ++k) {
      shifts_[k] = window * (means[k] - centre);
      doubts_[k] = arithmetic_ + doubt_factor_ * std::abs(means[k]) * inverses[k];
    }
    std::copy_n(inverses, count_, inverses_);
    pad(inverses_, count_, std::numeric_limits<float>::quiet_NaN());
    for (std::int64_t k = 0; k < count_; ++k)
      ceilings_[k] = load_shared(screen_.ceilings[first_ + k]);
    pad(ceilings_, count_, Screen::finished);
    pad(floors_, 0, infinity);
    improved_ = false;
  }

  /// No column core whose correlation with ours is at most this can improve any of the rows.
  float limit() const {
    const D d;
    const V one = hn::Set(d, 1);
    const V inverse = hn::Set(d, core_.inverse / (1 - core_.doubt));
    V misfits = hn::Set(d, -1);  // What each row's best leaves unexplained, over the core's energy.
    for (std::int64_t k = 0; k < padded_; k += lanes) {
      const V gap = hn::Load(d, ceilings_ + k);
      const V ratio = inverse / hn::Load(d, inverses_ + k);
      const V misfit = hn::IfThenElse(gap < one, gap * (one + one - gap) * ratio * ratio, one);
      misfits = hn::IfThenElse(gap > hn::Zero(d), hn::Max(misfits, misfit), misfits);
    }
    const float misfit = hn::GetLane(hn::MaxOfLanes(d, misfits)) * (1 + 0x1p-16F);
    if (misfit < 0) return Screen::shut;
    const bool bounded = misfit < 1 && core_.doubt < Screen::unknown;
    return bounded ? std::sqrt(1 - misfit) - core_.doubt : Screen::open;
  }

  /// A cell's sum is the core's, and those of what its window has on either side. Nothing is ever
  /// subtracted, so no sample outside a window can disturb it. Returns whether a ceiling may have
  /// fallen.
  HWY_INLINE bool try_cells(const Diagonal& theirs, float core_sum) {
    const D d;
    const V centre = hn::Set(d, theirs.centre);
    const float* later = theirs.samples + screen_.window - 1;
    // Each running sum is a long chain, so the two go side by side.
    V back = hn::Set(d, core_sum);
    V forth = hn::Zero(d);
    for (std::int64_t k = 0, j = padded_ - lanes; j >= 0; k += lanes, j -= lanes) {
      back +=
          running_sums<-1>(hn::Load(d, before_ + j) * (hn::LoadU(d, theirs.samples + j) - centre));
      forth += running_sums<1>(hn::Load(d, after_ + k) * (hn::LoadU(d, later + k) - centre));
      hn::Store(back, d, sums_before_ + j);
      hn::Store(forth, d, sums_after_ + k);
      back = lane_of(back, 0);
      forth = lane_of(forth, lanes - 1);
    }
    const V factor = hn::Set(d, doubt_factor_);
    bool any = false;
    for (std::int64_t k = 0; k < padded_; k += lanes) {
      const V sum = hn::Load(d, sums_before_ + k) + hn::Load(d, sums_after_ + k);
      const V mean = hn::LoadU(d, theirs.means + k);
      const V inverse = hn::LoadU(d, theirs.inverses + k);
      const V cov = hn::NegMulAdd(hn::Load(d, shifts_ + k), mean - centre, sum);
      const V gap = hn::NegMulAdd(cov * hn::Load(d, inverses_ + k), inverse, hn::Set(d, 1));
      const V doubt = hn::MulAdd(factor * hn::Abs(mean), inverse, hn::Load(d, doubts_ + k));
      if (HWY_LIKELY(hn::AllFalse(d, gap - doubt < hn::Load(d, ceilings_ + k)))) continue;
      keep_likeliest(k, theirs.column, gap - doubt, gap + doubt);
      any = true;
    }
    improved_ |= any;
    return any;
  }

  /// Hands the rows' likeliest cells to the other threads.
  void publish() {
    for (std::int64_t k = 0; improved_ && k < count_; ++k) {
      if (floors_[k] == infinity) continue;
      const std::int64_t i = first_ + k;
      screen_.lower_ceiling(i, ceilings_[k]);
      const Screen::Cell other = screen_.keep_likelier(i, {floors_[k], columns_[k] + k});
      if (other.floor < ceilings_[k]) measure_cell(screen_, i, other);
    }
  }

 private:
  static HWY_INLINE V lane_of(V values, std::int64_t lane) {
    const D d;
    const auto all = hn::Set(hn::RebindToSigned<D>(), static_cast<std::int32_t>(lane));
    return hn::TableLookupLanes(values, hn::IndicesFromVec(d, all));
  }

  /// Each lane's sum with those before it or, for a negative step, after it.
  template <std::int32_t Step>
  static HWY_INLINE V running_sums(V values) {
    if constexpr (Step >= lanes || -Step >= lanes) {
      return values;
    } else {
      const D d;
      const hn::RebindToSigned<D> whole;
      const auto from = hn::And(hn::Iota(whole, lanes - Step), hn::Set(whole, lanes - 1));
      const V turned = hn::TableLookupLanes(values, hn::IndicesFromVec(d, from));
      const auto kept =
          Step > 0 ? hn::Not(hn::FirstN(d, std::abs(Step))) : hn::FirstN(d, lanes - std::abs(Step));
      return running_sums<2 * Step>(values + hn::IfThenElseZero(kept, turned));
    }
  }

  /// Of each row's likeliest cell and a new one, the other is dropped if it cannot be the best, and
  /// else measured. A row of several ranks measures every cell.
  HWY_INLINE void keep_likeliest(std::int64_t k, std::int64_t column, V floor, V ceiling) {
    const D d;
    const hn::RebindToSigned<D> whole;
    const V held_ceiling = hn::Load(d, ceilings_ + k);
    const V held = hn::Load(d, floors_ + k);
    floor = hn::IfThenElse(floor < held_ceiling, floor, hn::Set(d, infinity));
    const auto kept = hn::And(floor < held, hn::FirstN(d, screen_.ranks == 1 ? lanes : 0));
    const auto held_columns = hn::Load(whole, columns_ + k);
    const auto columns = hn::Set(whole, static_cast<std::int32_t>(column));
    const auto kept_whole = hn::RebindMask(whole, kept);
    ceiling = hn::IfThenElse(kept, hn::Min(ceiling, held_ceiling), held_ceiling);
    hn::Store(ceiling, d, ceilings_ + k);
    hn::Store(hn::IfThenElse(kept, floor, held), d, floors_ + k);
    hn::Store(hn::IfThenElse(kept_whole, columns, held_columns), whole, columns_ + k);
    const V others = hn::IfThenElse(kept, held, floor);
    if (hn::AllFalse(d, others < ceiling)) return;
    hn::Store(others, d, other_floors_);
    hn::Store(hn::IfThenElse(kept_whole, held_columns, columns), whole, other_columns_);
    measure_others(k);
  }

  HWY_NOINLINE void measure_others(std::int64_t first) {
    for (std::int64_t k = first; k < first + lanes; ++k) {
      if (!(other_floors_[k - first] < ceilings_[k])) continue;
      measure_cell(screen_, first_ + k, {other_floors_[k - first], other_columns_[k - first] + k});
      ceilings_[k] = std::min(ceilings_[k], load_shared(screen_.ceilings[first_ + k]));
    }
  }

  static constexpr std::size_t most_rows = LOCUM_MP_LONGEST_RUN;
  HWY_ALIGN float before_[most_rows]{};  ///< Each row's first sample, if that is not in the core.
  HWY_ALIGN float after_[most_rows]{};   ///< Likewise its last. Both are about the core's centre.
  HWY_ALIGN float shifts_[most_rows]{};  ///< Its samples' sum about that centre.
  HWY_ALIGN float doubts_[most_rows]{};
  HWY_ALIGN float inverses_[most_rows]{};
  HWY_ALIGN float ceilings_[most_rows]{};
  HWY_ALIGN float floors_[most_rows]{};          ///< Of the likeliest cell; infinite for none.
  HWY_ALIGN std::int32_t columns_[most_rows]{};  ///< Its diagonal's first column.
  HWY_ALIGN float sums_before_[most_rows]{};
  HWY_ALIGN float sums_after_[most_rows]{};
  HWY_ALIGN float other_floors_[lanes]{};
  HWY_ALIGN std::int32_t other_columns_[lanes]{};
  Screen& screen_;
  std::int64_t padded_;
  float arithmetic_;
  float doubt_factor_;
  Core core_{};
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  bool improved_ = false;
};

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
