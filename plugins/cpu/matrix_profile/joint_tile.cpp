// The joint sweep of one tile, a band of diagonals at a time.
//
// For each row, every series steps its sums along the band and turns them into distances, as
// floats. A sorting network orders those for all the band's cells at once.
#include <cmath>

#include "matrix_profile/tile_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/joint_tile.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include "matrix_profile/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {

/// Holds a tile's own copy of its columns, with a band's width of absent ones on each side.
template <class T>
class JointTile {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Floats = hn::ScalableTag<float>;
  static constexpr std::int64_t width = 64;
  static constexpr std::int64_t lanes = hn::MaxLanes(D());
  static constexpr std::int64_t float_lanes = hn::MaxLanes(Floats());
  static constexpr T most_drift = sizeof(T) == 4 ? LOCUM_MP_DRIFT_F32 : LOCUM_MP_DRIFT_F64;
  static constexpr T unknown = std::numeric_limits<T>::quiet_NaN();
  static constexpr int kept_steps = int{LOCUM_MP_JOINT_STEPS} - LOCUM_MP_INVERSE;

 public:
  JointTile(const JointSweep<T>& task, Range rows, Range columns)
      : task_(task),
        rows_(rows),
        columns_(columns),
        // The extra 24 keep the tables out of each other's cache sets.
        padded_(columns.size() + 2 * width + 24),
        steps_(task.members * kept_steps * padded_),
        to_beat_(task.members * padded_),
        row_to_beat_(task.members * rows.size()),
        bands_(task.members) {
    for (std::int64_t member = 0; member < task.members; ++member) load_member(member);
  }

  void sweep() {
    const std::int64_t first = std::max(task_.min_diagonal, columns_.begin - rows_.end + 1);
    const std::int64_t rows_between_checks = 256 / task_.members / task_.ranks + 1;
    for (std::int64_t diagonal = first; rows_.begin + diagonal < columns_.end; diagonal += width) {
      for (Band& band : bands_) std::fill_n(band.sum, width, unknown);
      const std::int64_t end = std::min(rows_.end, columns_.end - diagonal);
      for (std::int64_t i = std::max(rows_.begin, columns_.begin - diagonal - width + 1);
           i < end;) {
        task_.control.throw_if_cancelled();
        for (const std::int64_t stop = std::min(end, i + rows_between_checks); i < stop; ++i) {
          sweep_row(i, i + diagonal);
        }
      }
    }
  }

 private:
  /// One series' cells in the current row.
  struct Band {
    HWY_ALIGN T sum[width];    ///< The cov, or the D.
    HWY_ALIGN T drift[width];  ///< The total of the D since it was last summed afresh.
    HWY_ALIGN float distance[width];
  };

  static HWY_INLINE V all(T value) { return hn::Set(D(), value); }
  HWY_INLINE std::int64_t place(std::int64_t j) const { return j - columns_.begin + width; }
  HWY_INLINE T* column_step(std::int64_t member, int step, std::int64_t j) {
    return steps_.data() + (member * kept_steps + step - LOCUM_MP_INVERSE) * padded_ + place(j);
  }
  static HWY_INLINE const T* step_of(const typename JointSweep<T>::Side& side, std::int64_t member,
                                     int step) {
    return side.steps[member * LOCUM_MP_JOINT_STEPS + step];
  }
  std::uint64_t* last_rank(const typename JointSweep<T>::Side& side, std::int64_t layer) const {
    return side.best + ((layer + 1) * task_.ranks - 1) * side.windows;
  }

  void load_member(std::int64_t member) {
    std::fill_n(column_step(member, LOCUM_MP_FLOOR, columns_.begin - width), padded_,
                std::numeric_limits<T>::infinity());
    for (int step = LOCUM_MP_INVERSE; step < LOCUM_MP_JOINT_STEPS; ++step) {
      std::copy_n(step_of(task_.columns, member, step) + columns_.begin, columns_.size(),
                  column_step(member, step, columns_.begin));
    }
    *column_step(member, LOCUM_MP_DF, columns_.begin) = unknown;
    for (std::int64_t i = rows_.begin; i < rows_.end; ++i) {
      row_to_beat_[(i - rows_.begin) * task_.members + member] =
          std::bit_cast<float>(gap_bits(last_rank(task_.rows, member)[i]));
    }
    for (std::int64_t j = columns_.begin; task_.columns.best != nullptr && j < columns_.end; ++j) {
      to_beat_[member * padded_ + place(j)] =
          std::bit_cast<float>(gap_bits(last_rank(task_.columns, member)[j]));
    }
  }

  /// The cells of row i and the columns from j on.
  HWY_INLINE void sweep_row(std::int64_t i, std::int64_t j) {
    for (std::int64_t member = 0; member < task_.members; ++member) {
      task_.raw ? step_raw(member, i, j) : step_normalised(member, i, j);
    }
    const Floats f;
    for (const plugin::Exchange exchange : task_.network) {
      float* lesser = bands_[exchange.first].distance;
      float* greater = bands_[exchange.second].distance;
      for (std::int64_t c = 0; c < width; c += float_lanes) {
        const auto a = hn::Load(f, lesser + c);
        const auto b = hn::Load(f, greater + c);
        hn::Store(hn::Min(a, b), f, lesser + c);
        hn::Store(hn::Max(a, b), f, greater + c);
      }
    }
    for (std::int64_t layer = 0; layer < task_.members; ++layer) {
      if (HWY_UNLIKELY(add_layer(layer, i, j))) record(layer, i, j);
    }
  }

  static HWY_INLINE void store_as_floats(V value, float* to) {
    if constexpr (std::is_same_v<T, float>) {
      hn::StoreU(value, D(), to);
    } else if constexpr (HWY_TARGET >= HWY_EMU128) {
      // Their DemoteTo makes infinity finite.
      T wide[lanes];
      hn::StoreU(value, D(), wide);
      for (std::int64_t k = 0; k < lanes; ++k) to[k] = static_cast<float>(wide[k]);
    } else {
      const hn::Rebind<float, D> narrow;
      hn::StoreU(hn::DemoteTo(narrow, value), narrow, to);
    }
  }

  HWY_INLINE void step_normalised(std::int64_t member, std::int64_t i, std::int64_t j) {
    const D d;
    Band& band = bands_[member];
    const V row_df = all(step_of(task_.rows, member, LOCUM_MP_DF)[i]);
    const V row_dg = all(step_of(task_.rows, member, LOCUM_MP_DG)[i]);
    const T* df = column_step(member, LOCUM_MP_DF, j);
    const T* dg = column_step(member, LOCUM_MP_DG, j);
    auto stale = all(1) < all(0);
    for (std::int64_t c = 0; c < width; c += lanes) {
      const V cov = hn::MulAdd(row_dg, hn::LoadU(d, df + c),
                               hn::MulAdd(row_df, hn::LoadU(d, dg + c), hn::Load(d, band.sum + c)));
      stale = hn::Or(stale, hn::IsNaN(cov));
      hn::Store(cov, d, band.sum + c);
    }
    if (HWY_UNLIKELY(!hn::AllFalse(d, stale))) refresh(member, i, j);

    const V row_inverse = all(step_of(task_.rows, member, LOCUM_MP_INVERSE)[i]);
    const V row_floor = all(step_of(task_.rows, member, LOCUM_MP_FLOOR)[i]);
    const T* inverse = column_step(member, LOCUM_MP_INVERSE, j);
    const T* floor = column_step(member, LOCUM_MP_FLOOR, j);
    for (std::int64_t c = 0; c < width; c += lanes) {
      store_as_floats(hn::NegMulAdd(row_inverse * hn::LoadU(d, inverse + c),
                                    hn::Load(d, band.sum + c), row_floor + hn::LoadU(d, floor + c)),
                      band.distance + c);
    }
    const Floats f;
    for (std::int64_t c = 0; c < width; c += float_lanes) {
      hn::Store(hn::Sqrt(hn::Max(hn::Load(f, band.distance + c), hn::Zero(f))), f,
                band.distance + c);
    }
  }

  static HWY_INLINE V powered(V difference, double p) {
    if constexpr (std::is_same_v<T, double>) return raised(difference, p);
    return difference * difference;
  }
  static HWY_INLINE V root(V sum, double p) {
    if constexpr (std::is_same_v<T, double>) {
      if (p != 2) return raised(sum, 1 / p);
    }
    return hn::Sqrt(hn::Abs(sum));
  }

  HWY_INLINE void step_raw(std::int64_t member, std::int64_t i, std::int64_t j) {
    const D d;
    const double p = task_.p;
    Band& band = bands_[member];
    const V row_df = all(step_of(task_.rows, member, LOCUM_MP_DF)[i]);
    const V row_dg = all(step_of(task_.rows, member, LOCUM_MP_DG)[i]);
    const T* df = column_step(member, LOCUM_MP_DF, j);
    const T* dg = column_step(member, LOCUM_MP_DG, j);
    auto sound = all(0) < all(1);
    for (std::int64_t c = 0; c < width; c += lanes) {
      const V sum = hn::Load(d, band.sum + c) - powered(row_dg - hn::LoadU(d, dg + c), p) +
                    powered(row_df - hn::LoadU(d, df + c), p);
      const V drift = hn::Load(d, band.drift + c) + sum;
      sound = hn::And(sound, drift <= sum * all(most_drift));
      hn::Store(sum, d, band.sum + c);
      hn::Store(drift, d, band.drift + c);
    }
    if (HWY_UNLIKELY(!hn::AllTrue(d, sound))) refresh(member, i, j);

    const V row_floor = all(step_of(task_.rows, member, LOCUM_MP_FLOOR)[i]);
    const T* floor = column_step(member, LOCUM_MP_FLOOR, j);
    for (std::int64_t c = 0; c < width; c += lanes) {
      const V floors = row_floor + hn::LoadU(d, floor + c);
      store_as_floats(hn::IfThenElse(floors == all(0), root(hn::Load(d, band.sum + c), p), floors),
                      band.distance + c);
    }
  }

  /// Sums afresh each cell that has met a restart, or has drifted too far.
  HWY_NOINLINE void refresh(std::int64_t member, std::int64_t i, std::int64_t j) {
    Band& band = bands_[member];
    const bool row_present = step_of(task_.rows, member, LOCUM_MP_INVERSE)[i] != 0;
    const T* inverse = column_step(member, LOCUM_MP_INVERSE, j);
    for (std::int64_t c = 0; c < width; ++c) {
      if (task_.raw ? band.drift[c] <= band.sum[c] * most_drift : !std::isnan(band.sum[c]))
        continue;
      band.drift[c] = band.sum[c] =
          row_present && inverse[c] != 0 ? direct_sum(member, i, j + c) : 0;
    }
  }

  /// A window's x, as the task defines them.
  struct Window {
    Window(const typename JointSweep<T>::Side& side, std::int64_t member, std::int64_t index)
        : samples(side.samples[member] + index),
          scale(step_of(side, member, LOCUM_MP_SCALE)[index]),
          centre(step_of(side, member, LOCUM_MP_CENTRE)[index]),
          residual(step_of(side, member, LOCUM_MP_RESIDUAL)[index]) {}

    /// Zeros from `end` on.
    HWY_INLINE V from(std::int64_t k, std::int64_t end) const {
      if (k + lanes <= end) {
        return hn::MulSub(hn::LoadU(D(), samples + k), all(scale), all(centre)) - all(residual);
      }
      HWY_ALIGN T last[lanes]{};
      for (std::int64_t at = k; at < end; ++at)
        last[at - k] = samples[at] * scale - centre - residual;
      return hn::Load(D(), last);
    }

    const T* samples;
    T scale;
    T centre;
    T residual;
  };

  // Partial sums keep long f32 windows exact.
  T direct_sum(std::int64_t member, std::int64_t i, std::int64_t j) const {
    constexpr std::int64_t part = 256 * lanes;
    const Window ours(task_.rows, member, i);
    const Window theirs(task_.columns, member, j);
    V total = all(0);
    for (std::int64_t start = 0; start < task_.window; start += part) {
      const std::int64_t end = std::min(task_.window, start + part);
      V sum = all(0);
      for (std::int64_t k = start; k < end; k += lanes) {
        const V x = ours.from(k, end);
        const V y = theirs.from(k, end);
        sum = task_.raw ? sum + powered(x - y, task_.p) : hn::MulAdd(x, y, sum);
      }
      total += sum;
    }
    return hn::GetLane(hn::SumOfLanes(D(), total));
  }

  /// Turns a layer's distances into its gaps. Returns whether any may improve a best.
  HWY_INLINE bool add_layer(std::int64_t layer, std::int64_t i, std::int64_t j) {
    const Floats f;
    float* gaps = bands_[layer].distance;
    const float* of_columns = to_beat_.data() + layer * padded_ + place(j);
    const auto of_row = hn::Set(f, row_to_beat_[(i - rows_.begin) * task_.members + layer]);
    auto better = hn::Zero(f) < hn::Zero(f);
    for (std::int64_t c = 0; c < width; c += float_lanes) {
      auto gap = hn::Load(f, gaps + c);
      if (layer > 0) gap += hn::Load(f, bands_[layer - 1].distance + c);
      hn::Store(gap, f, gaps + c);
      better = hn::Or(better, gap < hn::Max(of_row, hn::LoadU(f, of_columns + c)));
    }
    return !hn::AllFalse(f, better);
  }

  HWY_NOINLINE void record(std::int64_t layer, std::int64_t i, std::int64_t j) {
    const float* gaps = bands_[layer].distance;
    float* of_columns = to_beat_.data() + layer * padded_ + place(j);
    float& of_row = row_to_beat_[(i - rows_.begin) * task_.members + layer];
    const auto offer = [&](const typename JointSweep<T>::Side& side, std::int64_t window, float gap,
                           std::int64_t other) {
      const Ranks ranks{last_rank(side, layer) + window, side.windows, task_.ranks};
      // A gap may be -0.
      return std::bit_cast<float>(ranks.offer(std::bit_cast<std::uint32_t>(std::abs(gap)), other));
    };
    const float least = *std::min_element(gaps, gaps + width);
    for (std::int64_t c = 0; c < width; ++c) {
      if (gaps[c] < of_columns[c]) of_columns[c] = offer(task_.columns, j + c, gaps[c], i);
      if (gaps[c] < of_row && (task_.ranks > 1 || gaps[c] == least))
        of_row = offer(task_.rows, i, gaps[c], j + c);
    }
  }

  const JointSweep<T>& task_;
  Range rows_;
  Range columns_;
  std::int64_t padded_;
  std::vector<T> steps_;
  std::vector<float> to_beat_;  ///< Of the columns; 0 if their bests are not wanted.
  std::vector<float> row_to_beat_;
  std::vector<Band> bands_;
};

template <class T>
void joint_tile_run(const JointSweep<T>& task, Range rows, Range columns) {
  JointTile<T>(task, rows, columns).sweep();
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::mp {

template <class T>
void joint_tile(Target target, const JointSweep<T>& task, Range rows, Range columns) {
  constexpr ByTarget<void(const JointSweep<T>&, Range, Range)> code =
      LOCUM_BY_TARGET(joint_tile_run<T>);
  code[target](task, rows, columns);
}

template void joint_tile(Target, const JointSweep<float>&, Range, Range);
template void joint_tile(Target, const JointSweep<double>&, Range, Range);

}  // namespace locum::cpu::mp
#endif
