// The moments of each window, and its distance to a neighbour or a query: direct sums, in f64.
#include <cmath>
#include <limits>
#include <utility>

#include "matrix_profile/matrix_profile.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/direct.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include "matrix_profile/running_sum-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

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

/// One window, less its mean and at unit length. By default, just as it is.
template <class T>
struct Shape {
  static Shape of(const typename Finish<T>::Side& side, std::int64_t i) {
    const Table<const double>& moments = side.moments;
    return {side.samples + i, moments[LOCUM_MP_SCALE][i], moments[LOCUM_MP_CENTRE][i],
            moments[LOCUM_MP_RESIDUAL][i], 1 / moments[LOCUM_MP_NORM][i]};
  }

  template <class D>
  HWY_INLINE hn::Vec<D> at(D d, std::int64_t k) const {
    const auto x = hn::MulSub(load_wide(d, samples + k), hn::Set(d, scale), hn::Set(d, centre));
    return (x - hn::Set(d, residual)) * hn::Set(d, inverse);
  }

  const T* samples;
  double scale = 1;
  double centre = 0;
  double residual = 0;
  double inverse = 1;
};

// Differences, not a dot product: near a match, 1 - r would cancel to nothing.
template <class A, class B>
double squared_difference(const Shape<A>& a, const Shape<B>& b, std::int64_t window) {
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

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The plain distance between two windows, at any scale.
template <class A, class B>
double raw_distance(const A* a, const B* b, std::int64_t window) {
  const double sum = squared_difference<A, B>({a}, {b}, window);
  if (std::isnan(sum)) return infinity;
  if (sum > 1e-250 && sum < infinity) return std::sqrt(sum);
  if (sum == 0 && std::equal(a, a + window, b)) return 0;
  double length = 0;
  for (std::int64_t k = 0; k < window; ++k) length = std::hypot(length, double{a[k]} - b[k]);
  return length;
}

template <class T>
double distance_between(const Finish<T>& task, std::int64_t i, std::int64_t j) {
  if (task.raw) return raw_distance(task.rows.samples + i, task.columns.samples + j, task.window);
  const bool row_constant = task.rows.moments[LOCUM_MP_NORM][i] == 0;
  const bool column_constant = task.columns.moments[LOCUM_MP_NORM][j] == 0;
  const double sum = row_constant || column_constant
                         ? static_cast<double>(row_constant != column_constant)
                         : squared_difference(Shape<T>::of(task.rows, i),
                                              Shape<T>::of(task.columns, j), task.window);
  return std::sqrt(static_cast<double>(task.window) * sum);
}

template <class T>
void finish_run(const Finish<T>& task, Range windows) {
  for (std::int64_t i = windows.begin; i < windows.end; ++i) {
    task.distance[i] =
        task.neighbor[i] < 0 ? infinity : distance_between(task, i, task.neighbor[i]);
  }
}

/// Compares a query with blocks of adjacent windows, at one multiply-add a sample.
///
/// A block's windows overlap in a core. Samples are centred on the core's mean, and each window's
/// sums grow outwards from the core, so nothing outside a window ever enters them.
template <class T>
class Searcher {
  static constexpr std::int64_t lanes = hn::MaxLanes(Wide());
  static constexpr std::int64_t depth = 8;
  static constexpr std::int64_t longest_block = 1024;

 public:
  explicit Searcher(const Search<T>& task)
      : task_(task),
        window_(task.window),
        query_squares_(squared_difference<double, double>({task.query}, {task.query, 0}, window_)) {
  }

  void run(Range windows) {
    // A core of half the window keeps its mean close to the window's. Short ones need no such care.
    const std::int64_t block = task_.raw       ? longest_block
                               : window_ < 128 ? std::min<std::int64_t>(window_, 64)
                                               : std::min(longest_block, window_ / 128 * 64);
    bool ordinary = !task_.raw || query_squares_ < 1e250;
    // Samples are looked at only as they are needed, so that their loads overlap the arithmetic.
    std::int64_t seen = windows.begin;
    for (std::int64_t i = windows.begin; i < windows.end;) {
      const std::int64_t count = std::min(block, windows.end - i);
      const std::int64_t end = i + count + window_ - 1;
      ordinary = ordinary && has_ordinary_sizes({std::exchange(seen, end), end});
      if (!ordinary) {
        for (std::int64_t j = i; j < i + count; ++j) task_.distance[j] = careful_distance(j);
      } else if (task_.raw) {
        search_raw(i, count);
      } else {
        search_normalised(i, count);
      }
      i += count;
    }
  }

 private:
  /// Whether no square of a difference between samples can overflow or vanish.
  bool has_ordinary_sizes(Range samples) const {
    if constexpr (std::is_same_v<T, float>) return true;
    std::int64_t odd = 0;
    for (std::int64_t i = samples.begin; i < samples.end; ++i) {
      const double size = std::abs(task_.samples[i]);
      odd += ((size > 0) & (size < 1e-100)) | ((size > 1e100) & (size < infinity));
    }
    return odd == 0;
  }

  double careful_distance(std::int64_t i) const {
    if (task_.raw) return raw_distance(task_.samples + i, task_.query, window_);
    double moments[LOCUM_MP_MOMENTS];
    prepare_lanes<1>(Single(), Prepare<T>{window_, task_.samples + i, {moments, 1}}, 0);
    const double norm = moments[LOCUM_MP_NORM];
    if (!(norm > 0)) return norm == 0 ? from_constant() : infinity;
    return from_shape(Shape<T>::of({task_.samples + i, {moments, 1}}, 0));
  }

  double from_constant() const {
    return query_squares_ == 0 ? 0 : std::sqrt(static_cast<double>(window_));
  }

  /// What is below rounding is an exact match.
  double from_shape(const Shape<T>& shape) const {
    const double sum = squared_difference<T, double>(shape, {task_.query}, window_);
    return sum < 1e-27 ? 0 : std::sqrt(static_cast<double>(window_) * sum);
  }

  /// For `count` windows from `first`, sums `term` over their centred samples and the query's.
  template <class Term>
  HWY_INLINE void slide(std::int64_t first, std::int64_t count, double centre, const Term& term) {
    std::fill_n(totals_, (count + depth * lanes - 1) / (depth * lanes) * (depth * lanes), 0);
    for (std::int64_t start = 0; start < window_; start += longest_block) {
      const std::int64_t length = std::min(longest_block, window_ - start);
      const T* samples = task_.samples + first + start;
      for (std::int64_t k = 0; k < count + length - 1; ++k) centred_[k] = samples[k] - centre;
      for (std::int64_t at = 0; at < count; at += depth * lanes) {
        slide_vectors(centred_ + at, task_.query + start, length, totals_ + at, term);
      }
    }
  }

  // Query samples a vector apart meet the same vectors of the series, which are loaded once.
  template <class Term>
  static HWY_INLINE void slide_vectors(const double* x, const double* query, std::int64_t length,
                                       double* totals, const Term& term) {
    constexpr std::int64_t together = 4;
    const Wide d;
    hn::Vec<Wide> sum[depth];
    for (std::int64_t v = 0; v < depth; ++v) sum[v] = hn::Zero(d);
    std::int64_t k = 0;
    for (; k + together * lanes <= length; k += together * lanes) {
#pragma GCC unroll 1
      for (std::int64_t lane = k; lane < k + lanes; ++lane) {
        for (std::int64_t u = 0; u < together; ++u) {
          const auto q = hn::Set(d, query[lane + u * lanes]);
          for (std::int64_t v = 0; v < depth; ++v) {
            sum[v] = term(hn::LoadU(d, x + lane + (u + v) * lanes), q, sum[v]);
          }
        }
      }
    }
    for (; k < length; ++k) {
      for (std::int64_t v = 0; v < depth; ++v) {
        sum[v] = term(hn::LoadU(d, x + k + v * lanes), hn::Set(d, query[k]), sum[v]);
      }
    }
    for (std::int64_t v = 0; v < depth; ++v) {
      hn::StoreU(hn::LoadU(d, totals + v * lanes) + sum[v], d, totals + v * lanes);
    }
  }

  void search_raw(std::int64_t first, std::int64_t count) {
    slide(first, count, 0,
          [](auto x, auto q, auto sum) HWY_ATTR { return hn::MulAdd(x - q, x - q, sum); });
    for (std::int64_t i = 0; i < count; ++i) {
      const double sum = totals_[i];
      task_.distance[first + i] = sum > 1e-250 ? std::sqrt(sum)
                                  : sum >= 0   ? careful_distance(first + i)
                                               : infinity;
    }
  }

  struct Sums {
    void add(double x) {
      plain += x;
      squares += x * x;
    }
    double plain = 0;
    double squares = 0;
  };

  static Sums sums_about(double centre, const T* samples, std::int64_t count) {
    const Wide d;
    auto plain = hn::Zero(d);
    auto squares = hn::Zero(d);
    std::int64_t k = 0;
    for (; k + lanes <= count; k += lanes) {
      const auto x = load_wide(d, samples + k) - hn::Set(d, centre);
      plain += x;
      squares = hn::MulAdd(x, x, squares);
    }
    Sums sums{hn::GetLane(hn::SumOfLanes(d, plain)), hn::GetLane(hn::SumOfLanes(d, squares))};
    for (; k < count; ++k) sums.add(samples[k] - centre);
    return sums;
  }

  void search_normalised(std::int64_t first, std::int64_t count) {
    const T* samples = task_.samples + first;
    const T* core = samples + count - 1;
    const std::int64_t core_size = window_ - count + 1;
    const double centre =
        *core + sums_about(*core, core, core_size).plain / static_cast<double>(core_size);
    slide(first, count, centre,
          [](auto x, auto q, auto sum) HWY_ATTR { return hn::MulAdd(x, q, sum); });

    // Heads and tails each have one end of the core. If those are one sample, it is the centre.
    const Sums middle = sums_about(centre, core + 1, core_size - 2);
    const std::int64_t whole = count / lanes * lanes;
    sum_heads(Wide(), samples, {0, whole}, centre,
              sum_heads(Single(), samples, {whole, count}, centre, middle));
    write_block(Single(), first, {whole, count}, centre,
                write_block(Wide(), first, {0, whole}, centre, {}));
  }

  /// Each takes and returns the sums so far.
  template <class D>
  HWY_INLINE Sums sum_heads(D d, const T* samples, Range range, double centre, Sums start) {
    constexpr auto step = static_cast<std::int64_t>(hn::MaxLanes(D()));
    RunningSum<D, false> plain(start.plain);
    RunningSum<D, false> squares(start.squares);
    for (std::int64_t i = range.end - step; i >= range.begin; i -= step) {
      const auto x = load_wide(d, samples + i) - hn::Set(d, centre);
      hn::StoreU(plain.add(x), d, head_sums_ + i);
      hn::StoreU(squares.add(x * x), d, head_squares_ + i);
    }
    return {plain.total(), squares.total()};
  }

  template <class D>
  HWY_INLINE Sums write_block(D d, std::int64_t first, Range range, double centre, Sums start) {
    constexpr auto step = static_cast<std::int64_t>(hn::MaxLanes(D()));
    RunningSum<D, true> plain(start.plain);
    RunningSum<D, true> squares(start.squares);
    for (std::int64_t i = range.begin; i < range.end; i += step) {
      const auto x = load_wide(d, task_.samples + first + i + window_ - 1) - hn::Set(d, centre);
      write_distances(d, first, i, centre, hn::LoadU(d, head_sums_ + i) + plain.add(x),
                      hn::LoadU(d, head_squares_ + i) + squares.add(x * x));
    }
    return {plain.total(), squares.total()};
  }

  /// For a vector of the block's windows, from its i-th on, with their sums about the centre.
  template <class D>
  HWY_INLINE void write_distances(D d, std::int64_t first, std::int64_t i, double centre,
                                  hn::Vec<D> plain, hn::Vec<D> squares) {
    const auto length = static_cast<double>(window_);
    const auto mean = plain * hn::Set(d, share_);
    const auto norm = hn::Sqrt(squares - plain * mean);
    const auto product = hn::LoadU(d, totals_ + i);
    const auto squared = hn::Set(d, 1 + query_squares_) - (product + product) / norm;
    double* distances = task_.distance + first + i;
    hn::StoreU(hn::Sqrt(hn::Set(d, length) * squared), d, distances);
    // Nearer a match, the dot product has cancelled too much.
    const auto sound = hn::And(norm > hn::Zero(d), squared > hn::Set(d, 1e-3));
    if (HWY_LIKELY(hn::AllTrue(d, sound))) return;
    double norms[lanes];
    double means[lanes];
    hn::StoreU(hn::IfThenElse(sound, hn::Set(d, -1), norm), d, norms);
    hn::StoreU(mean, d, means);
    for (std::size_t k = 0; k < hn::Lanes(d); ++k) {
      if (norms[k] < 0) continue;
      distances[k] =
          norms[k] > 0
              ? from_shape({task_.samples + first + i + k, 1, centre, means[k], 1 / norms[k]})
          : norms[k] == 0 ? from_constant()
                          : infinity;
    }
  }

  const Search<T>& task_;
  std::int64_t window_;
  double share_ = 1 / static_cast<double>(window_);
  double query_squares_;
  double centred_[2 * longest_block]{};
  double totals_[longest_block];
  double head_sums_[longest_block];  ///< From each window's start to just before the core's end.
  double head_squares_[longest_block];
};

template <class T>
void search_run(const Search<T>& task, Range windows) {
  Searcher<T>(task).run(windows);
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

template <class T>
void search(Target target, const Search<T>& task, Range windows) {
  constexpr ByTarget<void(const Search<T>&, Range)> code = LOCUM_BY_TARGET(search_run<T>);
  code[target](task, windows);
}

template void search(Target, const Search<float>&, Range);
template void search(Target, const Search<double>&, Range);
template void prepare(Target, const Prepare<float>&, Range);
template void prepare(Target, const Prepare<double>&, Range);
template void finish(Target, const Finish<float>&, Range);
template void finish(Target, const Finish<double>&, Range);

}  // namespace locum::cpu::mp
#endif
