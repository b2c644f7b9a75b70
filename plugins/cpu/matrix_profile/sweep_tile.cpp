// The sweep of one tile, a strip of columns at a time.
//
// A strip's column values stay at hand while the rows stream past. Lane l of vector v holds
// column l * Depth + v, so the step down a diagonal moves each vector of covariances to the next
// register, and only the last needs a shuffle. A cell costs three multiply-adds; anything that
// improves a best leaves the loop, which about one row in fifty does.
//
// In a raw sweep, minus a cell's D stands in for both its covariance and its correlation.
#include "matrix_profile/tile_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/sweep_tile.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include "vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

/// The dot products of one window with a run of the other side's.
template <class T, bool Raw>
class DotProducts {
  using Side = typename Sweep<T>::Side;

 public:
  explicit DotProducts(std::int64_t window) : shape_(static_cast<std::size_t>(window)) {}

  void compute(const Side& ours, std::int64_t index, const Side& theirs, Range run, T* out) {
    const T scale = ours.steps[LOCUM_MP_SCALE][index];
    const T centre = ours.steps[LOCUM_MP_CENTRE][index];
    const T residual = ours.steps[LOCUM_MP_RESIDUAL][index];
    const T* samples = ours.samples + index;
    for (std::size_t k = 0; k < shape_.size(); ++k) {
      shape_[k] = samples[k] * scale - centre - residual;
    }
    const hn::ScalableTag<T> d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    const auto place = [&](std::int64_t j) { return out + (j - run.begin); };
    std::int64_t j = run.begin;
    for (; j + 4 * lanes <= run.end; j += 4 * lanes) in_lanes<4>(d, theirs, j, place(j));
    for (; j < run.end && run.size() >= lanes; j += lanes) {
      j = std::min(j, run.end - lanes);
      in_lanes<1>(d, theirs, j, place(j));
    }
    for (; j < run.end; ++j) in_lanes<1>(hn::CappedTag<T, 1>(), theirs, j, place(j));
  }

 private:
  // Our shape sums to zero, so their residual drops out. Partial sums keep long f32 windows exact.
  template <std::size_t Count, class D>
  HWY_INLINE void in_lanes(D d, const Side& theirs, std::int64_t first, T* out) const {
    constexpr std::size_t part = 256;
    const std::size_t lanes = hn::Lanes(d);
    hn::Vec<D> scale[Count];
    hn::Vec<D> centre[Count];
    hn::Vec<D> total[Count];
    for (std::size_t v = 0; v < Count; ++v) {
      scale[v] = hn::LoadU(d, theirs.steps[LOCUM_MP_SCALE] + first + v * lanes);
      centre[v] = hn::LoadU(d, theirs.steps[LOCUM_MP_CENTRE] + first + v * lanes);
      total[v] = hn::Zero(d);
    }
    for (std::size_t start = 0; start < shape_.size(); start += part) {
      hn::Vec<D> sum[Count];
      for (std::size_t v = 0; v < Count; ++v) sum[v] = hn::Zero(d);
      for (std::size_t k = start; k < std::min(shape_.size(), start + part); ++k) {
        for (std::size_t v = 0; v < Count; ++v) {
          const auto sample = hn::LoadU(d, theirs.samples + first + v * lanes + k);
          const auto ours = hn::Set(d, shape_[k]);
          const auto x = hn::MulSub(sample, scale[v], Raw ? ours : centre[v]);
          sum[v] = Raw ? hn::NegMulAdd(x, x, sum[v]) : hn::MulAdd(x, ours, sum[v]);
        }
      }
      for (std::size_t v = 0; v < Count; ++v) total[v] += sum[v];
    }
    for (std::size_t v = 0; v < Count; ++v) hn::StoreU(total[v], d, out + v * lanes);
  }

  std::vector<T> shape_;
};

/// The longest window for which every cell may be a dot product.
constexpr std::int64_t longest_multiplied = 32;

template <class T, bool Raw, std::size_t Depth>
class Strip {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr std::size_t lanes = hn::MaxLanes(D());
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T slack = Score<T, Raw>::slack;
  /// With 32 registers the multiply-adds set the pace. With 16, the loads do.
  static constexpr bool roomy = vector_registers >= 32;
  static constexpr bool narrow = Depth == 2;

 public:
  static constexpr std::int64_t width = Depth * lanes;

  /// If the strip is `fresh`, the rows' edge holds its first column's own covariances.
  Strip(const Sweep<T>& task, TileRows<T, Raw>& tile, Range columns, bool fresh)
      : task_(task), tile_(tile), columns_(columns), fresh_(fresh) {
    const auto& steps = task.columns.steps;
    for (std::int64_t c = 0; c < width; ++c) {
      const std::size_t at = place(c);
      const std::int64_t j = columns.begin + c;
      const bool real = j < columns.end && task.columns.states[j] != LOCUM_MP_ABSENT;
      const bool steps_in = real && !(fresh && c == 0);
      df_[at] = steps_in ? steps[LOCUM_MP_DF][j] : Raw && !real ? infinity : 0;
      dg_[at] = steps_in ? steps[LOCUM_MP_DG][j] : 0;
      inverse_[at] = real ? steps[LOCUM_MP_INVERSE][j] : 0;
      threshold_[at] = real ? Score<T, Raw>::threshold_of(task.columns.best, j) : infinity;
      column_[at] = real ? static_cast<T>(c) : -1;
      nearest_[at] = -1;
      cov_[at] = 0;
    }
  }

  void sweep(DotProducts<T, Raw>& dots, std::int64_t row_end) {
    // A whole vector of dot products takes no longer than one does.
    const std::int64_t vector_end = columns_.begin + std::int64_t{lanes};
    const Range dotted{columns_.begin, std::clamp(vector_end, columns_.end, task_.columns.windows)};
    for (const Range run : tile_.runs) {
      if (run.begin >= row_end) break;
      T direct[width];
      dots.compute(task_.rows, run.begin, task_.columns, dotted, direct);
      for (std::int64_t c = 0; c < width; ++c) cov_[place(c)] = c < columns_.size() ? direct[c] : 0;
      const std::int64_t end = std::min(run.end, row_end) - tile_.first;
      for (std::int64_t row = run.begin - tile_.first; row < end;
           row = step_to_next_hit(row, end)) {
        task_.ranks == 1 ? record(row) : record_ranks(row);
      }
    }
    publish();
  }

  /// Takes every cell's dot product, so the columns need not be of one run.
  void multiply(std::int64_t row_end) {
    HWY_ALIGN T shapes[longest_multiplied][width];
    for (std::int64_t k = 0; k < task_.window; ++k) {
      for (std::int64_t c = 0; c < width; ++c) {
        shapes[k][place(c)] =
            column_[place(c)] < 0 ? 0 : centred(task_.columns, columns_.begin + c, k);
      }
    }
    for (const Range run : tile_.runs) {
      for (std::int64_t i = run.begin; i < std::min(run.end, row_end); ++i) multiply_row(shapes, i);
    }
    publish();
  }

 private:
  static HWY_INLINE T centred(const typename Sweep<T>::Side& side, std::int64_t i, std::int64_t k) {
    return side.samples[i + k] * side.steps[LOCUM_MP_SCALE][i] - side.steps[LOCUM_MP_CENTRE][i] -
           side.steps[LOCUM_MP_RESIDUAL][i];
  }

  HWY_INLINE void multiply_row(const T (*shapes)[width], std::int64_t i) {
    const D d;
    V cov[Depth];
    for (std::size_t v = 0; v < Depth; ++v) cov[v] = hn::Zero(d);
    for (std::int64_t k = 0; k < task_.window; ++k) {
      const V ours = hn::Set(d, centred(task_.rows, i, k));
      for (std::size_t v = 0; v < Depth; ++v) cov[v] = hn::MulAdd(ours, load(shapes[k], v), cov[v]);
    }
    const std::int64_t row = i - tile_.first;
    if (HWY_LIKELY(!any_better(cov, tile_.rows[row]))) return;
    for (std::size_t v = 0; v < Depth; ++v) hn::Store(cov[v], d, cov_ + v * lanes);
    task_.ranks == 1 ? record(row) : record_ranks(row);
  }

  void publish() const {
    for (std::int64_t c = 0; c < columns_.size(); ++c) {
      const std::size_t at = place(c);
      if (nearest_[at] < 0) continue;
      Score<T, Raw>::publish({task_.columns.best + columns_.begin + c}, threshold_[at],
                             tile_.first + static_cast<std::int64_t>(nearest_[at]));
    }
  }

  static std::size_t place(std::int64_t column) {
    const auto c = static_cast<std::size_t>(column);
    return c % Depth * lanes + c / Depth;
  }
  static HWY_INLINE V load(const T* values, std::size_t v) {
    return hn::Load(D(), values + v * lanes);
  }

  /// One of the strip's values for each column, in registers if there is room.
  class Held {
   public:
    HWY_INLINE explicit Held(const T* values) : values_(values) {
      for (std::size_t v = 0; roomy && v < Depth; ++v) vectors_[v] = load(values, v);
    }
    HWY_INLINE V operator[](std::size_t v) const { return roomy ? vectors_[v] : load(values_, v); }

   private:
    const T* values_;
    V vectors_[Depth]{};
  };

  HWY_INLINE static V stepped(V before, V row_df, V row_dg, V df, V dg) {
    if constexpr (Raw) {
      const V in = row_df - df;
      const V out = row_dg - dg;
      return hn::NegMulAdd(in, in, hn::MulAdd(out, out, before));
    }
    // A narrow strip waits for each step's result, so it does what it can beforehand.
    if constexpr (narrow) return before + hn::MulAdd(row_dg, df, row_df * dg);
    return hn::MulAdd(row_dg, df, hn::MulAdd(row_df, dg, before));
  }

  /// A maximum competes with multiply-adds for their units. Gathering signs does not.
  HWY_INLINE bool any_above(const V (&cov)[Depth], V bar) const {
    const D d;
    if constexpr (Raw || !roomy) {
      const auto score = [&](std::size_t v)
                             HWY_ATTR { return Raw ? cov[v] : cov[v] * load(inverse_, v); };
      V highest = score(Depth - 1);
      for (std::size_t v = Depth - 1; v-- > 0;) highest = hn::Max(highest, score(v));
      return !hn::AllFalse(d, highest > bar);
    }
    const auto margin = [&](std::size_t v)
                            HWY_ATTR { return hn::NegMulAdd(cov[v], load(inverse_, v), bar); };
    V signs = hn::Or(margin(Depth - 1), margin(Depth - 2));
    for (std::size_t v = Depth - 2; v > 0; v -= 2) {
      signs = hn::Or3(signs, margin(v - 1), margin(v - 2));
    }
    const hn::RebindToSigned<D> bits;
    return !hn::AllFalse(bits, hn::BitCast(bits, signs) < hn::Zero(bits));
  }

  /// `any_above` holds a lane's columns to their lowest threshold, so where those are far apart its
  /// alarms are mostly false. This gives each column its own.
  HWY_INLINE bool any_better(const V (&cov)[Depth],
                             const typename TileRows<T, Raw>::Row& row) const {
    const D d;
    const auto better = [&](std::size_t v) HWY_ATTR {
      const V bar = hn::Min(load(threshold_, v), hn::Set(d, row.threshold));
      return Raw ? cov[v] > bar : cov[v] * load(inverse_, v) > bar * hn::Set(d, row.norm);
    };
    auto any = better(0);
    for (std::size_t v = 1; v < Depth; ++v) any = hn::Or(any, better(v));
    return !hn::AllFalse(d, any);
  }

  /// The hot loop. Returns the first row after `row` that may improve a best, or `end`.
  HWY_INLINE std::int64_t step_to_next_hit(std::int64_t row, std::int64_t end) {
    const D d;
    const hn::RebindToSigned<D> bits;
    const auto up_one_lane =
        hn::IndicesFromVec(d, hn::And(hn::Iota(bits, lanes - 1), hn::Set(bits, lanes - 1)));
    const auto first_lane = hn::FirstN(d, 1);
    const auto given = hn::FirstN(d, fresh_ ? 1 : 0);
    const auto* HWY_RESTRICT rows = tile_.rows.data();
    T* HWY_RESTRICT edge = tile_.edge.data();
    const Held column_df(df_);
    const Held column_dg(dg_);
    V cov[Depth];
    V lowest = load(threshold_, 0);
    for (std::size_t v = 0; v < Depth; ++v) {
      cov[v] = load(cov_, v);
      lowest = hn::Min(lowest, load(threshold_, v));
    }
    while (++row < end) {
      const V turned = hn::TableLookupLanes(cov[Depth - 1], up_one_lane);
      const V entering = hn::IfThenElse(first_lane, hn::Set(d, edge[row]), turned);
      edge[row] = hn::GetLane(turned);
      const V df = hn::Set(d, rows[row].df);
      const V dg = hn::Set(d, rows[row].dg);
      V bar = hn::Min(lowest, hn::Set(d, rows[row].threshold));
      if constexpr (!Raw) bar *= hn::Set(d, rows[row].norm);
      for (std::size_t v = Depth; v-- > 0;) {
        const V before = v == 0 ? entering : cov[v - 1];
        cov[v] = stepped(before, df, dg, column_df[v], column_dg[v]);
        // In a raw sweep no DF and DG can make a step do nothing.
        if (Raw && v == 0) cov[v] = hn::IfThenElse(given, before, cov[v]);
      }
      if (!narrow && HWY_LIKELY(!any_above(cov, bar))) continue;
      // Otherwise the compiler keeps what both tests load, and runs out of registers.
      if constexpr (!narrow) std::atomic_signal_fence(std::memory_order_seq_cst);
      if (HWY_UNLIKELY(any_better(cov, rows[row]))) break;
    }
    for (std::size_t v = 0; v < Depth; ++v) hn::Store(cov[v], d, cov_ + v * lanes);
    return row;
  }

  /// Raises the thresholds that this row's cells beat.
  HWY_INLINE void record(std::int64_t row) {
    const D d;
    const std::int64_t i = tile_.first + row;
    const std::int64_t skipped = i + task_.min_diagonal - columns_.begin;
    const V first_column = hn::Set(d, static_cast<T>(std::max<std::int64_t>(skipped, 0)));
    const V inverse = hn::Set(d, task_.rows.steps[LOCUM_MP_INVERSE][i]);
    V best = hn::Set(d, -infinity);
    V best_column = hn::Zero(d);
    for (std::size_t v = 0; v < Depth; ++v) {
      const V column = load(column_, v);
      const V r = hn::IfThenElse(column < first_column, hn::Set(d, -infinity),
                                 load(cov_, v) * load(inverse_, v) * inverse);
      const auto better = r > load(threshold_, v);
      hn::Store(hn::IfThenElse(better, r + hn::Set(d, slack), load(threshold_, v)), d,
                threshold_ + v * lanes);
      hn::Store(hn::IfThenElse(better, hn::Set(d, static_cast<T>(row)), load(nearest_, v)), d,
                nearest_ + v * lanes);
      best_column = hn::IfThenElse(r > best, column, best_column);
      best = hn::Max(best, r);
    }
    T& threshold = tile_.rows[row].threshold;
    if (hn::AllFalse(d, best > hn::Set(d, threshold))) return;
    const V top = hn::MaxOfLanes(d, best);
    const V tied = hn::IfThenElse(best == top, best_column, hn::Set(d, infinity));
    threshold = hn::GetLane(top) + slack;
    tile_.nearest[row] = static_cast<std::int32_t>(columns_.begin) +
                         static_cast<std::int32_t>(hn::GetLane(hn::MinOfLanes(d, tied)));
  }

  /// The same where a window has several ranks, which go straight to the shared bests.
  HWY_NOINLINE void record_ranks(std::int64_t row) {
    const std::int64_t i = tile_.first + row;
    const T inverse = task_.rows.steps[LOCUM_MP_INVERSE][i];
    const auto offer = [&](const typename Sweep<T>::Side& side, std::int64_t ours, T r,
                           std::int64_t theirs) {
      Score<T, Raw>::publish({side.best + ours, side.windows, task_.ranks}, r + slack, theirs);
      return Score<T, Raw>::threshold_of(side.best, ours);
    };
    T& threshold = tile_.rows[row].threshold;
    const std::int64_t skipped = i + task_.min_diagonal - columns_.begin;
    HWY_ALIGN T hits[lanes];
    hn::Store(hits_by_lane(inverse, threshold), D(), hits);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      for (std::size_t v = 0; hits[lane] != 0 && v < Depth; ++v) {
        const auto c = static_cast<std::int64_t>(lane * Depth + v);
        const std::size_t at = place(c);
        if (c < skipped || column_[at] < 0) continue;
        const T r = cov_[at] * inverse_[at] * inverse;
        if (r > threshold_[at]) threshold_[at] = offer(task_.columns, columns_.begin + c, r, i);
        if (r > threshold) threshold = offer(task_.rows, i, r, columns_.begin + c);
      }
    }
  }

  /// 1 in each lane that has a cell above its column's threshold or the row's, and otherwise 0.
  HWY_INLINE V hits_by_lane(T row_inverse, T row_threshold) const {
    const D d;
    V hits = hn::Zero(d);
    for (std::size_t v = 0; v < Depth; ++v) {
      const V r = load(cov_, v) * load(inverse_, v) * hn::Set(d, row_inverse);
      const V bar = hn::Min(load(threshold_, v), hn::Set(d, row_threshold));
      hits = hn::IfThenElse(r > bar, hn::Set(d, 1), hits);
    }
    return hits;
  }

  HWY_ALIGN T cov_[width];
  HWY_ALIGN T df_[width];
  HWY_ALIGN T dg_[width];
  HWY_ALIGN T inverse_[width];
  HWY_ALIGN T threshold_[width];
  HWY_ALIGN T column_[width];   ///< Within the strip; -1 if it is padding or absent.
  HWY_ALIGN T nearest_[width];  ///< A row of the tile, or -1.
  const Sweep<T>& task_;
  TileRows<T, Raw>& tile_;
  Range columns_;
  bool fresh_;
};

/// Does the tile by dot products alone, if its runs are so short that this is quicker.
template <class T>
bool try_multiplying(const Sweep<T>& task, TileRows<T, false>& tile, Range columns,
                     std::int64_t runs) {
  using Wide = Strip<T, false, 8>;
  // For each row, in multiply-adds of vectors.
  constexpr std::int64_t cost_of_a_run = 16;
  const std::int64_t cost_of_a_strip = 8 * (task.window + 4);
  const std::int64_t strips = (columns.size() + Wide::width - 1) / Wide::width;
  if (task.window > longest_multiplied || strips * cost_of_a_strip >= runs * cost_of_a_run)
    return false;
  for (std::int64_t j = columns.begin; j < columns.end; j += Wide::width) {
    task.control.throw_if_cancelled();
    const Range strip{j, std::min(columns.end, j + Wide::width)};
    Wide(task, tile, strip, false).multiply(strip.end - task.min_diagonal);
  }
  return true;
}

template <class T, bool Raw>
void sweep_strips(const Sweep<T>& task, Range rows, Range columns) {
  using Wide = Strip<T, Raw, 8>;
  using Narrow = Strip<T, Raw, 2>;
  columns.begin = std::max(columns.begin, rows.begin + task.min_diagonal);
  rows.end = std::min(rows.end, columns.end - task.min_diagonal);
  TileRows<T, Raw> tile(task.rows, rows);
  const std::vector<Range> runs = runs_of(task.columns.states, columns);
  if constexpr (!Raw) {
    if (try_multiplying(task, tile, columns, std::ssize(runs))) return tile.publish_all();
  }
  DotProducts<T, Raw> dots(task.window);
  for (const Range run : runs) {
    for (std::int64_t j = run.begin, width = 0; j < run.end; j += width) {
      // Two narrow strips cost less than a wide one.
      width = run.end - j <= 2 * Narrow::width ? Narrow::width : Wide::width;
      task.control.throw_if_cancelled();
      const Range strip{j, std::min(run.end, j + width)};
      // One row past the strip's last cell, which leaves the edge for the next strip's.
      const std::int64_t row_end = std::min(rows.end, strip.end - task.min_diagonal + 1);
      const bool fresh = j == run.begin;
      if (fresh) dots.compute(task.columns, j, task.rows, {rows.begin, row_end}, tile.edge.data());
      if (strip.size() <= Narrow::width) {
        Narrow(task, tile, strip, fresh).sweep(dots, row_end);
      } else {
        Wide(task, tile, strip, fresh).sweep(dots, row_end);
      }
    }
  }
  tile.publish_all();
}

template <class T>
void sweep_either(const Sweep<T>& task, Range rows, Range columns) {
  (task.raw ? sweep_strips<T, true> : sweep_strips<T, false>)(task, rows, columns);
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::mp {

template <class T>
void sweep_tile(Target target, const Sweep<T>& task, Range rows, Range columns) {
  constexpr ByTarget<void(const Sweep<T>&, Range, Range)> code = LOCUM_BY_TARGET(sweep_either<T>);
  code[target](task, rows, columns);
}

template void sweep_tile(Target, const Sweep<float>&, Range, Range);
template void sweep_tile(Target, const Sweep<double>&, Range, Range);

}  // namespace locum::cpu::mp
#endif
