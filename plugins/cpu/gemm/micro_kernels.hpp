// The vectorised inner loops. They take A's real and imaginary parts as separate lines, and B's as
// separate columns, so one real kernel serves complex products at the same rate.
#pragma once

#include "gemm/product.hpp"
#include "targets.hpp"

namespace locum::cpu::matmul {

inline constexpr Index tile_lines = 6;
inline constexpr Index dot_rows = 4;
/// In a deep strip, the turns from the prefetch of one row of C to that of the next.
inline constexpr Index turns_per_row = 24;
inline constexpr Index least_deep = (tile_lines + 1) * turns_per_row;

/// A row of tiles: a few lines of A by panels of B. Steps count reals.
template <class R>
struct Strip {
  /// Line i starts at a + i / 2 * a_pair + i % 2 * a_odd.
  const R* a;
  Index a_odd;
  Index a_pair;
  Index a_step;
  /// A panel's rows are dense, and can be read as whole vectors.
  const R* b;
  Index b_step;
  Index b_panel;
  Index depth;
  Index width;  ///< Reals in a row of C: whole panels, or less than one.
  Matrix<R> c;
  const Scale<R>* scale;
  /// The next strip's A is prefetched as six dense runs, laid out like the lines above, and with
  /// each panel come this many reals of each run.
  Index ahead = 0;
  Index ahead_odd = 0;
  Index ahead_pair = 0;
  bool b_from_memory = false;  ///< B is large, and is read where it lies.
};

/// Dot products of rows of A with one or two dense columns.
template <class R>
struct Dots {
  std::array<const R*, dot_rows> rows;
  std::array<const R*, 2> columns;
  Index depth;
  std::array<std::array<R, 2>, dot_rows> sums;
};

template <class R>
struct MicroKernels {
  static constexpr std::array<Index, 4> heights{tile_lines, 4, 2, 1};

  Index lanes;
  Index panel;  ///< Reals across a whole tile.
  /// By position in `heights`, and then by vectors across, less one.
  std::array<std::array<void (*)(const Strip<R>&), 4>, heights.size()> strip;
  /// For whole tiles whose A and B are both packed, and at least `least_deep` deep.
  void (*deep_strip)(const Strip<R>&);
  /// By columns, less one.
  std::array<void (*)(Dots<R>&), 2> dots;
};

template <class R>
const MicroKernels<R>& micro_kernels(Target target);

}  // namespace locum::cpu::matmul
