// The nearest windows that a sweep has found so far.
#pragma once

#include <cstdint>
#include <vector>

#include "platform/memory.hpp"

namespace locum::mp {

struct Candidate {
  float gap;
  std::int64_t index;  ///< -1 for none.
};

/// A list of `ranks` candidates, best first, for each window in each layer.
struct Nearest {
  Nearest(std::int64_t window_count, float no_gap, std::int64_t rank_count = 1,
          std::int64_t layers = 1)
      : windows(window_count),
        ranks(rank_count),
        gap(os::large_vector(static_cast<std::size_t>(layers * ranks * windows), no_gap)),
        index(os::large_vector<std::int64_t>(gap.size(), -1)) {}

  /// Where a window's list starts. Its ranks are `windows` apart.
  std::int64_t list(std::int64_t layer, std::int64_t window) const {
    return layer * ranks * windows + window;
  }
  Candidate get(std::int64_t start, std::int64_t rank) const {
    return {gap[start + rank * windows], index[start + rank * windows]};
  }
  void set(std::int64_t start, std::int64_t rank, Candidate candidate) {
    gap[start + rank * windows] = candidate.gap;
    index[start + rank * windows] = candidate.index;
  }

  /// Merges `other(0)`, `other(1)` and so on into a list. They are in order, and end at the
  /// `ranks`th or with one that has no index.
  template <class Other>
  void merge(std::int64_t start, const Other& other) {
    std::int64_t theirs = 0;
    for (; theirs < ranks; ++theirs) {
      const Candidate next = other(theirs);
      if (next.index < 0 || !(next.gap < get(start, ranks - 1 - theirs).gap)) break;
    }
    for (std::int64_t ours = ranks - theirs; theirs > 0;) {
      const bool keep = ours > 0 && get(start, ours - 1).gap > other(theirs - 1).gap;
      const Candidate last = keep ? get(start, --ours) : other(--theirs);
      set(start, ours + theirs, last);
    }
  }

  bool holds(std::int64_t start, std::int64_t neighbor) const {
    for (std::int64_t rank = 0; rank < ranks; ++rank) {
      if (index[start + rank * windows] == neighbor) return true;
    }
    return false;
  }

  std::vector<std::int64_t> indices(std::int64_t layer, std::int64_t rank) const {
    const auto first = index.begin() + list(layer, 0) + rank * windows;
    return {first, first + windows};
  }

  std::int64_t windows;
  std::int64_t ranks;
  std::vector<float> gap;
  std::vector<std::int64_t> index;
  bool revisited = false;  ///< Cells may be met again, and must not be listed twice.
};

}  // namespace locum::mp
