// A tile's private copy of its rows, and how bests pass between a tile and the shared operand.
#pragma once

#include <atomic>
#include <bit>
#include <limits>

#include "matrix_profile/matrix_profile.hpp"

namespace locum::cpu::mp {

inline std::uint32_t gap_bits(std::uint64_t& best) {
  return static_cast<std::uint32_t>(std::atomic_ref(best).load(std::memory_order_relaxed) >> 32);
}

/// One window's bests, which several threads may improve at once.
struct Ranks {
  /// Each rank keeps the lesser of what it has and what it is handed, and hands on the other.
  /// Returns the gap to beat from now on.
  std::uint32_t offer(std::uint32_t gap, std::int64_t index) const {
    std::uint64_t ours = std::uint64_t{gap} << 32 | static_cast<std::uint32_t>(index);
    for (std::int64_t below = count; below-- > 0;) {
      const std::atomic_ref shared(last[-below * stride]);
      std::uint64_t seen = shared.load(std::memory_order_relaxed);
      while (ours < seen && !shared.compare_exchange_weak(seen, ours, std::memory_order_relaxed)) {
      }
      ours = std::max(ours, seen);
    }
    return gap_bits(*last);
  }

  std::uint64_t* last;
  std::int64_t stride = 0;
  std::int64_t count = 1;
};

/// A cell's score is higher for a nearer pair: its correlation or, if `Raw`, minus its D. A
/// window's threshold is the score that a cell must exceed to improve it.
template <class T, bool Raw>
struct Score {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int dropped_bits = 8 * sizeof(T) - 32;
  static constexpr T slack = Raw ? 0 : sizeof(T) == 4 ? LOCUM_MP_SLACK_F32 : LOCUM_MP_SLACK_F64;

  static T threshold_of(std::uint64_t* best, std::int64_t i) {
    const std::uint32_t gap = best == nullptr ? 0 : gap_bits(best[i]);
    if (gap == 0) return std::numeric_limits<T>::infinity();
    if constexpr (Raw) return -std::bit_cast<T>(Bits{gap} << dropped_bits);
    // The gap may have been rounded up to a float, and its own cell must not beat it.
    return 1 - std::bit_cast<float>(gap) * T(1 - 0x1p-23) + slack;
  }

  /// Offers the cell that raised a threshold to `threshold`.
  static void publish(const Ranks& ranks, T threshold, std::int64_t index) {
    const T gap = std::max<T>(0, Raw ? -threshold : 1 - (threshold - slack));
    ranks.offer(Raw ? static_cast<std::uint32_t>(std::bit_cast<Bits>(gap) >> dropped_bits)
                    : std::bit_cast<std::uint32_t>(static_cast<float>(gap)),
                index);
  }
};

/// The runs within `range`: each starts afresh, and the rest of it follows by the recurrence.
inline std::vector<Range> runs_of(const std::uint8_t* states, Range range) {
  std::vector<Range> runs;
  for (std::int64_t i = range.begin; i < range.end; ++i) {
    if (states[i] == LOCUM_MP_ABSENT) continue;
    if (states[i] == LOCUM_MP_RESTART || i == range.begin) runs.push_back({i, i});
    ++runs.back().end;
  }
  return runs;
}

template <class T, bool Raw>
struct TileRows {
  struct Row {
    T df;
    T dg;
    T norm;
    T threshold;
  };

  TileRows(const typename Sweep<T>::Side& from, Range whole)
      : side(from),
        first(whole.begin),
        runs(runs_of(from.states, whole)),
        rows(whole.size()),
        edge(whole.size()),
        nearest(whole.size(), -1) {
    for (const Range run : runs) {
      for (std::int64_t i = run.begin; i < run.end; ++i) {
        rows[i - first] = {side.steps[LOCUM_MP_DF][i], side.steps[LOCUM_MP_DG][i],
                           1 / side.steps[LOCUM_MP_INVERSE][i],
                           Score<T, Raw>::threshold_of(side.best, i)};
      }
    }
  }

  void publish_all() const {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (nearest[i] >= 0)
        Score<T, Raw>::publish({side.best + first + i}, rows[i].threshold, nearest[i]);
    }
  }

  const typename Sweep<T>::Side& side;
  std::int64_t first;
  std::vector<Range> runs;
  std::vector<Row> rows;
  /// For each row, the cov that the next strip's first column steps from.
  std::vector<T> edge;
  std::vector<std::int32_t> nearest;
};

}  // namespace locum::cpu::mp
