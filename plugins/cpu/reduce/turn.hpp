// Turns short lines side by side, so that the folds can work down columns.
#pragma once

#include "reduce/folds.hpp"

namespace locum::cpu::reduction {

/// Copies two or more `positions` of dense lines of 4-byte elements, which follow one another
/// `apart` elements apart, to [position][line]. Returns how many of the lines it did.
using Turn = Index(const std::byte* from, Index apart, Index positions, Index lines, std::byte* to);

/// Null where there is no vector code.
Turn* turn_for(Target target);

}  // namespace locum::cpu::reduction
