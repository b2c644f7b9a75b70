// One direction of a screen: what its threads share. docs/screening.md derives the bounds.
#pragma once

#include <atomic>
#include <cmath>

#include "matrix_profile/tile_rows.hpp"

namespace locum::cpu::mp {

inline constexpr float unit_roundoff = 0x1p-24F;

/// The samples that all the windows of a run have in common.
struct Core {
  float centre;
  float inverse;  ///< Of its norm about the centre.
  float doubt;    ///< What rounding may have taken from its correlation with another.
};

inline float load_shared(float& value) {
  return std::atomic_ref(value).load(std::memory_order_relaxed);
}
inline void store_shared(float& place, float value) {
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
}

/// Improves the rows' bests. Any thread may improve any row, and a stale ceiling or limit is only
/// lax.
struct Screen {
  struct Side {
    Table<const float> samples;
    Table<const float> windows;
    std::uint64_t* best;  ///< The last rank.
    std::int64_t count;
  };
  struct Run {
    std::int64_t first;  ///< Its first row.
    Core core{};
    float limit =
        shut;  ///< No core whose correlation with this one is at most that can improve a row.
    std::int64_t survivors = 0;  ///< Among the sampled cores.
  };
  /// A segment of a core.
  struct Cut {
    std::int64_t end;
    float weight;  ///< What makes its sum a coefficient.
  };
  /// A cell of some row that has not been measured.
  struct Cell {
    float floor;  ///< The least that its gap may be.
    std::int64_t column;
  };
  /// Limits that every core passes and that none does, and doubts that pass any and none.
  static constexpr float open = -4;
  static constexpr float shut = 4;
  static constexpr float unknown = 2;
  static constexpr float unused = -8;
  static constexpr float finished = -8;  ///< The ceiling of a row that needs no more cells.

  static std::uint64_t packed(Cell cell) {
    const auto bits = std::bit_cast<std::uint32_t>(cell.floor > 0 ? cell.floor : 0.0F);
    return std::uint64_t{bits} << 32 | static_cast<std::uint32_t>(cell.column);
  }
  static Cell unpacked(std::uint64_t cell) {
    return {std::bit_cast<float>(static_cast<std::uint32_t>(cell >> 32)),
            static_cast<std::uint32_t>(cell)};
  }

  std::int64_t core_length() const { return window - run + 1; }
  /// A core's coefficients, and then the norm of what they leave.
  std::int64_t depth() const { return segments + 1; }

  float gap_to_beat(std::int64_t i) const {
    const auto gap = std::bit_cast<float>(gap_bits(rows.best[i]));
    const bool present = rows.windows[LOCUM_MP_SCREEN_INVERSE][i] > 0;
    return present && gap > static_cast<float>(LOCUM_MP_SLACK_F64) ? gap : finished;
  }

  void lower_ceiling(std::int64_t i, float to) {
    if (to < load_shared(ceilings[i])) store_shared(ceilings[i], to);
  }

  /// Keeps the likelier of the row's cell and another, and returns the one that it does not keep.
  Cell keep_likelier(std::int64_t i, Cell cell) {
    const std::uint64_t ours = packed(cell);
    const std::atomic_ref shared(likeliest[i]);
    std::uint64_t seen = shared.load(std::memory_order_relaxed);
    while (ours < seen && !shared.compare_exchange_weak(seen, ours, std::memory_order_relaxed)) {
    }
    return unpacked(std::max(ours, seen));
  }

  std::int64_t window;
  std::int64_t run;
  std::int64_t segments;
  std::int64_t ranks;
  Range diagonals;  ///< The j - i of the cells that count.
  Side rows;
  Side columns;
  const plugin::Control& control;

  std::vector<float> ceilings{};  ///< The most that each row's last rank will end with.
  std::vector<std::uint64_t> likeliest{};
  std::vector<Cut> cuts{};
  std::vector<Run> runs{};
  std::vector<float> coefficients{};  ///< `depth` for each run.
};

/// Runs are taken this many at a time, so as many more follow the last. They are shut, and start
/// past every row.
inline constexpr std::int64_t spare_runs = 6;
inline constexpr std::int64_t sampled_cores = 512;

void describe_runs(Target target, Screen& screen, Range runs);
/// Counts their survivors among a few cores.
void sample_runs(Target target, Screen& screen, Range runs);
/// A column core is numbered by the last window that holds it.
void screen_tile(Target target, Screen& screen, Range runs, Range cores);
/// For when every tile is done.
void measure_likeliest(Target target, Screen& screen, Range rows);

}  // namespace locum::cpu::mp
