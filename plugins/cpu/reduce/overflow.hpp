// The rare path of sums and variances: lines whose state overflowed are folded again, with scaling.
#pragma once

#include "reduce/tiles.hpp"

namespace locum::cpu::reduction {

/// Whether this thread's arithmetic has overflowed since the last call, in a fold that has a scaled
/// form in locum/tasks/reduce.h. It reads the processor's flag, so the folds need no tests of their
/// own, and data that merely holds NaN or infinity is not read twice.
bool take_overflow_flag(const Plan& plan);

/// `line` is a tile of one line, whose state is not finite. Its result, or the words of its state,
/// are at `out`, and are replaced.
void refold_scaled(const Plan& plan, const Tile& line, std::byte* out);

}  // namespace locum::cpu::reduction
