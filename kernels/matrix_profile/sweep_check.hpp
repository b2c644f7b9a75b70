// The spot check of a sweep task.
#pragma once

#include "matrix_profile/block.hpp"
#include "matrix_profile/pairs.hpp"

namespace locum::mp {

/// The bests of a task's rows, or of its columns.
struct SweptSide {
  Axis axis;
  std::int64_t ranks;
  const std::uint64_t* sent;
  const std::uint64_t* returned;
  std::span<const std::int64_t> probes;
};

/// Each best must be unchanged, or improved by a cell of the block. For the probes and a random
/// few, the gaps are also recomputed, and compared with those of some other windows.
Fault check_sweep(const Pairs& pairs, const Block& block, const SweptSide& side,
                  const Sample& sample, detail::ThreadTeam& team);

}  // namespace locum::mp
