// The vectorised pieces of the reductions. Both work down columns, with a state in each lane, so
// rows, columns and interleaved channels all come to the same two loops.
#pragma once

#include "../../common/operands.hpp"
#include "kernel.hpp"
#include "locum/tasks/reduce.h"
#include "platform/compiler.hpp"

namespace locum::cpu::reduction {

using Index = std::int64_t;

/// No vector has more lanes, so arrays with this many to spare can be overrun.
inline constexpr Index widest_vector = 16;

using plugin::is_complex, plugin::is_integer, plugin::size_of;

constexpr Index divide_up(Index total, Index each) { return (total + each - 1) / each; }

/// Many states, with an array for each word of locum/tasks/reduce.h. A word is as wide as a lane.
/// For an extreme, VALUE is an integer key that is least for the winner.
struct States {
  std::byte* data;
  Index pitch;  ///< Bytes from one word's array to the next.

  template <class T>
  T* word(int which) const {
    return reinterpret_cast<T*>(data + which * pitch);
  }
  States after(Index bytes) const { return {data + bytes, pitch}; }
};

inline constexpr Index cache_line = 64;
inline constexpr Index near_window = 2048;

LOCUM_ALWAYS_INLINE void prefetch_to_level2(const std::byte* at) { os::prefetch<2>(at); }

/// For a reader that goes through memory in order, and is now taking `bytes` at `at`: asks for as
/// much of the next `window`. One stream leaves most cores short of their bandwidth, so it asks
/// for each quarter of a long window at once. Unless it is inlined, g++ drops the call as having no
/// effect.
LOCUM_ALWAYS_INLINE void prefetch_run(const std::byte* at, Index bytes, Index window) {
  constexpr Index streams = 4;
  if (window <= near_window) {
    for (Index byte = 0; byte < bytes; byte += cache_line) os::prefetch(at + window + byte);
    return;
  }
  const auto within =
      reinterpret_cast<std::uintptr_t>(at) & static_cast<std::uintptr_t>(window - 1);
  const std::byte* next = at + window - within + within / streams;
  for (Index byte = 0; streams * byte < bytes; byte += cache_line) {
    for (Index stream = 0; stream < streams; ++stream) {
      prefetch_to_level2(next + byte + stream * (window >> 2));
    }
  }
}

/// A few rows of each operand, and perhaps a last, ragged one. Each column gives a state.
struct Leaf {
  struct Operand {
    const std::byte* rows = nullptr;
    const std::byte* tail = nullptr;
    Index stride = 0;  ///< In bytes, as are the next two.
    Index repeat_stride = 0;
    Index window = 0;    ///< For `prefetch_run`, if the rows are one run.
    bool apart = false;  ///< Whether each row is a run of its own.
  };
  std::array<Operand, 2> operands;
  Index repeats;  ///< Like leaves, whose states are `repeat_pitch` apart.
  Index repeat_pitch;
  Index rows;
  Index width;  ///< Rows, and the tail, can be read to this width or to `widest_vector`.
  Index tail_width;
  Index index_step;  ///< From row to row.
  std::int32_t operation;
  bool skip_nan;
  bool is_unsigned;
};

/// Runs of states, of which one side is added to the other.
struct Runs {
  Index width;
  Index count;
  Index pitch;  ///< In states.
  Index shift;  ///< To add to the right side's indices.
};

struct Code {
  std::int32_t stored;  ///< The dtype that `leaf` reads.
  Index lane_bytes;
  void (*leaf)(const Leaf& leaf, States to);
  void (*merge)(States left, States right, const Runs& runs);
  /// Like `leaf`, for the squares of two operands' differences. Only plain sums of floats have it.
  void (*distance_leaf)(const Leaf& leaf, States to) = nullptr;
};

Code code_for(Target target, const locum_reduce_params& params, std::int32_t x_type);

}  // namespace locum::cpu::reduction
