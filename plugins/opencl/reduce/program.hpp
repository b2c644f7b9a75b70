// The source of a reduction's program, and what its launches share with it.
#pragma once

#include "elementwise/generator.hpp"
#include "kernel.hpp"
#include "locum/tasks/reduce.h"

namespace locum::opencl::reduction {

/// The four-bit fields of a launch's `form`, in order.
enum Field {
  operation,
  skip_nan,
  item_bits,   ///< A group has 2^item_bits items,
  team_bits,   ///< of which 2^team_bits share a run.
  leaf_bits,   ///< Each takes 2^leaf_bits leaves,
  depth_bits,  ///< of 2^depth_bits elements,
  lane_bits,   ///< which lie 2^lane_bits apart.
  columnar,
  from_states,
  writes,
  field_count
};
/// Short lines get their results too, and an item takes as many of them as would fill a leaf.
enum Writes { writes_states, writes_words, writes_results, writes_short_lines };

/// No fold's state is larger.
inline constexpr std::int64_t state_bytes = std::int64_t{8} * LOCUM_REDUCE_WORDS;

struct Shape {
  std::string_view name;
  std::int64_t items;
  bool teams;  ///< Whether items share runs, through local memory.
  /// Whether loops are unrolled and whole leaves read without tests. It is slower to build.
  bool unrolls;
  double efficiency;

  /// Each needs a level of pending states, and unrolled levels take registers.
  int most_leaf_bits() const { return unrolls ? 4 : 10; }
};

/// Throws an unsupported `Failure` if the device cannot run the program. Without the steps of its
/// expression, the source serves only for a fingerprint.
Source source_for(const Facts& facts, const Shape& shape, std::string_view program,
                  ew::Steps steps = {});

}  // namespace locum::opencl::reduction
